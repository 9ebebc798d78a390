// Measures jobs in rounds: one launch of each, then the next, so that a slow spell of the machine
// touches one launch of many cases and not every launch of one.
#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <random>
#include <span>
#include <vector>

#include "runner/observer.hpp"
#include "runner/plan.hpp"
#include "runner/station.hpp"
#include "runner/turn.hpp"

namespace kerf {

class Rounds {
 public:
  Rounds(const MeasureOptions& options, Observer observer);

  // Adds `launches` to each job that is still ok. Jobs of one target and plugin must be adjacent:
  // in each round they share a worker.
  void measure(std::vector<Job*> jobs, std::size_t launches, bool confirmation = false);

 private:
  void launch(Job& job, Station& station, std::unique_ptr<Worker>& worker, bool confirmation);

  const MeasureOptions& options_;
  Observer observer_;
  std::map<const Target*, Station> stations_;
  std::mt19937 shuffler_;
};

}  // namespace kerf
