// The one rule that turns a measured change and its uncertainty into a verdict.
#pragma once

#include "analysis/finding.hpp"

namespace kerf {

// A change on the log scale, where noise is about the same at every level.
struct Estimate {
  double change = 0;   // log(new / base)
  double error = 0;    // its standard error
  double degrees = 0;  // the degrees of freedom behind `error`; below 1 it is unknown
};

// `tail` is the chance, on each side, that the interval misses the true ratio.
Finding decide(const Estimate& estimate, double tail, double threshold, double base, Basis basis);

}  // namespace kerf
