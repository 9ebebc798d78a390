// Buffers that repeat a short pattern, which spares the host from making and checking them whole.
#pragma once

#include <kerf/plugin.hpp>

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>
#include <vector>

namespace built_in {

template <class T>
kerf::Buffer<T> repeat_on_device(const kerf::State& state, const std::vector<T>& pattern,
                                 std::size_t count) {
  auto buffer = state.buffer<T>(count);
  buffer.write(std::span(pattern).first(std::min(pattern.size(), count)));
  for (std::size_t done = pattern.size(); done < count; done *= 2) {
    buffer.copy_from(buffer, std::min(done, count - done), 0, done);
  }
  return buffer;
}

// Checks every period of up to 16, and of more a sample of 16 from the first to the last.
template <class T, class Exact>
void expect_repeats(const kerf::Buffer<T>& buffer, const std::vector<Exact>& pattern,
                    const kerf::Tolerance& tolerance) {
  const std::size_t last = (buffer.size() - 1) / pattern.size();
  const std::size_t steps = std::min<std::size_t>(last, 15);
  for (std::size_t step = 0; step <= steps; ++step) {
    const std::size_t first = (step == 0 ? 0 : step * last / steps) * pattern.size();
    std::vector<T> actual(std::min(pattern.size(), buffer.size() - first));
    buffer.read(actual, first);
    try {
      kerf::expect_near(actual, std::span(pattern).first(actual.size()), tolerance);
    } catch (const kerf::Stop& stop) {
      throw kerf::Stop(stop.status(), "from element " + std::to_string(first) + ": " + stop.what());
    }
  }
}

}  // namespace built_in
