// A CUDA program for `paired_nights.py --program`: spinner THREADS BALLAST. The kernel `spin` takes
// its steps from work.h, and is a sixteenth of the device time if those equal BALLAST.
#include <cstdio>
#include <cstdlib>

__device__ void walk(unsigned* out, unsigned steps) {
  const unsigned at = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned state = at;
#pragma unroll 1
  for (unsigned step = 0; step < steps; ++step) state = (state ^ (state >> 3)) * 5 + 1;
  out[at] = state;
}

__global__ void spin(unsigned* out, unsigned steps) { walk(out, steps); }
__global__ void ballast(unsigned* out, unsigned steps) { walk(out, steps); }

int main(int count, char** words) {
  unsigned steps = 0;
  std::FILE* header = std::fopen("work.h", "r");
  if (count != 3 || header == nullptr || std::fscanf(header, "#define WORK %u", &steps) != 1)
    return 2;
  const int threads = std::atoi(words[1]);
  unsigned* out = nullptr;
  cudaMalloc(&out, threads * sizeof(unsigned));
  for (int call = 0; call < 10; ++call) spin<<<threads / 64, 64>>>(out, steps);
  for (int call = 0; call < 150; ++call) ballast<<<threads / 64, 64>>>(out, std::atoi(words[2]));
  return cudaDeviceSynchronize() == cudaSuccess ? 0 : 1;
}
