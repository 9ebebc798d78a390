// Cases that measure kerf itself.
//
//   agreement/   the kernels that independent.cu times too
//   enqueue      the same launches through kerf and by hand, in turns; counters have the medians
//   many/        5,000 tiny cases
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <kerf/cuda.hpp>
#include <kerf/opencl.hpp>

#include <algorithm>
#include <chrono>

#include "../plugins/cuda_calls.hpp"
#include "agreement.cu.hpp"

namespace {

using by_hand::CudaCall;
using Word = std::uint32_t;

constexpr const char* put_source =
    "kernel void put(global uint* out, uint value) { *out = value; }";
constexpr const char* put_ptx = R"(.version 7.0 .target sm_75 .address_size 64
.visible .entry put(.param .u64 out, .param .u32 value) {
  .reg .b32 %v; .reg .b64 %p;
  ld.param.u64 %p, [out]; ld.param.u32 %v, [value]; st.global.u32 [%p], %v; ret;
})";

constexpr std::size_t calls = 16;

struct ByHand {
  std::function<void(std::size_t call)> launch;  // with the event that times it, on OpenCL
  std::function<void()> tidy = [] {};
};

// What they make lives until the worker ends.
ByHand on_opencl(const kerf::State& state, const kerf::Buffer<Word>& out) {
  const kerf::OpenCL cl(state);
  const char* source = put_source;
  cl_program program = clCreateProgramWithSource(cl.context(), 1, &source, nullptr, nullptr);
  kerf::expect_eq(clBuildProgram(program, 0, nullptr, "", nullptr, nullptr), CL_SUCCESS);
  const auto events = std::make_shared<std::array<cl_event, calls>>();
  return {[=, kernel = clCreateKernel(program, "put", nullptr), memory = cl.memory(out),
           queue = cl.queue()](std::size_t call) {
            const Word value = 7;
            const std::size_t one = 1;
            clSetKernelArg(kernel, 0, sizeof(cl_mem), &memory);
            clSetKernelArg(kernel, 1, sizeof value, &value);
            kerf::expect_eq(clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &one, &one, 0,
                                                   nullptr, &events->at(call)),
                            CL_SUCCESS);
          },
          [=] { std::for_each(events->begin(), events->end(), clReleaseEvent); }};
}

ByHand on_cuda(const kerf::State& state, const kerf::Buffer<Word>& out) {
  const kerf::Cuda cuda(state);
  void* module = nullptr;
  void* function = nullptr;
  CudaCall<void**, const char*>("cuModuleLoadData")(&module, put_ptx);
  CudaCall<void**, void*, const char*>("cuModuleGetFunction")(&function, module, "put");
  using U = unsigned;
  const CudaCall<void*, U, U, U, U, U, U, U, void*, void**, void**> launch("cuLaunchKernel");
  return {[=, pointer = cuda.pointer(out), stream = cuda.stream()](std::size_t /*call*/) mutable {
    Word value = 7;
    std::array<void*, 2> arguments{&pointer, &value};
    launch(function, 1, 1, 1, 1, 1, 1, 0, stream, arguments.data(), nullptr);
  }};
}

void setup_enqueue(kerf::State& state) {
  auto out = state.output<Word>(1);
  auto put = state.kernel(put_source, "put");
  const ByHand hand = (state.device().is_cuda() ? on_cuda : on_opencl)(state, out);
  std::array<std::vector<double>, 2> costs;
  std::size_t turn = 0;
  const auto run = [&] {
    const bool is_by_hand = turn++ % 2 == 1;
    put({.global = 1, .local = 1}, out, Word{7});  // so that every `run` has a command of kerf's
    const auto start = std::chrono::steady_clock::now();
    for (std::size_t call = 0; call < calls; ++call) {
      is_by_hand ? hand.launch(call) : put({.global = 1, .local = 1}, out, Word{7});
    }
    const std::chrono::duration<double, std::nano> took = std::chrono::steady_clock::now() - start;
    costs.at(is_by_hand ? 1 : 0).push_back(took.count() / calls);
    state.finish();
    if (is_by_hand) hand.tidy();
  };
  const auto verify = [&] {
    kerf::expect_eq(out.read()[0], 7);
    for (const int side : {0, 1}) {
      auto& each = costs.at(side);
      std::sort(each.begin(), each.end());
      if (!each.empty())
        state.counter(side == 0 ? "by_kerf" : "by_hand", each[each.size() / 2], "ns");
    }
  };
  state.measure({.run = run, .verify = verify});
}

void setup_spin(kerf::State& state) {
  auto out = state.output<Word>(32);
  auto spin = state.kernel({.cuda = embedded::agreement_cu}, "spin");
  const auto steps = state.param<Word>("steps");
  state.measure({.run = [&] { spin({.global = 32, .local = 32}, out, steps); }});
}

void setup_copy(kerf::State& state) {
  auto copy = state.kernel({.cuda = embedded::agreement_cu}, "copy");
  auto in = state.buffer<char>(state.param<std::size_t>("bytes"));
  auto out = state.output<char>(in.size());
  in.fill(0x5a);
  state.measure({.run = [&] { copy({.global = in.size() / 16, .local = 256}, in, out); }});
}

void setup_many(kerf::State& state) {
  auto out = state.output<Word>(1);
  auto put = state.kernel(put_source, "put");
  const auto value = state.param<Word>("value");
  state.measure({.run = [&] { put({.global = 1, .local = 1}, out, value); },
                 .verify = [&] { kerf::expect_eq(out.read()[0], value); }});
}

}  // namespace

KERF_PLUGIN(cases) {
  cases.add("agreement/spin", setup_spin).axis("steps", {160, 320, 15'000, 150'000});
  cases.add("agreement/copy", setup_copy).axis("bytes", {1 << 28, 1 << 30});
  cases.add("enqueue", setup_enqueue);
  cases.add("many", setup_many).axis("value", kerf::range(1, 5000));
}
