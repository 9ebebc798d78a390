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

// Lets the lanes take turns at the observer, and stops them all once one has failed.
class LockedObserver {
 public:
  LockedObserver(const Observer& observer, const std::vector<Lane>& lanes, std::size_t launches)
      : observer_(observer) {
    for (const Lane& lane : lanes) left_.push_back(lane.size() * launches);
  }

  void measure_lane(WorkerPools& pools, std::size_t number, const Lane& lane,
                    const Schedule& schedule) {
    const auto starting = [&](const Result& next, std::size_t left) {
      const std::scoped_lock lock(mutex_);
      throw_if_failed();
      left_[number] = left;
      observer_.starting(next, std::accumulate(left_.begin(), left_.end(), std::size_t{0}));
    };
    const auto changed = [&](const Result& result, std::span<const Times> samples) {
      const std::scoped_lock lock(mutex_);
      observer_.changed(result, samples);
    };
    const auto together = [&](const std::function<void()>& changes) {
      const std::scoped_lock lock(mutex_);
      observer_.together(changes);
    };
    std::exception_ptr failure;
    try {
      measure_in_rounds(pools, {.starting = starting, .changed = changed, .together = together},
                        lane, schedule);
    } catch (...) {
      failure = std::current_exception();
    }
    const std::scoped_lock lock(mutex_);
    left_[number] = 0;
    if (!failure_) failure_ = failure;
  }

  void throw_if_failed() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  const Observer& observer_;
  std::recursive_mutex mutex_;  // `together` calls `changed`
  std::vector<std::size_t> left_;
  std::exception_ptr failure_;
};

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
  LockedObserver locked(observer, lanes, schedule.launches);
  locked.measure_lane(pools, 0, lanes[0], first_part(schedule, lanes));
  Schedule beside = schedule;
  beside.runs_beside_others = true;
  {
    std::vector<std::jthread> running;
    for (std::size_t number = 1; number < lanes.size(); ++number) {
      running.emplace_back(
          [&, number] { locked.measure_lane(pools, number, lanes[number], beside); });
    }
  }
  locked.throw_if_failed();
}

}  // namespace kerf
