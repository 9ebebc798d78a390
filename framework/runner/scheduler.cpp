#include "runner/scheduler.hpp"

#include <algorithm>
#include <map>
#include <random>
#include <utility>

#include "runner/pacing.hpp"
#include "runner/turns.hpp"

namespace kerf {
namespace {

using namespace std::chrono_literals;

bool can_share_workers(const JobGroup& one, const JobGroup& other) {
  return std::equal(
      one.jobs.begin(), one.jobs.end(), other.jobs.begin(), [](const Job* left, const Job* right) {
        return left->target == right->target &&
               (left->listing == right->listing ||
                (left->listing->can_share_worker && right->listing->can_share_worker));
      });
}

class Scheduler {
 public:
  Scheduler(WorkerPools& pools, const Observer& observer, const Schedule& schedule)
      : pools_(pools),
        options_(pools.options()),
        observer_(observer),
        schedule_(schedule),
        random_(schedule.seed) {}

  void measure(const std::vector<JobGroup*>& groups) {
    const Instant start = schedule_.now();
    run_rounds(groups);

    // A case that needed more than its part of a budget gets what the others have left.
    std::vector<JobGroup*> again = groups;
    std::erase_if(again, [&](const JobGroup* group) {
      return !cut_off_.contains(group) || !group->jobs.back()->result.launches.empty();
    });
    auto first_tries = std::exchange(cut_off_, {});
    run_rounds(again);
    for (const JobGroup* group : again) {
      if (added_[group] > 0) first_tries.erase(group);
    }
    cut_off_.merge(first_tries);
    observer_.together([&] {
      for (const JobGroup* group : groups) report_shortfall(*group);
    });

    if (schedule_.wants_more) {
      const Instant now = schedule_.now();
      const Instant end =
          schedule_.deadline ? *schedule_.deadline : now + schedule_.time_for_more(now - start);
      again = groups;
      do {
        std::erase_if(again, [&](const JobGroup* group) {
          return has_left(group) || !schedule_.wants_more(*group);
        });
      } while (run_round(again, 1, end));
    }
    for (const JobGroup* group : groups) {
      for (const Job* job : group->jobs) pool_of(*job, pools_).retire_spares();
    }
  }

 private:
  // What the job at one position in its group runs in.
  struct Seat {
    WorkerPool& pool;
    std::unique_ptr<Worker> worker;
  };

  bool has_left(const JobGroup* group) const {
    return cut_off_.contains(group) || std::ranges::any_of(group->jobs, [](const Job* job) {
             return job->result.status != Status::ok;
           });
  }

  void run_rounds(std::vector<JobGroup*> groups) {
    for (std::size_t round = 0; round < schedule_.launches; ++round) {
      std::erase_if(groups, [this](const JobGroup* group) { return has_left(group); });
      run_round(groups, schedule_.launches - round,
                schedule_.exact ? std::nullopt : schedule_.deadline);
    }
  }

  // Starts no launch that would end after `end`. False if that left none.
  bool run_round(std::span<JobGroup*> groups, std::size_t rounds_left, Deadline end) {
    bool launched = false;
    left_ = groups.size() * rounds_left;
    for (auto first = groups.begin(); first != groups.end();) {
      const auto last = std::find_if(first, groups.end(), [&](const JobGroup* group) {
        return !can_share_workers(**first, *group);
      });
      // A new order each round, so that no case always runs in the wake of the same other.
      if (!is_first_round_) std::shuffle(first, last, random_);
      seats_.clear();
      for (const Job* job : (*first)->jobs) {
        seats_.push_back({pool_of(*job, pools_)});
        seats_.back().pool.expect(rounds_left * (options_.isolate ? last - first : 1));
      }
      if (schedule_.keeps_worker) seats_[0].worker = std::move(seats_[0].pool.resting);
      for (; first != last; ++first) {
        left_in_round_ = groups.end() - first;
        if (!end || schedule_.now() + cost_of(**first) < *end) {
          observer_.starting((*first)->jobs.back()->result, left_);
          launch(**first);
          launched = true;
        }
        left_ -= has_left(*first) ? rounds_left : 1;
      }
      if (schedule_.keeps_worker) seats_[0].pool.resting = std::move(seats_[0].worker);
      for (Seat& seat : seats_) seat.pool.retire_soon(seat.worker);
    }
    is_first_round_ = false;
    return launched;
  }

  // A worker that is there has still to end, which takes less than a start.
  Nanoseconds cost_of(const JobGroup& group) const {
    Nanoseconds cost{};
    for (std::size_t side = 0; side < seats_.size(); ++side)
      cost +=
          group.jobs[side]->cost + seats_[side].pool.start_cost() * (seats_[side].worker ? 1 : 2);
    return cost;
  }

  void retire_workers() {
    for (Seat& seat : seats_) seat.pool.retire(seat.worker);
  }

  GroupAttempt attempt(const JobGroup& group) {
    Nanoseconds timeout = schedule_.patience.value_or(options_.timeout);
    std::optional<Nanoseconds> share;
    if (schedule_.deadline) {
      const Nanoseconds left = (*schedule_.deadline - schedule_.now()) / std::ssize(seats_);
      share = left / static_cast<std::int64_t>(left_);
      // One that hangs must leave time for those after it.
      const auto parts = static_cast<std::int64_t>(std::min<std::size_t>(left_in_round_, 3));
      if (!schedule_.exact) timeout = std::min(timeout, left / parts);
    }
    std::vector<LaunchStart> starts;
    for (std::size_t side = 0; side < seats_.size(); ++side)
      starts.push_back({*group.jobs[side], seats_[side].pool, seats_[side].worker, timeout});
    const Result& result = group.jobs.back()->result;
    return launch_in_turns(
        starts,
        options_.fixed_sample_time ? options_.slice : slice_for(result, options_.slice, share),
        random_, schedule_);
  }

