// Times the kernels of agreement.cu with CUDA's runtime API and nothing of kerf's, and prints each
// case's median in nanoseconds. One pair of events surrounds a graph of many calls, so it reads
// each kernel's time and the short gap to the next. timing.py builds it with nvcc.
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
  constexpr int calls = 50;
  const cudaStream_t stream = cudaStreamPerThread;
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t ready = nullptr;
  check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  for (int turn = 0; turn < calls; ++turn) call(stream);
  check(cudaStreamEndCapture(stream, &graph));
  check(cudaGraphInstantiate(&ready, graph));
  std::array<cudaEvent_t, 2> events{};
  for (cudaEvent_t& event : events) check(cudaEventCreate(&event));
  std::array<float, 5> milliseconds{};
  for (float& each : milliseconds) {
    check(cudaGraphLaunch(ready, stream));  // so that the device is busy while the next is queued
    check(cudaEventRecord(events[0], stream));
    check(cudaGraphLaunch(ready, stream));
    check(cudaEventRecord(events[1], stream));
    check(cudaStreamSynchronize(stream));
    check(cudaEventElapsedTime(&each, events[0], events[1]));
  }
  std::sort(milliseconds.begin(), milliseconds.end());
  std::printf("%s%u %.0f\n", name, size, milliseconds[2] * 1e6 / calls);
}

int main() {
  uint4* in = nullptr;
  uint4* out = nullptr;
  check(cudaMalloc(&in, 1 << 30));
  check(cudaMalloc(&out, 1 << 30));
  check(cudaMemset(in, 0x5a, 1 << 30));
  for (const unsigned steps : {160, 320, 15'000, 150'000}) {
    report("agreement/spin/steps:", steps,
           [&](cudaStream_t stream) { spin<<<1, 32, 0, stream>>>(&out->x, steps); });
  }
  for (const unsigned bytes : {1 << 28, 1 << 30}) {
    report("agreement/copy/bytes:", bytes,
           [&](cudaStream_t stream) { copy<<<bytes / 16 / 256, 256, 0, stream>>>(in, out); });
  }
}
