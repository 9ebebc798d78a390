// Turns a measured change and its uncertainty into a verdict. Throughout this folder, lower values
// are better, their unit is arbitrary, and a threshold is a fraction (0.05).
#pragma once

#include "base/verdict.hpp"

namespace kerf {

// A change on the log scale, where noise is about the same at every level.
struct Estimate {
  double change;  // log(new / base)
  double low;
  double high;
  double error;  // its standard error
};

// Only a case that has changed can be wrongly called unchanged, so the others do not add to that
// chance, and the interval need not widen with their number.
inline constexpr double unchanged_tail = 0.025;

// For too little evidence: a ratio and nothing more.
Finding undecided(double change, double base, Basis basis);

Finding decide(const Estimate& estimate, double threshold, double base, Basis basis);

// The value that Student's t exceeds with probability `tail`.
double t_critical(double degrees, double tail);

}  // namespace kerf
