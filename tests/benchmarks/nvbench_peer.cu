// The work of the twelve headline cases, for nvbench. speed.py builds it with nvcc.
#include <cufft.h>
#include <thrust/device_vector.h>

#include <cub/device/device_reduce.cuh>
#include <nvbench/nvbench.cuh>

namespace {

template <class T>
T* pointer(thrust::device_vector<T>& vector) {
  return thrust::raw_pointer_cast(vector.data());
}

__global__ void do_nothing() {}

__global__ void bump(unsigned* counter) { atomicAdd(counter, 1); }

__global__ void fma_chains(float* out, float factor, float offset) {
  float chains[16];
  for (int chain = 0; chain < 16; ++chain) chains[chain] = threadIdx.x + chain;
#pragma unroll 16
  for (int step = 0; step < 512; ++step) {
    for (float& value : chains) value = fmaf(value, factor, offset);
  }
  float sum = 0;
  for (const float value : chains) sum += value;
  out[blockIdx.x * blockDim.x + threadIdx.x] = sum;
}

__global__ void copy_vectors(const uint4* in, uint4* out) {
  const unsigned at = blockIdx.x * blockDim.x + threadIdx.x;
  out[at] = in[at];
}

void empty(nvbench::state& state) {
  state.exec([](nvbench::launch& launch) { do_nothing<<<1, 1, 0, launch.get_stream()>>>(); });
}

void counter(nvbench::state& state) {
  thrust::device_vector<unsigned> count(1);
  state.exec(
      [&](nvbench::launch& launch) { bump<<<64, 64, 0, launch.get_stream()>>>(pointer(count)); });
}

void multiply_add(nvbench::state& state) {
  thrust::device_vector<float> out(327680);
  state.exec([&](nvbench::launch& launch) {
    fma_chains<<<out.size() / 256, 256, 0, launch.get_stream()>>>(pointer(out), 0.999F, 0.0625F);
  });
}

void copy(nvbench::state& state) {
  thrust::device_vector<uint4> in(state.get_int64("bytes") / 16);
  thrust::device_vector<uint4> out(in.size());
  state.exec([&](nvbench::launch& launch) {
    copy_vectors<<<in.size() / 256, 256, 0, launch.get_stream()>>>(pointer(in), pointer(out));
  });
}

void sum(nvbench::state& state) {
  thrust::device_vector<float> in(state.get_int64("bytes") / 4, 1);
  thrust::device_vector<float> out(1);
  std::size_t bytes = 0;
  cub::DeviceReduce::Sum(nullptr, bytes, pointer(in), pointer(out), in.size());
  thrust::device_vector<char> scratch(bytes);
  state.exec([&](nvbench::launch& launch) {
    cub::DeviceReduce::Sum(pointer(scratch), bytes, pointer(in), pointer(out), in.size(),
                           launch.get_stream());
  });
}

void fft(nvbench::state& state) {
  constexpr int points = 1 << 25;
  const auto n = static_cast<int>(state.get_int64("n"));
  thrust::device_vector<cufftComplex> in(points);
  thrust::device_vector<cufftComplex> out(points);
  cufftHandle plan = 0;
  if (cufftPlan1d(&plan, n, CUFFT_C2C, points / n) != CUFFT_SUCCESS) return state.skip("no plan");
  cufftSetStream(plan, state.get_cuda_stream());
  state.exec(
      [&](nvbench::launch&) { cufftExecC2C(plan, pointer(in), pointer(out), CUFFT_FORWARD); });
  cufftDestroy(plan);
}

}  // namespace

NVBENCH_BENCH(empty);
NVBENCH_BENCH(counter);
NVBENCH_BENCH(multiply_add);
NVBENCH_BENCH(copy).add_int64_power_of_two_axis("bytes", {22, 30});
NVBENCH_BENCH(sum).add_int64_power_of_two_axis("bytes", {22, 30});
NVBENCH_BENCH(fft).add_int64_power_of_two_axis("n", {8, 10, 12, 16, 20});
NVBENCH_MAIN
