// Measures separate GPUs at the same time, each in a thread of its own.
#include <algorithm>
#include <exception>
#include <map>
#include <mutex>
#include <numeric>
#include <thread>

#include "runner/scheduler.hpp"

namespace kerf {
namespace {

using Lane = std::vector<JobGroup*>;

// The first lane runs alone. Making every pool here also keeps the threads from doing so.
std::vector<Lane> divide(WorkerPools& pools, std::vector<JobGroup>& groups, std::size_t threads) {
  std::map<const PhysicalDevice*, std::size_t> cards;
  std::vector<Lane> lanes(1);
  Lane all;
  for (JobGroup& group : groups) {
    const PhysicalDevice* physical = nullptr;
    for (const Job* job : group.jobs) physical = &pool_of(*job, pools).physical_device();
    const Device& device = group.jobs.back()->target->device;
    std::size_t lane = 0;
    if (device.type == DeviceType::gpu && device.card.is_known()) {
      lane = 1 + cards.emplace(physical, cards.size()).first->second % threads;
    }
    if (lane == lanes.size()) lanes.emplace_back();
    lanes[lane].push_back(&group);
    all.push_back(&group);
  }
  return lanes.size() > 2 ? lanes : std::vector<Lane>{all};
}

// The lone lane's part of the time, by its number of groups beside the longest other lane's.
Schedule first_part(Schedule schedule, const std::vector<Lane>& lanes) {
  if (!schedule.deadline || lanes.size() == 1) return schedule;
  std::int64_t longest = 0;
  for (std::size_t lane = 1; lane < lanes.size(); ++lane)
    longest = std::max(longest, std::ssize(lanes[lane]));
  const auto left = *schedule.deadline - schedule.now();
  *schedule.deadline -= left / (longest + std::ssize(lanes[0])) * longest;
  return schedule;
}

}  // namespace

void measure_in_lanes(WorkerPools& pools, const Observer& observer, std::vector<JobGroup>& groups,
                      const Schedule& schedule, std::size_t threads) {
  const std::vector<Lane> lanes = divide(pools, groups, threads);
  std::vector<std::size_t> left;
  for (const Lane& lane : lanes) left.push_back(lane.size() * schedule.launches);
  // The lanes take turns at the observer, and all stop once one has failed.
  std::recursive_mutex mutex;  // `together` calls `changed`
  std::exception_ptr failure;
  const auto measure = [&](std::size_t number, const Schedule& own) {
    Observer locked;
    locked.starting = [&](const Result& next, std::size_t left_in_lane) {
      const std::scoped_lock lock(mutex);
      if (failure) std::rethrow_exception(failure);
      left[number] = left_in_lane;
      observer.starting(next, std::accumulate(left.begin(), left.end(), std::size_t{0}));
    };
    locked.changed = [&](const Result& result, std::span<const Times> samples) {
      const std::scoped_lock lock(mutex);
      observer.changed(result, samples);
    };
    locked.together = [&](const std::function<void()>& changes) {
      const std::scoped_lock lock(mutex);
      observer.together(changes);
    };
    try {
      measure_in_rounds(pools, locked, lanes[number], own);
    } catch (...) {
      const std::scoped_lock lock(mutex);
      if (!failure) failure = std::current_exception();
    }
    const std::scoped_lock lock(mutex);
    left[number] = 0;
  };
  measure(0, first_part(schedule, lanes));
  Schedule beside = schedule;
  beside.runs_beside_others = true;
  std::vector<std::jthread> running;
  for (std::size_t number = 1; number < lanes.size(); ++number)
    running.emplace_back(measure, number, beside);
  for (std::jthread& lane : running) lane.join();
  if (failure) std::rethrow_exception(failure);
}

}  // namespace kerf
