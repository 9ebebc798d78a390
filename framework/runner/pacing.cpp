#include "runner/pacing.hpp"

#include <algorithm>
#include <cmath>

namespace kerf {

using namespace std::chrono_literals;

Slice slice_for(const Result& result, Slice slice, std::optional<Nanoseconds> share) {
  // An error of a quarter of the launches' spread widens their interval by 3%.
  constexpr double finest = 0.0005;
  slice.precision = std::max(finest, spread(result).value_or(0) / 4);
  if (share) slice.time = std::min<Nanoseconds>(slice.time, std::max<Nanoseconds>(*share / 3, 1ms));
  return slice;
}

bool wants_launch(const Result& result, bool has_budget) {
  constexpr double widest = 0.02;
  constexpr double width_per_error = 2.5;  // a 95% interval, and a median's larger error
  const std::size_t launches = result.launches.size();
  if (result.status != Status::ok || launches >= (has_budget ? 30U : 10U)) return false;
  return width_per_error * spread(result).value_or(0) >
         widest * std::sqrt(static_cast<double>(launches));
}

Nanoseconds time_for_more(Nanoseconds taken) { return std::max<Nanoseconds>(taken / 4, 2s); }

Nanoseconds time_for_more_pairs(Nanoseconds taken) { return std::max<Nanoseconds>(taken / 3, 4s); }

}  // namespace kerf
