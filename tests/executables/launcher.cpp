// A program for `kerf run --command`, which takes its arguments as steps:
//   opencl FILE KERNEL ITEMS CALLS   launches a kernel with one buffer, and prints its median time
//   cuda KERNEL GROUPS CALLS         the same on the fake card, with nothing printed
//   gpu                              from now on, OpenCL's device must be a GPU
//   _exit                            ends with no exit handlers
#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#define CL_HPP_ENABLE_EXCEPTIONS
#include <CL/opencl.hpp>

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <fstream>
#include <sstream>

#include "../plugins/cuda_calls.hpp"

// Drivers never free their compilers.
// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" const char* __asan_default_options() { return "detect_leaks=0:use_sigaltstack=0"; }

namespace {

void on_opencl(cl_device_type type, char** words) {
  static const cl::Context context(type);
  static const cl::CommandQueue queue(context, CL_QUEUE_PROFILING_ENABLE);
  std::stringstream source;
  source << std::ifstream(words[0]).rdbuf();
  cl::Kernel kernel(cl::Program(context, source.str(), true), words[1]);
  const std::size_t items = std::stoul(words[2]);
  const cl::Buffer buffer(context, CL_MEM_READ_WRITE, items * sizeof(float));
  queue.enqueueFillBuffer(buffer, 1.0F, 0, items * sizeof(float));
  kernel.setArg(0, buffer);
  std::vector<cl_ulong> times(std::stoul(words[3]));
  for (cl_ulong& time : times) {
    cl::Event event;
    queue.enqueueNDRangeKernel(kernel, {}, items, {}, nullptr, &event);
    event.wait();
    time = event.getProfilingInfo<CL_PROFILING_COMMAND_END>() -
           event.getProfilingInfo<CL_PROFILING_COMMAND_START>();
  }
  queue.finish();
  if (times.empty()) return;
  std::ranges::sort(times);
  std::printf("%s on %s: %lu ns\n", words[1],
              queue.getInfo<CL_QUEUE_DEVICE>().getInfo<CL_DEVICE_NAME>().c_str(),
              times[times.size() / 2]);
}

void on_cuda(char** words) {
  using by_hand::CudaCall;
  CudaCall<unsigned>("cuInit")(0);
  void* function = nullptr;
  CudaCall<void**, void*, const char*>("cuModuleGetFunction")(&function, nullptr, words[0]);
  const CudaCall<void*, int, int, int, int, int, int> launch("cuLaunchKernel");
  for (int call = std::stoi(words[2]); call > 0; --call)
    launch(function, std::stoi(words[1]), 1, 1, 128, 1, 1);
  CudaCall<>("cuCtxSynchronize")();
}

}  // namespace

int main(int count, char** words) try {
  cl_device_type type = CL_DEVICE_TYPE_ALL;
  for (int at = 1; at < count; ++at) {
    const std::string step = words[at];
    if (step == "gpu") type = CL_DEVICE_TYPE_GPU;
    if (step == "_exit") _exit(0);
    if (step == "opencl") on_opencl(type, words + at + 1);
    if (step == "cuda") on_cuda(words + at + 1);
    at += step == "opencl" ? 4 : step == "cuda" ? 3 : 0;
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
