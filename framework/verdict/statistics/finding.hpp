// What the statistics say about one metric of one case. Throughout analysis/, lower values are
// better, their unit is arbitrary, and a threshold is a fraction (0.05).
#pragma once

#include <cstddef>
#include <optional>

#include "base/verdict.hpp"

namespace kerf {

struct Interval {
  double low;
  double high;
};

// A regression has a ratio beyond the threshold and an interval above 1; an improvement mirrors
// it. Unchanged means that the whole interval lies within the threshold.
struct Finding {
  Verdict verdict = Verdict::inconclusive;
  double ratio = 1;                  // new / base; 1 where either is zero or absent
  double base = 0;                   // the level that the ratio refers to, in the input's unit
  std::optional<Interval> interval;  // of the ratio; none with too little evidence
  std::optional<double> detectable;  // the smallest ratio that would probably have been flagged
  Basis basis = Basis::launches;
  bool suspect = false;         // slow, but inconclusive until later nights confirm it
  std::size_t slow_nights = 0;  // in a row, tonight included, of a regression or a suspect
};

}  // namespace kerf
