// The input and the check of a copy, kerf's own or the driver's.
#pragma once

#include <kerf/periodic.hpp>
#include <kerf/plugin.hpp>

#include <limits>

#include "common.hpp"

namespace built_in {

// One period of a buffer of `count` random integers.
template <class T>
std::vector<T> random_period(std::size_t count) {
  return kerf::random<T>(std::min(count, kerf::prime_period), 0, std::numeric_limits<T>::max());
}

// Measures `copy(in, out)` on two buffers of `count` elements.
template <class T, class Copy>
void measure_copy_of(kerf::State& state, std::size_t count, const Copy& copy) {
  const auto period = random_period<T>(count);
  const auto in = kerf::periodic_buffer(state, period, count);
  const auto out = state.output<T>(count);
  state.bytes(in.bytes() + out.bytes());
  state.measure({
      .run = [&] { copy(in, out); },
      .verify = [&] { kerf::expect_eq(kerf::read_period(state, out, period.size()), period); },
  });
}

// Words where they fit, as those are quicker to check than bytes.
template <class Copy>
void measure_copy(kerf::State& state, std::size_t bytes, const Copy& copy) {
  if (bytes % 4 == 0) return measure_copy_of<std::uint32_t>(state, bytes / 4, copy);
  measure_copy_of<std::uint8_t>(state, bytes, copy);
}

inline void setup_driver_copy(kerf::State& state) {
  measure_copy(state, count_param(state, "bytes"),
               [](const auto& in, const auto& out) { out.copy_from(in); });
}

inline kerf::Predicate many_bytes() { return above("bytes", 32 << 20); }

inline kerf::Family with_copy_sizes(const kerf::Family& family) {
  return family.axis("bytes", {4 << 20, 1 << 30}).tag("large", many_bytes());
}

}  // namespace built_in
