// Large inputs and checks that cost the host little: a buffer that repeats a short pattern.
//
// Give the pattern a prime length. A kernel that drops, repeats or swaps elements then breaks the
// repetition, unless it errs by a whole number of periods.
#pragma once

#include <kerf/expect.hpp>
#include <kerf/state.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <numeric>
#include <span>
#include <string>
#include <vector>

namespace kerf {
inline namespace sdk {

// The largest prime below 2^16.
constexpr std::size_t prime_period = 65521;

// `count` elements of a buffer, from `first` on.
struct Stretch {
  std::size_t first = 0;
  std::size_t count = 0;
};

namespace detail {

// It counts matches and not differences, so that a kernel that did not run cannot pass.
constexpr const char* count_repeats_source = R"(
kernel void count_repeats(global const UNIT* units, ulong first, ulong end, ulong period,
                          ulong share, global uint* matches) {
  const ulong start = first + period + get_group_id(0) * share;
  const ulong stop = start + share < end ? start + share : end;
  uint count = 0;
  for (ulong at = start + get_local_id(0); at < stop; at += get_local_size(0)) {
    count += units[at] == units[at - period] ? 1 : 0;
  }
  matches[get_global_id(0)] = count;
})";

// No buffer of a shader's has more than 2^32 bytes.
constexpr const char* count_repeats_shader = R"(#version 450
#ifdef BYTES
#extension GL_EXT_shader_8bit_storage : require
layout(binding = 0) readonly buffer Units { uint8_t units[]; };
#else
layout(binding = 0) readonly buffer Units { uint units[]; };
#endif
layout(binding = 1) writeonly buffer Matches { uint matches[]; };
layout(push_constant) uniform Values { uvec2 first, end, period, share; };
layout(local_size_x_id = 0) in;
void main() {
  const uint start = first.x + period.x + gl_WorkGroupID.x * share.x;
  const uint stop = min(start + share.x, end.x);
  uint count = 0;
  for (uint at = start + gl_LocalInvocationID.x; at < stop; at += gl_WorkGroupSize.x) {
    count += uint(units[at]) == uint(units[at - period.x]) ? 1 : 0;
  }
  matches[gl_GlobalInvocationID.x] = count;
})";

template <class T>
bool repeats_on_device(const State& state, const Buffer<T>& buffer, Stretch stretch,
                       std::size_t period) {
  constexpr bool in_words = sizeof(T) % 4 == 0;
  constexpr std::uint64_t units = in_words ? sizeof(T) / 4 : sizeof(T);
  const Kernel count =
      state.kernel({.opencl = count_repeats_source, .glsl = count_repeats_shader}, "count_repeats",
                   in_words ? "-DUNIT=uint" : "-DUNIT=uchar -DBYTES");
  const DeviceInfo device = state.device();
  const std::size_t group = device.is_cpu() && !device.is_vulkan()
                                ? 1
                                : std::min<std::size_t>(256, count.max_group_size());
  const std::size_t groups = 8 * device.compute_units;
  const std::uint64_t later = (stretch.count - period) * units;
  const auto matches = state.buffer<std::uint32_t>(groups * group);
  count({.global = matches.size(), .local = group}, buffer, stretch.first * units,
        (stretch.first + stretch.count) * units, period * units, (later + groups - 1) / groups,
        matches);
  const auto counts = matches.read();
  return std::accumulate(counts.begin(), counts.end(), std::uint64_t{0}) == later;
}

template <class T>
void expect_repeats_on_host(const Buffer<T>& buffer, Stretch stretch, const std::vector<T>& head) {
  const std::size_t period = head.size();
  const auto wanted = std::as_bytes(std::span(head));
  std::vector<T> part(std::max<std::size_t>((1 << 20) / sizeof(T) / period, 1) * period);
  for (std::size_t done = period; done < stretch.count; done += part.size()) {
    part.resize(std::min(part.size(), stretch.count - done));
    buffer.read(part, stretch.first + done);
    for (std::size_t start = 0; start < part.size(); start += period) {
      const auto got =
          std::as_bytes(std::span(part).subspan(start, std::min(period, part.size() - start)));
      if (std::memcmp(got.data(), wanted.data(), got.size()) == 0) continue;
      const std::size_t at =
          (std::mismatch(got.begin(), got.end(), wanted.begin()).first - got.begin()) / sizeof(T);
      throw Stop(KERF_WRONG, "at index " + spell(stretch.first + done + start + at) + " got " +
                                 show(part[start + at]) + ", which should repeat the " +
                                 show(head[at]) + " at index " + spell(stretch.first + at));
    }
  }
}

}  // namespace detail

// A buffer whose element i is pattern[i % pattern.size()]. Only the pattern crosses the bus.
template <class T>
Buffer<T> periodic_buffer(const State& state, const std::vector<T>& pattern, std::size_t count) {
  if (pattern.empty()) throw Stop(KERF_FAILED, "a periodic buffer needs a pattern");
  auto buffer = state.buffer<T>(count);
  buffer.write(std::span(pattern).first(std::min(pattern.size(), count)));
  for (std::size_t done = pattern.size(); done < count; done *= 2) {
    buffer.copy_from(buffer, std::min(done, count - done), 0, done);
  }
  return buffer;
}

// The first `period` elements of the stretch, or all if there are fewer. Ends the case as `wrong`
// unless every later one repeats them bit for bit, padding included.
template <class T>
std::vector<T> read_period(const State& state, const Buffer<T>& buffer, std::size_t period,
                           Stretch stretch) {
  // Up to here, reading it all is quicker than building a kernel.
  constexpr std::size_t most_on_host = (std::size_t{16} << 20) / sizeof(T);
  if (period == 0) throw Stop(KERF_FAILED, "a period cannot be 0");
  if (stretch.first > buffer.size() || stretch.count > buffer.size() - stretch.first) {
    throw Stop(KERF_FAILED, "read_period was given a stretch that does not fit the buffer");
  }
  std::vector<T> head(std::min(period, stretch.count));
  buffer.read(head, stretch.first);
  const bool on_device = stretch.count - head.size() > most_on_host;
  if (on_device && detail::repeats_on_device(state, buffer, stretch, period)) return head;
  detail::expect_repeats_on_host(buffer, stretch, head);  // which can say where
  expect(!on_device, "the device miscounted the repeats in a buffer");
  return head;
}

template <class T>
std::vector<T> read_period(const State& state, const Buffer<T>& buffer, std::size_t period) {
  return read_period(state, buffer, period, {0, buffer.size()});
}

}  // namespace sdk
}  // namespace kerf
