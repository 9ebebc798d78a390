// reduce/: the sum, minimum and maximum of floats and integers, three ways.
#include <kerf/plugin.hpp>

#include <limits>
#include <numeric>

#include "common.hpp"
#include "reduce.cl.hpp"

namespace {

using namespace built_in;

enum class Method { tree, grid_stride, atomic };

template <class T>
struct Problem {
  std::vector<T> values;
  T identity;
  T expected;
};

// The summands are small whole numbers around zero, so that a float sum is exact in any order, and
// the check needs no tolerance that could hide a dropped element.
template <class T>
Problem<T> make_problem(const std::string& op, std::size_t n) {
  if (op != "sum" && op != "min" && op != "max")
    throw std::invalid_argument("op must be sum, min or max");
  const int bound = op == "sum" ? 8 : 1 << 24;
  const auto whole = kerf::random<int>(n, -bound, bound);
  std::vector<T> values(whole.begin(), whole.end());
  if (op == "sum")
    return {std::move(values), 0, static_cast<T>(std::accumulate(whole.begin(), whole.end(), 0))};
  const auto [least, most] = std::minmax_element(whole.begin(), whole.end());
  if (op == "min")
    return {std::move(values), std::numeric_limits<T>::max(), static_cast<T>(*least)};
  return {std::move(values), std::numeric_limits<T>::lowest(), static_cast<T>(*most)};
}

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
  auto in = state.buffer<T>(n);
  const Problem<T> problem = make_problem<T>(op, n);
  in.write(problem.values);
  auto reduce = state.kernel(embedded::reduce_cl, kernel_name,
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

void add_family(const kerf::Cases& cases, const char* name, Method method,
                const char* kernel_name) {
  const auto setup = [=](kerf::State& state) {
    const auto type = state.param<std::string>("type");
    if (type == "float") return measure_reduction<float>(state, method, kernel_name);
    if (type == "int") return measure_reduction<std::int32_t>(state, method, kernel_name);
    throw std::invalid_argument("type must be float or int");
  };
  cases.add(name, setup)
      .axis("op", {"sum", "min", "max"})
      .axis("type", {"float", "int"})
      .axis("n", {1 << 20})
      .tag("large", above("n", 1 << 22));
  cases.add(name, setup)
      .rows({"op", "type", "n"}, {{"sum", "float", 1 << 26}})
      .tag("large", above("n", 1 << 22));
}

}  // namespace

KERF_PLUGIN(cases) {
  add_family(cases, "reduce/tree", Method::tree, "reduce_tree");
  add_family(cases, "reduce/grid_stride", Method::grid_stride, "reduce_grid_stride");
  add_family(cases, "reduce/atomic", Method::atomic, "reduce_atomic");
}
