// A kernel that nvcc has built, launched through the runtime API on kerf's stream.
#include <kerf/cuda.hpp>

__global__ void scale(float* values, float factor) {
  values[blockIdx.x * blockDim.x + threadIdx.x] *= factor;
}

void setup_scale(kerf::State& state) {
  const kerf::Cuda cuda(state);
  const unsigned n = 1 << 24;
  auto values = state.buffer<float>(n);
  const auto call = [&, pointer = cuda.pointer(values)] {
    scale<<<n / 256, 256, 0, cuda.stream()>>>(pointer, 3);
    if (const auto code = cudaGetLastError()) throw std::runtime_error(cudaGetErrorString(code));
  };
  state.measure({
      .reset = [&] { values.fill(2); },
      .run = [&] { state.bracket("scale", call); },
      .verify = [&] { kerf::expect_eq(values.read(), 6); },
  });
}

KERF_PLUGIN(cases) { cases.add("nvcc/scale", setup_scale); }
