// The template of added.yaml.
template <class T>
__global__ void fill(T* out) {
  out[blockIdx.x * blockDim.x + threadIdx.x] = T(1);
}
