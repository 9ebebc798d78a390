// Launches the settings of one problem on one device, one after another in the same worker.
#pragma once

#include <list>
#include <span>

#include "base/tuning.hpp"
#include "runner/scheduler.hpp"
#include "runner/tuning/problem.hpp"

namespace kerf::tuning {

class Evaluator {
 public:
  // `model` is the job of the default setting. All that it is given must outlive it.
  Evaluator(const Caller& caller, WorkerPools& pools, const Problem& problem, const Job& model,
            std::size_t compile_jobs);
  Evaluator(const Evaluator&) = delete;
  Evaluator& operator=(const Evaluator&) = delete;
  ~Evaluator() { end_workers(); }

  Job job_for(const Setting& setting) const;

  // How many settings `compile` takes at most.
  std::size_t compile_jobs() const { return std::max<std::size_t>(compilers_.size(), 1); }

  // Fills the caches with their programs, side by side. Nothing is measured meanwhile, as loading a
  // program uses the device too.
  void compile(std::span<const Setting> settings);

  // Throws Error if the device or the source is lost, which is no fault of the setting.
  Evaluation evaluate(const Setting& setting);

  const Job& latest_job() const { return latest_; }

  // About what a launch of the best setting takes, and what a fresh worker does.
  Nanoseconds launch_cost() const { return best_cost_; }
  Nanoseconds start_cost() const { return pool_.start_cost(); }

  void end_workers();

 private:
  Schedule one_launch() const;

  WorkerPools& pools_;
  WorkerPool& pool_;
  const Problem& problem_;
  const Job& model_;
  std::list<WorkerPools> compilers_;
  std::map<Setting, Result> uncompilable_;
  Job latest_{};
  std::optional<double> best_ns_;
  Clock best_clock_{};
  Nanoseconds best_cost_{};
  std::optional<Nanoseconds> longest_;  // of the evaluations that worked, with their compiling
};

}  // namespace kerf::tuning
