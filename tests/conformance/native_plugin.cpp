// Work that kerf does not enqueue: a long fill through either back end's own API, timed rightly and
// in each of the wrong ways.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <kerf/cuda.hpp>
#include <kerf/opencl.hpp>

#include "../plugins/cuda_calls.hpp"

namespace {

using by_hand::CudaCall;
using Word = std::uint32_t;
using Step = std::function<void()>;

constexpr Word value = 7;

struct Library {
  Step fill;
  Step fill_with_events;
  Step wait;
};

// The library's own queue and events live until the worker ends.
Library on_opencl(const kerf::State& state, const kerf::Buffer<Word>& out, bool own_queue) {
  const kerf::OpenCL cl(state);
  cl_command_queue queue = own_queue ? clCreateCommandQueue(cl.context(), cl.device(),
                                                            CL_QUEUE_PROFILING_ENABLE, nullptr)
                                     : cl.queue();
  const auto fill = [=, memory = cl.memory(out), bytes = out.bytes()](cl_event* event) {
    const cl_int code =
        clEnqueueFillBuffer(queue, memory, &value, sizeof value, 0, bytes, 0, nullptr, event);
    kerf::expect_eq(code, CL_SUCCESS);
  };
  return {[=] { fill(nullptr); },
          [=] {
            cl_event event = nullptr;
            fill(&event);
            cl.hand_over(event, "fill");
            clReleaseEvent(event);
          },
          [=] { clFinish(queue); }};
}

Library on_cuda(const kerf::State& state, const kerf::Buffer<Word>& out, bool own_stream) {
  const kerf::Cuda cuda(state);
  CUstream_st* stream = cuda.stream();
  if (own_stream) CudaCall<CUstream_st**, unsigned>("cuStreamCreate")(&stream, 1);
  std::array<CUevent_st*, 2> events{};
  for (CUevent_st*& event : events) CudaCall<CUevent_st**, unsigned>("cuEventCreate")(&event, 0);
  const CudaCall<Word*, Word, std::size_t, CUstream_st*> set("cuMemsetD32Async");
  const CudaCall<CUevent_st*, CUstream_st*> record("cuEventRecord");
  const auto fill = [=, to = cuda.pointer(out), count = out.size()] {
    set(to, value, count, stream);
  };
  return {fill,
          [=] {
            record(events[0], stream);
            fill();
            record(events[1], stream);
            cuda.hand_over(events[0], events[1], "fill");
          },
          [=] { CudaCall<CUstream_st*>("cuStreamSynchronize")(stream); }};
}

void setup(kerf::State& state) {
  const auto how = state.param<std::string>("how");
  auto out = state.output<Word>(state.device().is_gpu() ? 1 << 29 : 1 << 24);
  auto other = state.buffer<Word>(1);
  const Library library =
      (state.device().is_cuda() ? on_cuda : on_opencl)(state, out, how.ends_with("elsewhere"));
  const auto run = [&] {
    if (how == "by_kerf") return out.fill(value);
    if (how.starts_with("events")) return library.fill_with_events();
    if (how == "before") {
      library.fill();
      library.wait();
      return other.fill(0);
    }
    if (how == "beside") other.fill(0);
    if (how == "beside" || how == "bare") return library.fill();
    state.bracket("fill", [&] {
      library.fill();
      if (how == "waiting" || how == "elsewhere") library.wait();
      if (how == "mixed") other.fill(0);
    });
  };
  const auto verify = [&] {
    std::array<Word, 64> last{};
    out.read(last, out.size() - last.size());
    kerf::expect_eq(last, value);
  };
  state.measure({.run = run, .verify = verify});
}

}  // namespace

KERF_PLUGIN(cases) {
  cases.add("native", setup)
      .axis("how", {"by_kerf", "bracket", "events", "events_elsewhere", "waiting", "elsewhere",
                    "beside", "before", "bare", "mixed"});
}
