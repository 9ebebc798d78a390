// Fills the program caches from several workers at once, so that launches find their kernels built.
// Nothing may be measured meanwhile, as loading a program uses the device too.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "runner/job.hpp"

namespace kerf {

class Compilers {
 public:
  // It opens up to `most` workers as it needs them, or as many as the card admits.
  Compilers(WorkerPool& pool, std::size_t most) : pool_(pool), most_(most) {}
  Compilers(const Compilers&) = delete;
  Compilers& operator=(const Compilers&) = delete;
  ~Compilers() { end(); }

  std::size_t most_workers() const { return most_; }

  // One attempt for each job, or none at all if there is no second worker to be had.
  std::vector<Attempt> compile(std::vector<Job> jobs, Nanoseconds timeout);

  // A worker takes long to start, so one that the pool keeps may compile too.
  void borrow(WorkerPool::Keeper keeper) { workers_.push_back(pool_.take_kept(keeper)); }

  // Has the pool keep one worker for each of so many sides, if there are enough for all.
  void hand_over(const Listing* owner, std::size_t sides);

  bool has_workers() const {
    return std::ranges::any_of(workers_, [](const auto& each) { return each != nullptr; });
  }
  void end() { pool_.retire_together(workers_); }

 private:
  WorkerPool& pool_;
  std::size_t most_;
  std::vector<std::unique_ptr<Worker>> workers_;
};

// For those of the jobs that run only kerf's host code, whose setups cannot disturb each other. A
// failure is left for the job's own launch to find. It does nothing where that would gain little.
void compile_ahead(WorkerPool& pool, std::span<const Job* const> jobs);

}  // namespace kerf