  // By the deadline, and with no sign of a hang: it has not taken far longer than its last launch.
  const Attempt* cut_off(const JobGroup& group, const GroupAttempt& made) const {
    for (std::size_t side = 0; side < seats_.size() && schedule_.deadline && !schedule_.exact;
         ++side) {
      const Attempt& attempt = made.sides[side];
      const Job& job = *group.jobs[side];
      if (attempt.outcome.status == Status::timeout && !seats_[side].pool.is_given_up() &&
          attempt.cost < options_.timeout &&
          (job.result.launches.empty() || attempt.cost < 5s + 10 * job.cost))
        return &attempt;
    }
    return nullptr;
  }

  // Whether a group deserves another try with the card to itself: an earlier case may have spoilt a
  // `shared` worker, and idle ones may hold memory. It sends those away.
  bool deserves_retry(const GroupAttempt& made, bool shared) {
    bool deserves = false;
    for (std::size_t side = 0; side < seats_.size(); ++side) {
      const LaunchOutcome& outcome = made.sides[side].outcome;
      WorkerPool& pool = seats_[side].pool;
      const bool broken = is_broken(outcome.status);
      if (outcome.status == Status::ok || (!broken && outcome.failure != Failure::no_device_memory))
        continue;
      if (schedule_.patience && outcome.status != Status::crashed) continue;
      const bool was_crowded = pool.retire_idle_workers();
      // A want of memory can end as an error, but gives no wrong result.
      const bool may_want_memory = !broken || outcome.status == Status::failed;
      deserves |= !pool.is_given_up() && ((broken && shared) || (was_crowded && may_want_memory));
    }
    return deserves;
  }

  void launch(JobGroup& group) {
    const auto needs_own_workers = [&] {
      return options_.isolate || std::ranges::any_of(group.jobs, [](const Job* job) {
               return job->alone || is_broken(job->result.status);
             });
    };
    if (needs_own_workers()) retire_workers();
    const bool shared = seats_.back().worker || seats_.front().worker;
    GroupAttempt made = attempt(group);
    if (cut_off(group, made) == nullptr && deserves_retry(made, shared)) {
      retire_workers();
      const GroupAttempt first = std::exchange(made, attempt(group));
      for (std::size_t side = 0; side < seats_.size(); ++side) {
        group.jobs[side]->alone |= is_broken(first.sides[side].outcome.status);
        note_retry(made.sides[side], first.sides[side].outcome);
      }
    }
    const Attempt* late = cut_off(group, made);
    if (late != nullptr) {
      cut_off_[&group] = *late;
    } else if (record(group, made)) {
      ++added_[&group];
      if (group.jobs.size() > 1) group.ratios.push_back(made.ratio);
    }
    // All or none, so that one side never goes on in a used worker beside a fresh one.
    if (late != nullptr || needs_own_workers()) retire_workers();
  }

  // True if every job gained a launch.
  bool record(const JobGroup& group, const GroupAttempt& made) const {
    bool all = true;
    for (std::size_t side = 0; side < seats_.size(); ++side) {
      Job& job = *group.jobs[side];
      const Attempt& attempt = made.sides[side];
      job.cost = attempt.cost - attempt.outcome.spent.compiling;
      job.failure = attempt.outcome.failure;
      job.files.insert(attempt.outcome.files.begin(), attempt.outcome.files.end());
      if (job.build_gap.empty()) job.build_gap = attempt.outcome.build_gap;
      const bool added = absorb(job.result, attempt, options_.drop_throttled);
      if (added) job.result.launches.back().confirmation = schedule_.confirmation;
      observer_.changed(job.result, added ? attempt.samples : std::span<const Times>());
      all = all && added;
    }
    return all;
  }

  void report_shortfall(const JobGroup& group) {
    const auto last_try = cut_off_.find(&group);
    if (!schedule_.deadline || added_[&group] >= schedule_.launches ||
        (has_left(&group) && last_try == cut_off_.end()))
      return;
    for (Job* job : group.jobs) {
      Result& result = job->result;
      if (!result.launches.empty()) {
        add_warning(
            result,
            schedule_.confirmation
                ? "the --budget left too little time to measure it again in full before the verdict"
                : "the --budget left too little time for all launches");
      } else {
        result.status = Status::timeout;
        result.message = "no launch of it fit into the --budget";
        if (last_try != cut_off_.end()) {
          result.message += ": it was " + last_try->second.brief;
          result.output = last_try->second.output;
        }
      }
      observer_.changed(result, {});
    }
  }

  WorkerPools& pools_;
  const MeasureOptions& options_;
  const Observer& observer_;
  const Schedule& schedule_;
  std::mt19937 random_;
  std::vector<Seat> seats_;
  bool is_first_round_ = true;
  std::size_t left_ = 0;           // launches, as far as they are planned
  std::size_t left_in_round_ = 0;  // both count the present one
  std::map<const JobGroup*, std::size_t> added_;
  std::map<const JobGroup*, Attempt> cut_off_;  // by the deadline, and so put off
};

}  // namespace

void measure_in_rounds(WorkerPools& pools, const Observer& observer,
                       const std::vector<JobGroup*>& groups, const Schedule& schedule) {
  Scheduler(pools, observer, schedule).measure(groups);
}

}  // namespace kerf
