// reduce/: the sum, minimum and maximum of floats and integers, three ways, and a tuned sum.
#include <kerf/plugin.hpp>

#include <limits>

#include "common.hpp"
#include "reduce.cl.hpp"
#include "reduce.comp.hpp"
#include "reduce/problem.hpp"
#include "reduce_tuned.cl.hpp"
#include "reduce_tuned.comp.hpp"
#include "tiles.hpp"

namespace {

using namespace built_in;

enum class Method { tree, grid_stride, atomic };

// The number of groups in each pass, down to one.
std::vector<std::size_t> plan_passes(const kerf::State& state, Method method, std::size_t n,
                                     std::size_t group) {
  if (method == Method::atomic) return {stride_groups(state, n, group)};
  if (method == Method::grid_stride) return {stride_groups(state, n, group), 1};
  std::vector<std::size_t> passes{(n + group - 1) / group};
  while (passes.back() > 1) passes.push_back((passes.back() + group - 1) / group);
  return passes;
}

template <class T>
void measure_reduction(kerf::State& state, Method method, const char* kernel_name) {
  const std::uint32_t n = count_param(state, "n");
  const auto op = state.param<std::string>("op");
  const Problem<T> problem = make_problem<T>(state, op, n);
  const kerf::Buffer<T>& in = problem.values;
  auto reduce = state.kernel(BUILT_IN_KERNELS(reduce), kernel_name,
                             "-DOP_" + op + " -DTYPE_" + state.param<std::string>("type"));
  const std::size_t group = group_size(reduce);
  if (group < 2) state.skip("a tree needs work-groups of two or more");
  const std::vector<std::size_t> passes = plan_passes(state, method, n, group);
  std::vector<kerf::Buffer<T>> partials;
  partials.reserve(passes.size());
  for (const std::size_t groups : passes)
    partials.push_back(state.output<T>(method == Method::atomic ? 1 : groups));

  kerf::Measurement measurement{
      .run =
          [&] {
            for (std::size_t pass = 0; pass < passes.size(); ++pass) {
              const auto& from = pass == 0 ? in : partials[pass - 1];
              reduce({.global = passes[pass] * group, .local = group}, from,
                     static_cast<std::uint32_t>(from.size()), problem.identity, partials[pass],
                     kerf::local<T>(group));
            }
          },
      .verify = [&] { kerf::expect_eq(partials.back().read()[0], problem.expected); },
  };
  if (method == Method::atomic) measurement.reset = [&] { partials.back().fill(problem.identity); };
  state.bytes(in.bytes());
  state.measure(measurement);
}

void setup_tuned_sum(kerf::State& state) {
  const std::uint32_t n = count_param(state, "n");
  const Problem<float> problem = sum_problem<float>(state, n);
  const TiledKernel sum =
      build_tiled(state, BUILT_IN_KERNELS(reduce_tuned), "sum_tuned", {.group = 512, .loads = 4});
  // All groups must fit at once, and NVIDIA's compiler gives the shader more registers.
  const std::size_t on_each_unit = state.device().is_vulkan() ? 3 : 4;
  const std::size_t groups =
      std::min<std::size_t>(divide_up(problem.values.bytes(), sum.tile.bytes()),
                            on_each_unit * state.device().compute_units);
  auto slots = state.buffer(std::vector(groups, std::numeric_limits<std::uint32_t>::max()));
  auto finished = state.buffer(std::vector<std::uint32_t>{0});
  auto out = state.output<float>(1);
  state.bytes(problem.values.bytes());
  state.measure({
      .run = [&] { sum.kernel(sum.grid(groups), problem.values, n, slots, finished, out); },
      .verify = [&] { kerf::expect_eq(out.read()[0], problem.expected); },
  });
}

void add_family(const kerf::Cases& cases, const char* name, Method method,
                const char* kernel_name) {
  const auto setup = [=](kerf::State& state) {
    const auto type = state.param<std::string>("type");
    if (type == "float") return measure_reduction<float>(state, method, kernel_name);
    if (type == "int") return measure_reduction<std::int32_t>(state, method, kernel_name);
    throw std::invalid_argument("type must be float or int");
  };
  cases.add(name, setup)
      .has_shaders()
      .axis("op", {"sum", "min", "max"})
      .axis("type", {"float", "int"})
      .axis("n", {1 << 20})
      .tag("large", above("n", 1 << 22));
  cases.add(name, setup)
      .has_shaders()
      .rows({"op", "type", "n"}, {{"sum", "float", 1 << 26}})
      .tag("large", above("n", 1 << 22));
}

}  // namespace

KERF_PLUGIN(cases) {
  add_family(cases, "reduce/tree", Method::tree, "reduce_tree");
  add_family(cases, "reduce/grid_stride", Method::grid_stride, "reduce_grid_stride");
  add_family(cases, "reduce/atomic", Method::atomic, "reduce_atomic");
  with_sum_sizes(cases.add("reduce/tuned_sum", setup_tuned_sum).has_shaders())
      .tag("headline", exactly("n", 1 << 20))
      .tag("headline", exactly("n", 1 << 28));
}
