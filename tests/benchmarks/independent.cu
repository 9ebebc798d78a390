// Times the kernels of agreement.cu with CUDA's runtime API and nothing of kerf's, and prints each
// case's median in nanoseconds. The calls are queued back to back, so the device never waits for
// the host. timing.py builds it with nvcc.
#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>

#include "agreement.cu"

void check(cudaError_t code) {
  if (code == cudaSuccess) return;
  std::fprintf(stderr, "%s\n", cudaGetErrorString(code));
  std::exit(1);
}

template <class Call>
void report(const char* name, unsigned size, const Call& call) {
  std::array<std::array<cudaEvent_t, 2>, 101> pairs{};
  for (auto& pair : pairs) {
    for (cudaEvent_t& event : pair) check(cudaEventCreate(&event));
  }
  for (int turn = 0; turn < 50; ++turn) call();
  for (auto& [start, end] : pairs) {
    check(cudaEventRecord(start));
    call();
    check(cudaEventRecord(end));
  }
  check(cudaGetLastError());
  check(cudaDeviceSynchronize());
  std::array<float, 101> milliseconds{};
  for (std::size_t at = 0; at < pairs.size(); ++at) {
    check(cudaEventElapsedTime(&milliseconds[at], pairs[at][0], pairs[at][1]));
  }
  std::sort(milliseconds.begin(), milliseconds.end());
  std::printf("%s%u %.0f\n", name, size, milliseconds[pairs.size() / 2] * 1e6);
}

int main() {
  uint4* in = nullptr;
  uint4* out = nullptr;
  check(cudaMalloc(&in, 1 << 30));
  check(cudaMalloc(&out, 1 << 30));
  check(cudaMemset(in, 0x5a, 1 << 30));
  for (const unsigned steps : {15'000, 150'000}) {
    report("agreement/spin/steps:", steps, [&] { spin<<<1, 32>>>(&out->x, steps); });
  }
  for (const unsigned bytes : {1 << 28, 1 << 30}) {
    report("agreement/copy/bytes:", bytes, [&] { copy<<<bytes / 16 / 256, 256>>>(in, out); });
  }
}
