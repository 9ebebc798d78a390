// Benchmarks that mislead the library's search for a number of iterations. Their times are made up.
#include <benchmark/benchmark.h>
#include <unistd.h>

#include <utility>

namespace {

// Its first call takes a second, and each repetition pays 50 µs for the clock.
void lazy(benchmark::State& state) {
  static double initialisation = 1;
  double clock = 50e-6;
  while (state.KeepRunning())
    state.SetIterationTime(1e-6 + std::exchange(clock, 0) + std::exchange(initialisation, 0));
}

void mostly_untimed(benchmark::State& state) {
  while (state.KeepRunning()) {
    usleep(1000);
    state.SetIterationTime(1e-8);
  }
}

BENCHMARK(lazy)->UseManualTime();
BENCHMARK(mostly_untimed)->UseManualTime();

}  // namespace

BENCHMARK_MAIN();
