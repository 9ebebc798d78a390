// The one rule that turns a measured change and its uncertainty into a verdict.
#pragma once

#include "verdict/statistics/finding.hpp"

namespace kerf {

// A change on the log scale, where noise is about the same at every level.
struct Estimate {
  double seen;       // log(new / base), as the user would work it out
  double corrected;  // the same without what is put down to the machine
  double margin;     // how far the truth may lie from `corrected`
  double error;      // the standard error of `corrected`
};

// For too little evidence: a ratio and nothing more.
Finding undecided(double seen, double base, Basis basis);

Finding decide(const Estimate& estimate, double threshold, double base, Basis basis);

}  // namespace kerf
