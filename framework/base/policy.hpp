// Which metrics are judged, against what threshold, and which verdicts are muted.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/device.hpp"
#include "base/result.hpp"
#include "base/selection.hpp"

namespace kerf {

// A part that is left empty matches everything.
struct Rule {
  NameFilter cases;
  std::string device;
  std::string metric;
  std::optional<double> threshold;
  std::optional<bool> mute;
  std::optional<Better> better;
};

struct Policy {
  double threshold = 0.05;
  std::optional<double> enqueue_threshold;  // by default, 50% or more: see Terms
  std::optional<std::string> main_branch;
  bool fail_on_suspects = false;
  std::vector<Rule> rules;  // a later one wins
  // From old names to new. Two that end in a slash stand for all cases under those names.
  std::map<std::string, std::string> renames;
};

struct Terms {
  double threshold = 0;
  bool muted = false;
  bool chosen =
      false;  // a person set the threshold for this very metric, so it is not to be widened
  std::optional<Better> better;  // in place of a counter's own direction
};

// A threshold that names no metric is for `enqueue` only where it is the wider one.
Terms terms_for(const Policy& policy, const std::string& case_name, const Device& device,
                const std::string& metric);

// `time`, `enqueue`, a program's figures, and each other metric of the result that a matching rule
// names.
std::vector<std::string> judged_metrics(const Policy& policy, const Result& result);

}  // namespace kerf
