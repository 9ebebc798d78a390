// What bounds a result's time, and how near that limit it is.
#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "base/result.hpp"

namespace kerf {

enum class Limit { memory, arithmetic, launch, occupancy };

constexpr auto spellings(Limit /*tag*/) {
  return std::to_array<std::string_view>({"memory", "arithmetic", "launch", "occupancy"});
}

struct Bound {
  Limit limit;
  // Of the peak rate; of the time, that empty kernels would take; or of the device, that is filled.
  double share;
};

// Nothing if the result declares no work, and neither its launches nor its grid explain its time.
std::optional<Bound> bound_of(const Result& result);

// The peaks that were stored with the result.
Peaks peaks_of(const Result& result);

}  // namespace kerf
