// The kernel of examples/cuda/reduce.cu as nvcc builds it, to be run beside that file's suite:
//   nvcc -std=c++20 -O2 -arch=native -shared -Xcompiler=-fPIC -I SDK reduce_by_nvcc.cu -o nvcc.so
//   kerf run examples/cuda/reduce.yaml nvcc.so --backend cuda
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <kerf/cuda.hpp>
#include <kerf/periodic.hpp>

#include "../../examples/cuda/reduce.cu"

template <class T>
void setup_sums(kerf::State& state) {
  using Own =
      std::conditional_t<std::is_same_v<T, kerf::Half>, __half,
                         std::conditional_t<std::is_same_v<T, kerf::BFloat16>, __nv_bfloat16, T>>;
  const kerf::Cuda cuda(state);
  const unsigned n = 1 << 26;
  auto in = kerf::periodic_buffer(state, std::vector{T(1), T(2), T(3), T(6)}, n);
  auto sums = state.output<T>(n / 1024);
  const auto* from = reinterpret_cast<const Own*>(cuda.pointer(in));
  auto* to = reinterpret_cast<Own*>(cuda.pointer(sums));
  const auto call = [&] {
    block_sums<<<n / 1024, 256, 256 * sizeof(T), cuda.stream()>>>(from, to);
  };
  state.measure({
      .run = [&] { state.bracket("block_sums", call); },
      .verify = [&] { kerf::expect_near(sums.read(), 3072, {}); },
  });
}

KERF_PLUGIN(cases) {
  cases.add("by_nvcc", kerf::Types<float, int, kerf::Half, kerf::BFloat16>(),
            [&]<class T>(kerf::State& state) { setup_sums<T>(state); });
}
