#include "runner/lanes.hpp"

#include <algorithm>
#include <exception>
#include <map>
#include <mutex>
#include <numeric>
#include <thread>

#include "runner/rounds.hpp"

namespace kerf {
namespace {

using Lane = std::vector<Job*>;

// The first lane runs alone. Making every station here also keeps the threads from doing so.
std::vector<Lane> divide(Stations& stations, const std::vector<Job*>& jobs, std::size_t threads) {
  std::map<const Site*, std::size_t> cards;
  std::vector<Lane> lanes(1);
  for (Job* job : jobs) {
    const Device& device = job->target->device;
    const Site& site = stations.at(*job->target).site();
    std::size_t lane = 0;
    if (device.type == DeviceType::gpu && device.card.is_known()) {
      lane = 1 + cards.emplace(&site, cards.size()).first->second % threads;
    }
    if (lane == lanes.size()) lanes.emplace_back();
    lanes[lane].push_back(job);
  }
  return lanes.size() > 2 ? lanes : std::vector{jobs};
}

// Lets the lanes take turns at the observer, and stops them all once one has failed.
class Junction {
 public:
  Junction(const Observer& observer, const std::vector<Lane>& lanes, std::size_t launches)
      : observer_(observer) {
    for (const Lane& lane : lanes) left_.push_back(lane.size() * launches);
  }

  void drive(Stations& stations, std::size_t number, const Lane& lane, const Schedule& schedule) {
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
    std::exception_ptr failure;
    try {
      Rounds(stations, {starting, changed}, schedule).measure(lane);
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
  std::mutex mutex_;
  std::vector<std::size_t> left_;
  std::exception_ptr failure_;
};

// The lone lane's part of the time, by its number of jobs beside the longest other lane's.
Schedule first_part(Schedule schedule, const std::vector<Lane>& lanes) {
  if (!schedule.deadline || lanes.size() == 1) return schedule;
  std::int64_t longest = 0;
  for (std::size_t lane = 1; lane < lanes.size(); ++lane)
    longest = std::max(longest, std::ssize(lanes[lane]));
  const auto left = *schedule.deadline - std::chrono::steady_clock::now();
  *schedule.deadline -= left / (longest + std::ssize(lanes[0])) * longest;
  return schedule;
}

}  // namespace

void measure_in_lanes(Stations& stations, const Observer& observer, const std::vector<Job*>& jobs,
                      const Schedule& schedule, std::size_t threads) {
  const std::vector<Lane> lanes = divide(stations, jobs, threads);
  Junction junction(observer, lanes, schedule.launches);
  junction.drive(stations, 0, lanes[0], first_part(schedule, lanes));
  {
    std::vector<std::jthread> running;
    for (std::size_t number = 1; number < lanes.size(); ++number) {
      running.emplace_back(
          [&, number] { junction.drive(stations, number, lanes[number], schedule); });
    }
  }
  junction.throw_if_failed();
}

}  // namespace kerf
