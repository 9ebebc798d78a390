// What bounds a result's time, and how near that limit it is.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.hpp"

namespace kerf {

enum class Limit { memory, cache, arithmetic, tensor, launch, occupancy };

constexpr auto spellings(Limit /*tag*/) {
  return std::to_array<std::string_view>(
      {"memory", "cache", "arithmetic", "tensor", "launch", "occupancy"});
}

struct Bound {
  Limit limit;
  // Of the peak rate; of the time, that empty kernels would take; or of the device, that is filled.
  // It is 1 at most.
  double share;
};

// Nothing if the result declares no work, and neither its launches nor its grid explain its time;
// or if a rate is far above every peak that is known.
std::optional<Bound> bound_of(const Result& result);

// Whether the data that it declares stay in the device's cache from one iteration to the next.
bool sits_in_cache(const Result& result);

// A warning if it declares more work than the device can do in its time; else empty.
std::string why_impossible(const Result& result);

// Peaks are stored with a result as metrics.
std::vector<Metric> metrics_of(const Peaks& peaks);
Peaks peaks_of(const Result& result);

}  // namespace kerf
