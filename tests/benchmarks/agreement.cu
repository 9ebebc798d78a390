// Two kernels that kerf and independent.cu both time: one bound by latency, one by memory.

extern "C" __global__ void spin(unsigned* out, unsigned steps) {
  unsigned state = threadIdx.x;
  for (unsigned step = 0; step < steps; ++step) state = (state ^ (state >> 3)) * 5 + 1;
  out[threadIdx.x] = state;
}

extern "C" __global__ void copy(const uint4* in, uint4* out) {
  const unsigned at = blockIdx.x * blockDim.x + threadIdx.x;
  out[at] = in[at];
}
