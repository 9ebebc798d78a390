#include "runner/compilers.hpp"

#include <algorithm>
#include <thread>

namespace kerf {

std::vector<Attempt> Compilers::compile(std::vector<Job> jobs, Nanoseconds timeout) {
  const std::size_t wanted = std::min(most_, jobs.size());
  if (wanted < 2) return {};
  std::erase(workers_, nullptr);
  if (workers_.size() < wanted) {
    std::ranges::move(pool_.open_together(wanted - workers_.size()), std::back_inserter(workers_));
    if (workers_.size() < wanted) most_ = std::max<std::size_t>(workers_.size(), 1);
  }
  const std::size_t count = workers_.size();
  if (count < 2) return {};
  // The workers' own accounts overlap.
  TimeSpent spent = pool_.spent;
  std::vector<std::unique_ptr<ActiveLaunch>> launches;
  std::vector<Attempt> made;
  const auto finish_oldest = [&] {
    std::unique_ptr<Worker>& worker = workers_[made.size() % count];
    made.push_back(launches[made.size()]->finish());
    if (pool_.options().isolate) pool_.retire(worker);
  };
  {
    const ScopedTimer timer(spent.compiling);
    for (Job& job : jobs) {
      if (launches.size() == made.size() + count) finish_oldest();
      job.tuning.only_compiles = true;
      launches.push_back(job.listing->start(
          {job, pool_, workers_[launches.size() % count], timeout, Pass::main, false}));
    }
    while (made.size() < jobs.size()) finish_oldest();
  }
  pool_.spent = spent;
  return made;
}

void Compilers::hand_over(const Listing* owner, std::size_t sides) {
  std::erase(workers_, nullptr);
  for (std::size_t side = 0; side < sides && workers_.size() >= sides; ++side)
    pool_.keep({owner, side}, workers_[workers_.size() - 1 - side]);
}

void compile_ahead(WorkerPool& pool, std::span<const Job* const> jobs) {
  // Each worker has to start, and holds a case's buffers.
  constexpr std::size_t jobs_for_each = 3;
  constexpr std::uint64_t memory_for_each = std::uint64_t{4} << 30;
  std::vector<Job> copies;
  for (const Job* job : jobs) {
    if (!job->listing->has_user_code) copies.push_back(*job);
  }
  if (copies.empty()) return;
  const auto workers =
      std::min<std::size_t>({std::thread::hardware_concurrency(), 8, copies.size() / jobs_for_each,
                             copies.front().target->device.memory.bytes / memory_for_each});
  Compilers(pool, workers).compile(std::move(copies), pool.options().timeout);
}

}  // namespace kerf
