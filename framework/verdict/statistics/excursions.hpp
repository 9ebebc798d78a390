// The times that series were slow and came back, which show what a slow night is worth. A streak is
// some nights in a row. Its rise, on the log scale, is that of its fastest night over the usual
// level before it.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "verdict/statistics/nightly.hpp"

namespace kerf {

// A slowdown that so many nights do not confirm is within what the series does anyway.
inline constexpr std::size_t longest_streak = 3;

// A streak that left the usual level, and that the nights after it did not keep up.
struct Excursion {
  std::int64_t run;  // its first
  std::size_t nights;
  double rise;
};

std::vector<Excursion> excursions_in(std::span<const PastLevel> past);

// The excursions of all series of one device and metric. Each is scored in a unit of its own
// series, and those that began on the same night count once, by the highest.
class Precedents {
 public:
  void add(std::span<const Excursion> excursions, double unit);

  // The score that only `passed` excursions of this length have exceeded; 0 if there are no more.
  double bar(std::size_t nights, std::size_t passed) const;

 private:
  std::array<std::map<std::int64_t, double>, longest_streak> scores_;
};

}  // namespace kerf
