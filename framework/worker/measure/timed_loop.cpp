#include "worker/measure/timed_loop.hpp"

#include <benchmark/benchmark.h>

#include <exception>
#include <vector>

#include "base/error.hpp"

namespace kerf {
namespace {

// Reporters never see single samples, so the iteration keeps its own. The library still needs a
// reporter from us, as its default one cannot be used twice.
class SilentReporter final : public benchmark::BenchmarkReporter {
 public:
  bool ReportContext(const Context& /*context*/) override { return true; }
  void ReportRuns(const std::vector<Run>& /*runs*/) override {}
};

}  // namespace

void run_timed_loop(std::size_t count, const std::function<double()>& iteration) {
  std::exception_ptr failure;
  std::size_t done = 0;
  const auto loop = [&](benchmark::State& state) {
    while (state.KeepRunning()) {
      try {
        state.SetIterationTime(iteration() * 1e-9);
        ++done;
      } catch (...) {
        // The library asserts if the loop is left early without this call.
        failure = std::current_exception();
        state.SkipWithError("the case stopped");
        break;
      }
    }
  };
  // Left to size the batch itself, the library would look only at the manual time, and so run for
  // minutes on a short kernel with a long reset.
  benchmark::ClearRegisteredBenchmarks();
  // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): the library's registry owns it
  benchmark::RegisterBenchmark("slice", loop)
      ->Iterations(static_cast<benchmark::IterationCount>(count))
      ->Repetitions(1)
      ->UseManualTime();
  SilentReporter reporter;
  benchmark::RunSpecifiedBenchmarks(&reporter, "slice");
  benchmark::ClearRegisteredBenchmarks();
  if (failure) std::rethrow_exception(failure);
  if (done != count) throw Error("Google Benchmark ran {} of {} iterations", done, count);
}

}  // namespace kerf
