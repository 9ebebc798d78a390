// Each block adds up four values a thread. The time is bound by memory and by the barriers.
template <class T>
__global__ void block_sums(const T* __restrict__ in, T* sums) {
  extern __shared__ __align__(8) unsigned char room[];
  T* partial = reinterpret_cast<T*>(room);
  const T* own = in + 4 * blockIdx.x * blockDim.x + threadIdx.x;
  partial[threadIdx.x] = own[0] + own[blockDim.x] + own[2 * blockDim.x] + own[3 * blockDim.x];
  for (unsigned step = blockDim.x / 2; step > 0; step /= 2) {
    __syncthreads();
    if (threadIdx.x < step) partial[threadIdx.x] += partial[threadIdx.x + step];
  }
  if (threadIdx.x == 0) sums[blockIdx.x] = partial[0];
}
