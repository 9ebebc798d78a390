// peers/cub_sum: CUB's DeviceReduce::Sum.
#include <kerf/cuda.hpp>
#include <kerf/plugin.hpp>

#include "cub_call.hpp"
#include "reduce/problem.hpp"

namespace {

using namespace built_in;

void check(cudaError_t code) {
  if (code != cudaSuccess)
    throw std::runtime_error(std::string("CUB: ") + cudaGetErrorString(code));
}

void setup_cub_sum(kerf::State& state) {
  const kerf::Cuda cuda(state);
  const std::uint32_t n = count_param(state, "n");
  const Problem<float> problem = sum_problem<float>(state, n);
  auto out = state.output<float>(1);
  std::size_t scratch_bytes = 0;
  const auto sum = [&, from = cuda.pointer(problem.values), to = cuda.pointer(out)](void* scratch) {
    check(cub_sum(scratch, scratch_bytes, from, to, n, cuda.stream()));
  };
  sum(nullptr);
  auto scratch = state.buffer<std::byte>(scratch_bytes);
  state.bytes(problem.values.bytes());
  state.measure({
      .run = [&] { state.bracket("cub_sum", [&] { sum(cuda.pointer(scratch)); }); },
      .verify = [&] { kerf::expect_eq(out.read()[0], problem.expected); },
  });
}

}  // namespace

KERF_PLUGIN(cases) { with_sum_sizes(cases.add("peers/cub_sum", setup_cub_sum)); }
