// atomic/: counters under more and less contention, and a histogram.
#include <kerf/periodic.hpp>
#include <kerf/plugin.hpp>

#include "atomic.cl.hpp"
#include "atomic.comp.hpp"
#include "common.hpp"

namespace {

using namespace built_in;

constexpr std::uint32_t lanes = 64;

void setup_counter(kerf::State& state) {
  const std::uint32_t threads = count_param(state, "threads", lanes);
  auto counter = state.buffer<std::uint32_t>(1);
  auto bump = state.kernel(BUILT_IN_KERNELS(atomic), "bump_one");
  state.measure({
      .reset = [&] { counter.fill(0); },
      .run = [&] { bump({.global = threads, .local = lanes}, counter); },
      .verify = [&] { kerf::expect_eq(counter.read()[0], threads); },
  });
}

void setup_contention(kerf::State& state) {
  const std::uint32_t counter_count = count_param(state, "counters");
  const std::uint32_t threads = count_param(state, "threads", lanes);
  auto counters = state.buffer<std::uint32_t>(counter_count);
  std::vector<std::uint32_t> expected(counter_count, threads / counter_count);
  for (std::uint32_t at = 0; at < threads % counter_count; ++at) ++expected[at];
  auto bump = state.kernel(BUILT_IN_KERNELS(atomic), "bump");
  state.measure({
      .reset = [&] { counters.fill(0); },
      .run = [&] { bump({.global = threads, .local = lanes}, counters, counter_count); },
      .verify = [&] { kerf::expect_eq(counters.read(), expected); },
  });
}

void setup_local_then_global(kerf::State& state) {
  const std::uint32_t threads = count_param(state, "threads");
  auto counter = state.buffer<std::uint32_t>(1);
  auto bump = state.kernel(BUILT_IN_KERNELS(atomic), "bump_local_then_global");
  const kerf::Grid grid = exact_grid(bump, threads);
  state.measure({
      .reset = [&] { counter.fill(0); },
      .run = [&] { bump(grid, counter); },
      .verify = [&] { kerf::expect_eq(counter.read()[0], threads); },
  });
}

void setup_histogram(kerf::State& state) {
  const std::uint32_t n = count_param(state, "n");
  const auto bytes = kerf::random<std::uint8_t>(kerf::prime_period, 0, 255);
  std::vector<std::size_t> expected(256);
  for (std::size_t at = 0; at < bytes.size(); ++at) {
    expected[bytes[at]] += occurrences(at, bytes.size(), n);
  }
  auto in = kerf::periodic_buffer(state, bytes, n);
  auto bins = state.buffer<std::uint32_t>(expected.size());
  auto histogram = state.kernel(BUILT_IN_KERNELS(atomic), "histogram");
  const std::size_t group = group_size(histogram);
  const kerf::Grid grid{.global = stride_groups(state, n, group) * group, .local = group};
  state.bytes(n);
  state.measure({
      .reset = [&] { bins.fill(0); },
      .run = [&] { histogram(grid, in, n, bins); },
      .verify = [&] { kerf::expect_eq(bins.read(), expected); },
  });
}

}  // namespace

KERF_PLUGIN(cases) {
  const kerf::Values threads{1 << 18, 1 << 24};
  const kerf::Predicate many_threads = above("threads", 1 << 20);
  cases.add("atomic/counter", setup_counter)
      .has_shaders()
      .axis("threads", {lanes * lanes})
      .tag("headline", exactly("threads", std::size_t{lanes} * lanes));
  cases.add("atomic/contention", setup_contention)
      .has_shaders()
      .axis("threads", threads)
      .axis("counters", kerf::geometric_range(1, 1 << 18, 64))
      .tag("large", many_threads);
  cases.add("atomic/local_then_global", setup_local_then_global)
      .has_shaders()
      .axis("threads", threads)
      .tag("large", many_threads);
  cases.add("atomic/histogram", setup_histogram)
      .has_shaders()
      .axis("n", {1 << 18, 1 << 26})
      .tag("large", above("n", 1 << 22));
}
