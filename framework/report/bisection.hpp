// What `kerf bisect` has found, for people and for programs.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/comparison.hpp"
#include "verdict/statistics/bisection.hpp"

namespace kerf {

// One metric of one case on one device.
struct BisectedFigure {
  Comparison ends;  // the bad commit against the good one
  std::vector<CommitStep> steps;
  std::optional<double> unexplained;  // the ratio that is left beside the steps
};

struct Bisection {
  std::string good;  // full hashes
  std::string bad;
  std::vector<BisectedFigure> figures;
  std::map<std::string, std::string> subjects;  // of the commits in the steps
  std::map<std::string, std::string> skipped;   // why each could not be measured, for some case

  // A regression if the whole range or a step is one, and the policy does not mute it.
  Conclusion conclusion() const;
};

std::string bisection_text(const Bisection& bisection);
std::string bisection_json(const Bisection& bisection);

}  // namespace kerf
