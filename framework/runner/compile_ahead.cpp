#include "runner/compile_ahead.hpp"

#include <algorithm>
#include <atomic>
#include <future>
#include <thread>

#include "runner/scheduler.hpp"

namespace kerf {

void compile_ahead(WorkerPools& pools, std::span<const Job* const> jobs) {
  // Each worker has to start, and holds a case's buffers.
  constexpr std::size_t jobs_for_each = 3;
  constexpr std::uint64_t memory_for_each = std::uint64_t{4} << 30;
  std::vector<Job> copies;
  for (const Job* job : jobs) {
    if (!job->listing->has_user_code) copies.emplace_back(*job).tuning.only_compiles = true;
  }
  if (copies.empty()) return;
  const auto workers =
      std::min<std::size_t>({std::thread::hardware_concurrency(), 8, copies.size() / jobs_for_each,
                             copies.front().target->device.memory.bytes / memory_for_each});
  if (workers < 2) return;
  const ScopedTimer timer(pool_of(copies.front(), pools).spent.compiling);
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    WorkerPools own = pools.sibling();
    for (std::size_t at = next++; at < copies.size(); at = next++) {
      JobGroup group{{&copies[at]}};
      measure_in_rounds(own, {}, {&group}, {.launches = 1, .is_search = true});
    }
  };
  std::vector<std::future<void>> running;
  while (running.size() < workers) running.push_back(std::async(std::launch::async, work));
  for (auto& each : running) each.get();
}

}  // namespace kerf
