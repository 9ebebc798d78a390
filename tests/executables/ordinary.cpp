// A Google Benchmark executable that knows nothing of kerf. Its manual times are made up, so that a
// test chooses them: NANOSECONDS sets them, and LAUNCH_LOG names a file for each launch's process.
#include <benchmark/benchmark.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <fstream>

namespace {

void steady(benchmark::State& state) {
  const char* chosen = std::getenv("NANOSECONDS");
  const double seconds = (chosen != nullptr ? std::strtod(chosen, nullptr) : 1000.25) * 1e-9;
  while (state.KeepRunning()) state.SetIterationTime(seconds);
  state.counters["hits"] = 4;
  if (const char* log = std::getenv("LAUNCH_LOG"))
    std::ofstream(log, std::ios::app) << getpid() << '\n';
}

void spin(benchmark::State& state) {
  while (state.KeepRunning()) benchmark::ClobberMemory();
}

void crash(benchmark::State& /*state*/) {
  std::fputs("last words\n", stderr);
  std::abort();
}

void hang(benchmark::State& /*state*/) { pause(); }

void quit(benchmark::State& /*state*/) { std::_Exit(0); }

void fail(benchmark::State& state) {
  state.SkipWithError("no GPU");
  while (state.KeepRunning()) {
  }
}

BENCHMARK(steady)->UseManualTime()->ArgName("n")->Arg(1)->Arg(10);
BENCHMARK(spin);
BENCHMARK(spin)->Name(R"(odd<a[2], b{3}>(c*) \d+?|^$ "é")");
BENCHMARK(spin)->Name("odd.");
BENCHMARK(crash)->Name("odds");  // which the pattern odd. would run too
BENCHMARK(crash)->Name("bad/crash");
BENCHMARK(spin)->Name("twice");
BENCHMARK(spin)->Name("twice");
BENCHMARK(hang)->Name("bad/hang");
BENCHMARK(quit)->Name("bad/quit");
BENCHMARK(fail)->Name("bad/fail");

}  // namespace

int main(int argc, char** argv) {
  std::printf("a banner\nprocess %d\n", getpid());
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 1;
  benchmark::JSONReporter own;
  benchmark::RunSpecifiedBenchmarks(nullptr,
                                    std::getenv("FILE_REPORTER") != nullptr ? &own : nullptr);
  std::printf("goodbye from %d\n", getpid());
}
