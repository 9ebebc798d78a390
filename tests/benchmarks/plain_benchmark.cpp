// Six of the built-in cases as one would time them with Google Benchmark alone, on the first device
// of the first platform: enqueue and wait under real time, with the event's time as a counter.
#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#define CL_HPP_ENABLE_EXCEPTIONS
#include <benchmark/benchmark.h>

#include <CL/opencl.hpp>
#include <random>
#include <string>
#include <string_view>
#include <vector>

#include "atomic.cl.hpp"
#include "compute.cl.hpp"
#include "fft.cl.hpp"
#include "launch.cl.hpp"

namespace {

constexpr cl_uint n = 1 << 18;

cl::Buffer random_floats(std::size_t count) {
  std::mt19937 bits(count);
  std::vector<float> values(count);
  for (float& value : values) value = std::uniform_real_distribution<float>()(bits);
  return {values.begin(), values.end(), false};
}

template <class... Args>
void add(const char* case_name, std::string_view source, const char* name, std::size_t global,
         std::size_t local, const Args&... args) {
  cl::Program program{std::string(source)};
  program.build("-DTYPE_float -DSTEPS=512");
  cl::Kernel kernel(program, name);
  const auto loop = [=](benchmark::State& state) mutable {
    cl_uint index = 0;
    (kernel.setArg(index++, args), ...);
    const cl::CommandQueue queue(CL_QUEUE_PROFILING_ENABLE);
    const auto iterate = [&] {
      cl::Event event;
      queue.enqueueNDRangeKernel(kernel, cl::NullRange, global, local, nullptr, &event);
      queue.finish();
      return static_cast<double>(event.getProfilingInfo<CL_PROFILING_COMMAND_END>() -
                                 event.getProfilingInfo<CL_PROFILING_COMMAND_START>());
    };
    iterate();
    double event_ns = 0;
    while (state.KeepRunning()) event_ns += iterate();
    state.counters["event_ns"] = {event_ns, benchmark::Counter::kAvgIterations};
  };
  // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): the library's registry owns it
  benchmark::RegisterBenchmark(case_name, loop)->UseRealTime();
}

}  // namespace

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  add("launch/empty", embedded::launch_cl, "empty", 1, 1, random_floats(1));
  add("atomic/counter/threads:4096", embedded::atomic_cl, "bump_one", 4096, 64, random_floats(1));
  add("atomic/contention/threads:262144/counters:4096", embedded::atomic_cl, "bump", n, 64,
      random_floats(4096), cl_uint{4096});
  add("atomic/local_then_global/threads:262144", embedded::atomic_cl, "bump_local_then_global", n,
      256, random_floats(1));
  add("compute/fma/type:float/threads:8192", embedded::compute_cl, "fma_chains", 8192, 256,
      random_floats(8192), random_floats(8192), 1 - 1.0F / 1024, 1.0F / 16);
  add("fft/pass/n:262144", embedded::fft_cl, "fft_pass", n / 2, 256,
      random_floats(std::size_t{2} * n), random_floats(std::size_t{2} * n), random_floats(n), n,
      n / 2);
  benchmark::RunSpecifiedBenchmarks();
  benchmark::ClearRegisteredBenchmarks();
}
