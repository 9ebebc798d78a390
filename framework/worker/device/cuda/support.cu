// The kernels that the CUDA back end needs for itself. NVRTC compiles them at run time.

__device__ unsigned long long now_ns() {
  unsigned long long time;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time));
  return time;
}

// Keeps the stream busy until the host has counted flags[0] up to `ticket`. After `limit_ns` it
// gives up, and sets flags[1].
extern "C" __global__ void hold(volatile unsigned* flags, unsigned ticket,
                                unsigned long long limit_ns) {
  const unsigned long long start = now_ns();
  while (static_cast<int>(flags[0] - ticket) < 0) {
    if (now_ns() - start > limit_ns) {
      flags[1] = 1;
      return;
    }
  }
}

struct Pattern {
  unsigned long long words[16];
};

// The driver fills only with patterns of up to four bytes.
extern "C" __global__ void fill(unsigned long long* to, unsigned long long count, Pattern pattern) {
  const unsigned long long word = pattern.words[threadIdx.x % 16];
  const unsigned long long stride = 1ull * gridDim.x * blockDim.x;
  for (auto at = 1ull * blockIdx.x * blockDim.x + threadIdx.x; at < count; at += stride) {
    to[at] = word;
  }
}
