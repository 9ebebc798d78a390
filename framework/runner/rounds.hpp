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
#include "runner/pacing.hpp"
#include "runner/plan.hpp"
#include "runner/station.hpp"
#include "runner/turn.hpp"

namespace kerf {

class Rounds {
 public:
  Rounds(Stations& stations, Observer observer, const Schedule& schedule);

  // Adds launches to each job that is still ok. Jobs that can share a worker must be adjacent: in
  // each round they do.
  void measure(const std::vector<Job*>& jobs);

 private:
  void play_rounds(std::vector<Job*> jobs);

  // Starts no launch that would end after `end`. False if that left none.
  bool play_round(std::span<Job*> jobs, std::size_t rounds_left, Deadline end);
  void launch(Job& job, Station& station, std::unique_ptr<Worker>& worker);
  Attempt attempt(const Job& job, Station& station, std::unique_ptr<Worker>& worker) const;
  bool is_cut_off(const Attempt& attempt, const Job& job, const Station& station) const;
  bool has_left(const Job* job) const;
  void report_shortfall(Job& job, std::size_t added) const;

  Stations& stations_;
  Observer observer_;
  Schedule schedule_;
  bool is_first_round_ = true;
  std::size_t left_ = 0;                   // launches, as far as they are planned
  std::size_t left_in_round_ = 0;          // both count the present one
  std::map<const Job*, Attempt> cut_off_;  // by the deadline, and so put off
  std::mt19937 shuffler_;
};

}  // namespace kerf
