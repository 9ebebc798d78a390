// Chooses the winner of a search, and then measures it afresh. The search's own lowest time is the
// luckiest of many, so it decides only who takes part.
#pragma once

#include <functional>

#include "base/tuning.hpp"
#include "runner/scheduler.hpp"

namespace kerf::tuning {

struct FinalRound {
  WorkerPools& pools;
  const Observer& observer;
  std::function<Job(const Evaluation&)> job_for;
  Deadline deadline;  // a few launches are made even after it

  // Sets `tuning.winner`, unless no setting works. One that breaks here gets that status.
  void hold(Tuning& tuning) const;
};

// About what it takes, if a launch and a fresh worker cost so much.
Nanoseconds time_for_final_round(Nanoseconds launch, Nanoseconds start);

}  // namespace kerf::tuning
