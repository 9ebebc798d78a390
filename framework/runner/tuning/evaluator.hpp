// Measures the settings of one problem on one device: in the search one after another in the same
// worker, and then the fastest in a final round.
#pragma once

#include <set>
#include <span>

#include "base/tuning.hpp"
#include "runner/compilers.hpp"
#include "runner/scheduler.hpp"
#include "runner/tuning/problem.hpp"

namespace kerf::tuning {

class Evaluator {
 public:
  // `model` is the job of the default setting. All that it is given must outlive it.
  Evaluator(const Caller& caller, WorkerPools& pools, const Problem& problem, const Job& model,
            std::size_t compile_jobs, Deadline deadline);
  Evaluator(const Evaluator&) = delete;
  Evaluator& operator=(const Evaluator&) = delete;
  ~Evaluator() { pool_.retire_kept(); }

  // How many settings `compile` works on at once.
  std::size_t compile_jobs() const { return compilers_.most_workers(); }

  // Fills the caches with their programs, side by side.
  void compile(std::span<const Setting> settings);

  // Throws Error if the device or the source is lost, which is no fault of the setting. Outputs
  // with no expected values are held against those of the first setting of the same `group`.
  Evaluation evaluate(const Setting& setting, const std::string& group = {});

  // Of the evaluations that are wrong only by the default's outputs, some that agree with each
  // other and outnumber the working ones. Empty if there are no such.
  std::vector<std::size_t> find_rivals(const std::vector<Evaluation>& evaluations);

  const Job& latest_job() const { return latest_; }

  // Chooses `tuning.winner`, unless no setting works, and measures it afresh. The search's own
  // lowest time is the luckiest of many, so it decides only who takes part. A setting that breaks
  // here gets that status. A few launches are made even after the deadline.
  void hold_final_round(Tuning& tuning);
  Nanoseconds time_for_final_round() const;  // an estimate

 private:
  class Finalists;

  Job job_for(const Setting& setting) const;
  Schedule one_launch() const;
  bool may_want_memory(const Job& job) const;
  std::optional<Winner> choose_and_prove(Tuning& tuning, Deadline deadline);

  const Observer& observer_;
  WorkerPools& pools_;
  WorkerPool& pool_;
  const Problem& problem_;
  const Job& model_;
  Deadline deadline_;
  Compilers compilers_;
  std::set<Setting> compiled_;
  bool has_worked_beside_compilers_ = false;  // an evaluation, since they last compiled
  std::map<Setting, Result> uncompilable_;
  Job latest_{};
  std::optional<double> best_ns_;
  Clock best_clock_{};
  Nanoseconds best_cost_{};
  std::optional<Nanoseconds> longest_;  // of the evaluations that worked, with their compiling
};

}  // namespace kerf::tuning
