// peers/vkfft: VkFFT on OpenCL.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <kerf/opencl.hpp>
#include <kerf/plugin.hpp>

#include <memory>
#include <type_traits>

#include "library_fft.hpp"

namespace {

// VkFFT asks for no events, and a bracket would add about 8 µs to its time on NVIDIA. So its
// launches are sent here, and each is timed by its own event, just as kerf's kernels are.
struct TimedQueue {
  cl_command_queue queue;  // VkFFT keeps a pointer to this, which leads back to the whole
  const kerf::OpenCL* opencl;
};
static_assert(std::is_standard_layout_v<TimedQueue>);

cl_int launch_timed(const cl_command_queue& queue, cl_kernel kernel, cl_uint dimensions,
                    const std::size_t* offset, const std::size_t* global, const std::size_t* local,
                    cl_uint wait_count, const cl_event* waits, cl_event* /*never asked for*/) {
  cl_event event = nullptr;
  const cl_int code = clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local,
                                             wait_count, waits, &event);
  if (code != CL_SUCCESS) return code;
  const std::unique_ptr<_cl_event, decltype(&clReleaseEvent)> owner(event, clReleaseEvent);
  reinterpret_cast<const TimedQueue&>(queue).opencl->hand_over(event, "vkfft");
  return code;
}

}  // namespace

#define VKFFT_BACKEND 3  // OpenCL
#define clEnqueueNDRangeKernel launch_timed
#include <vkFFT.h>
#undef clEnqueueNDRangeKernel

namespace {

using namespace built_in;

void check(VkFFTResult code, const std::string& call) {
  if (code != VKFFT_SUCCESS) throw std::runtime_error(call + " gave error " + std::to_string(code));
}

void setup_vkfft(kerf::State& state) {
  const kerf::OpenCL opencl(state);
  const LibraryFft fft(state);
  cl_device_id device = opencl.device();
  cl_context context = opencl.context();
  cl_mem in = opencl.memory(fft.in());
  cl_mem out = opencl.memory(fft.out());
  std::uint64_t bytes = fft.out().bytes();

  VkFFTConfiguration configuration{};
  configuration.FFTdim = 1;
  configuration.size[0] = fft.batch().n();
  configuration.numberBatches = fft.batch().count();
  configuration.makeForwardPlanOnly = 1;
  configuration.device = &device;
  configuration.context = &context;
  configuration.buffer = &out;
  configuration.bufferSize = &bytes;
  if (!fft.in_place()) {
    configuration.isInputFormatted = 1;
    configuration.inputBuffer = &in;
    configuration.inputBufferSize = &bytes;
  }
  VkFFTApplication application{};
  check(initializeVkFFT(&application, configuration), "initializeVkFFT");
  const std::unique_ptr<VkFFTApplication, decltype(&deleteVkFFT)> owner(&application, deleteVkFFT);

  TimedQueue timed{opencl.queue(), &opencl};
  VkFFTLaunchParams launch{};
  launch.commandQueue = &timed.queue;
  constexpr int forward = -1;
  fft.measure([&] { check(VkFFTAppend(&application, forward, &launch), "VkFFTAppend"); });
}

}  // namespace

KERF_PLUGIN(cases) { LibraryFft::add(cases, "peers/vkfft", setup_vkfft); }
