// Decides what a run measures: which cases on which devices.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "base/result.hpp"
#include "base/selection.hpp"
#include "runner/job.hpp"

namespace kerf {

struct Plan {
  std::vector<Job> jobs;       // those that can share a worker are adjacent
  std::size_t too_large = 0;   // left out on CPUs
  Selection selection;         // with `large` set if only large cases were asked for
  std::size_t unsearched = 0;  // programs whose kernels the budget left no time to find
  Nanoseconds running{};       // the programs

  // Each job in a group of its own.
  std::vector<JobGroup> groups();
  // The same, but the jobs of one case under several drivers of one device take turns.
  std::vector<JobGroup> groups_by_device();
};

// These two throw Error if the selection matches nothing, and say what there is.
std::vector<Target> select_targets(const std::vector<DriverReport>& drivers,
                                   const Selection& selection,
                                   const std::vector<std::string>& required,
                                   const std::set<std::string>& usable = {});

// Those on which some of their cases could run; empty for all.
std::set<std::string> backends_for(std::span<const Listing> listings);
std::vector<Listing> select_cases(std::vector<Listing> listings, const Selection& selection);

bool has_parts_to_find(std::span<const Listing> listings);

// A shard may get no job. It runs each program once on each target, so the machine should be held.
Plan make_plan(const std::vector<Target>& targets, const std::vector<Listing>& listings,
               Selection selection, const MeasureOptions& options,
               std::optional<Nanoseconds> budget = {});

}  // namespace kerf
