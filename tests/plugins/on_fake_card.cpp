// Cases for the fake CUDA driver, which computes nothing, so they verify nothing.
#include <kerf/cuda.hpp>

#include <chrono>
#include <thread>

#include "cuda_calls.hpp"
#include "fake_card.hpp"

namespace {

using by_hand::CudaCall;

void setup_short(kerf::State& state) {
  auto out = state.buffer<std::uint32_t>(1);
  auto put = state.kernel("kernel void put(global uint* out) { *out = 1; }", "put");
  const auto groups = state.param<std::size_t>("groups");
  state.bytes(state.param<double>("bytes"));
  state.flops(state.param<double>("flops"));
  state.measure({.reset = [&] { out.fill(0x01020304); },
                 .run = [&] { put({.global = groups * 256, .local = 256}, out); }});
}

// Two kernels and a fill, on the default stream and in no bracket.
void setup_library(kerf::State& state) {
  const kerf::Cuda cuda(state);
  std::array<void*, 2> kernels{};
  const CudaCall<void**, void*, const char*> find("cuModuleGetFunction");
  find(kernels.data(), nullptr, "_Z4foldB2v1IfEvPT_i");
  find(&kernels[1], nullptr, "f");
  using U = unsigned;
  const CudaCall<void*, U, U, U, U, U, U> launch("cuLaunchKernel");
  const CudaCall<> fill("cuMemsetD32Async");
  state.measure({.run = [&] {
    fill();
    for (void* kernel : kernels) launch(kernel, 6, 5, 1, 32, 4, 1);
  }});
}

// Its host is busy for FAKE_HOST_US, issues FAKE_KERNELS, and waits for them if FAKE_WAITS is set.
void setup_chain(kerf::State& state) {
  const kerf::Cuda cuda(state);
  auto out = state.buffer<std::uint32_t>(1);
  auto put = state.kernel("kernel void put(global uint* out) { *out = 1; }", "put");
  const CudaCall<> wait("cuCtxSynchronize");
  const std::chrono::microseconds busy(std::stoi(fake_card::setting("FAKE_HOST_US", "0")));
  const int kernels = std::stoi(fake_card::setting("FAKE_KERNELS", "2"));
  const bool waits = !fake_card::setting("FAKE_WAITS").empty();
  state.measure({.run = [&] {
    std::this_thread::sleep_for(busy);
    for (int each = 0; each < kernels; ++each) put({.global = 1}, out);
    if (waits) wait();
  }});
}

}  // namespace

KERF_PLUGIN(cases) {
  cases.add("short", setup_short).rows({"groups", "bytes", "flops"}, {{2000, 1000, 1000}});
  cases.add("library", setup_library);
  cases.add("chain", setup_chain);
}
