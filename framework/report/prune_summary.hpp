// What `kerf prune` removes, for people and for programs.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "base/run.hpp"

namespace kerf {

struct PruneSummary {
  bool removed = false;  // or only shown
  std::vector<Run> runs;
  std::size_t needed_runs = 0;
  std::size_t samples = 0;
  std::size_t results_losing_samples = 0;
  std::size_t results_losing_launch_metrics = 0;
  std::uintmax_t bytes_before = 0;
  std::uintmax_t bytes_after = 0;
  std::uintmax_t spare_build_bytes = 0;
  std::uintmax_t needed_build_bytes = 0;

  bool is_empty() const {
    return runs.empty() && spare_build_bytes == 0 && results_losing_samples == 0 &&
           results_losing_launch_metrics == 0;
  }
};

std::string prune_plan_text(const PruneSummary& plan);
std::string prune_json(const PruneSummary& summary);

}  // namespace kerf
