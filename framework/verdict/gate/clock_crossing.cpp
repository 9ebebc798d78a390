#include "verdict/gate/clock_crossing.hpp"

#include <algorithm>

namespace kerf {

Crossing cross_clocks(Result& tonight, std::vector<Past>& past, PastNights& nights) {
  const auto is_cupti = [](const Past& night) { return night.figures->clock == Clock::cupti; };
  if (tonight.clock == Clock::cupti) {
    const std::size_t sound = std::ranges::count_if(past, [&](const Past& night) {
      return is_cupti(night) && !nights.is_flagged(night.figures->id, time_metric);
    });
    if (sound >= nights_to_cross) return Crossing::done;
    const auto before = std::ranges::find_if_not(past, is_cupti);
    if (before == past.end()) return Crossing::none;
    // A night that fell back on the wall clock must not take the baseline with it.
    const bool has_events = std::ranges::any_of(
        past, [](const Past& night) { return night.figures->clock == Clock::device; });
    if (!has_events && is_cupti(past.back())) return Crossing::none;
    tonight = on_clock(tonight, has_events ? Clock::device : before->figures->clock);
    if (tonight.clock == Clock::cupti) return Crossing::none;
  } else if (!tonight.context.contains(no_cupti_key) || std::ranges::none_of(past, is_cupti)) {
    return Crossing::none;
  }
  nights.move_to_clock(past, tonight.clock);
  return std::ranges::none_of(past, is_cupti) ? Crossing::under_way : Crossing::none;
}

bool is_comparable(const std::string& metric, Clock one, Clock other) {
  if (metric == time_metric) return one == other;
  return metric != enqueue_metric || (one == Clock::cupti) == (other == Clock::cupti);
}

}  // namespace kerf
