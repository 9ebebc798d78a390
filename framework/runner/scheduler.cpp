#include "runner/scheduler.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <random>
#include <utility>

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

bool is_ok(const Job* job) { return job->result.status == Status::ok; }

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
    for (const JobGroup* group : groups)
      due_[group] = schedule_.launches - std::min(schedule_.launches, launches_of(*group));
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
  struct Slot {
    WorkerPool& pool;
    std::unique_ptr<Worker> worker;
  };

  // Of the kind that this schedule makes, and on the side that has had the fewest.
  std::size_t launches_of(const JobGroup& group) const {
    std::size_t fewest = schedule_.launches;
    for (const Job* job : group.jobs)
      fewest = std::min<std::size_t>(
          fewest,
          std::ranges::count(job->result.launches, schedule_.confirmation, &Launch::confirmation));
    return fewest;
  }

  bool has_left(const JobGroup* group) const {
    const auto& jobs = group->jobs;
    return cut_off_.contains(group) || !is_ok(jobs[0]) ||
           (jobs.size() > 1 && std::none_of(jobs.begin() + 1, jobs.end(), is_ok));
  }

  void run_rounds(std::vector<JobGroup*> groups) {
    for (std::size_t round = 0; round < schedule_.launches; ++round) {
      std::erase_if(groups,
                    [&](const JobGroup* group) { return has_left(group) || due_[group] <= round; });
      std::size_t most_due = round;
      for (const JobGroup* group : groups) most_due = std::max(most_due, due_[group]);
      run_round(groups, most_due - round, schedule_.exact ? std::nullopt : schedule_.deadline);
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
      slots_.clear();
      for (const Job* job : (*first)->jobs) {
        slots_.push_back({pool_of(*job, pools_)});
        slots_.back().pool.expect(rounds_left * (options_.isolate ? last - first : 1));
      }
      if (schedule_.keeps_worker) slots_[0].worker = std::move(slots_[0].pool.idle_worker);
      for (; first != last; ++first) {
        left_in_round_ = groups.end() - first;
        if (!end || schedule_.now() + cost_of(**first) < *end) {
          observer_.starting((*first)->jobs.back()->result, left_);
          launch(**first);
          launched = true;
        }
        left_ -= has_left(*first) ? rounds_left : 1;
      }
      if (schedule_.keeps_worker) slots_[0].pool.idle_worker = std::move(slots_[0].worker);
      for (Slot& slot : slots_) slot.pool.retire_soon(slot.worker);
    }
    is_first_round_ = false;
    return launched;
  }

  // A worker that is there has still to end, which takes less than a start.
  Nanoseconds cost_of(const JobGroup& group) const {
    Nanoseconds cost{};
    for (std::size_t side = 0; side < slots_.size(); ++side)
      cost +=
          group.jobs[side]->cost + slots_[side].pool.start_cost() * (slots_[side].worker ? 1 : 2);
    return cost;
  }

  void retire_workers() {
    for (Slot& slot : slots_) slot.pool.retire(slot.worker);
  }

  GroupAttempt attempt(const JobGroup& group) {
    Nanoseconds timeout = schedule_.timeout.value_or(options_.timeout);
    std::optional<Nanoseconds> share;
    if (schedule_.deadline) {
      const Nanoseconds left = (*schedule_.deadline - schedule_.now()) / std::ssize(slots_);
      share = left / static_cast<std::int64_t>(left_);
      // One that hangs must leave time for those after it.
      const auto parts = static_cast<std::int64_t>(std::min<std::size_t>(left_in_round_, 3));
      if (!schedule_.exact) timeout = std::min(timeout, left / parts);
    }
    std::vector<StartSide> starts;
    for (const std::size_t side : taking_part_) {
      starts.emplace_back([&, side] {
        const Job& job = *group.jobs[side];
        return job.listing->start({job, slots_[side].pool, slots_[side].worker, timeout});
      });
    }
    const Result& result = group.jobs[taking_part_.back()]->result;
    GroupAttempt made =
        launch_in_turns(starts,
                        {options_, slice_for(result, options_, share),
                         is_sustained(result.definition), schedule_.ends_early, schedule_.now},
                        random_);
    for (std::size_t side = 0; side < slots_.size(); ++side) {
      if (is_ok(group.jobs[side])) continue;
      made.sides.emplace(made.sides.begin() + static_cast<std::ptrdiff_t>(side));
      made.ratios.emplace(made.ratios.begin() + static_cast<std::ptrdiff_t>(side));
    }
    return made;
  }

  // By the deadline, and with no sign of a hang: it has not taken far longer than its last launch.
  const Attempt* cut_off(const JobGroup& group, const GroupAttempt& made) const {
    for (std::size_t side = 0; side < slots_.size() && schedule_.deadline && !schedule_.exact;
         ++side) {
      const Attempt& attempt = made.sides[side];
      const Job& job = *group.jobs[side];
      if (attempt.outcome.status == Status::timeout && !slots_[side].pool.is_given_up() &&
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
    for (std::size_t side = 0; side < slots_.size(); ++side) {
      const LaunchOutcome& outcome = made.sides[side].outcome;
      WorkerPool& pool = slots_[side].pool;
      const bool broken = is_broken(outcome.status);
      if (outcome.status == Status::ok || (!broken && outcome.failure != Failure::no_device_memory))
        continue;
      if (schedule_.timeout && outcome.status != Status::crashed) continue;
      const bool was_crowded = pool.retire_idle_workers();
      // A want of memory can end as an error, but gives no wrong result.
      const bool may_want_memory = !broken || outcome.status == Status::failed;
      deserves |= !pool.is_given_up() && ((broken && shared) || (was_crowded && may_want_memory));
    }
    return deserves;
  }

  void launch(JobGroup& group) {
    taking_part_.clear();
    for (std::size_t side = 0; side < slots_.size(); ++side) {
      if (is_ok(group.jobs[side])) taking_part_.push_back(side);
    }
    const auto needs_own_workers = [&] {
      return options_.isolate || std::ranges::any_of(taking_part_, [&](std::size_t side) {
               return group.jobs[side]->alone || is_broken(group.jobs[side]->result.status);
             });
    };
    if (needs_own_workers()) retire_workers();
    const bool shared =
        std::ranges::any_of(slots_, [](const Slot& slot) { return slot.worker != nullptr; });
    GroupAttempt made = attempt(group);
    if (cut_off(group, made) == nullptr && deserves_retry(made, shared)) {
      retire_workers();
      const GroupAttempt first = std::exchange(made, attempt(group));
      for (std::size_t side = 0; side < slots_.size(); ++side) {
        group.jobs[side]->alone |= is_broken(first.sides[side].outcome.status);
        note_retry(made.sides[side], first.sides[side].outcome);
      }
    }
    const Attempt* late = cut_off(group, made);
    if (late != nullptr) {
      cut_off_[&group] = *late;
    } else if (record(group, made)) {
      ++added_[&group];
    }
    // All or none, so that one side never goes on in a used worker beside a fresh one.
    if (late != nullptr || needs_own_workers()) retire_workers();
  }

  // True if the first job gained a launch, and one that is compared with it did too.
  bool record(JobGroup& group, const GroupAttempt& made) const {
    group.ratios.resize(slots_.size());
    std::size_t gained = 0;
    for (const std::size_t side : taking_part_) {
      Job& job = *group.jobs[side];
      const Attempt& attempt = made.sides[side];
      job.cost = attempt.cost - attempt.outcome.spent.compiling;
      job.failure = attempt.outcome.failure;
      job.files.insert(attempt.outcome.files.begin(), attempt.outcome.files.end());
      if (job.build_gap.empty()) job.build_gap = attempt.outcome.build_gap;
      const bool added = absorb(job.result, attempt, options_.drop_throttled);
      if (added) job.result.launches.back().confirmation = schedule_.confirmation;
      observer_.changed(job.result, added ? attempt.samples : std::span<const Times>());
      if (!added || (side > 0 && gained == 0)) continue;
      ++gained;
      if (side > 0) group.ratios[side].push_back(made.ratios[side]);
    }
    return gained >= std::min<std::size_t>(slots_.size(), 2);
  }

  void report_shortfall(const JobGroup& group) {
    const auto last_try = cut_off_.find(&group);
    if (!schedule_.deadline || added_[&group] >= due_[&group] ||
        (has_left(&group) && last_try == cut_off_.end()))
      return;
    for (Job* job : group.jobs) {
      Result& result = job->result;
      if (!is_ok(job)) continue;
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
  std::vector<Slot> slots_;
  bool is_first_round_ = true;
  std::size_t left_ = 0;                  // launches, as far as they are planned
  std::size_t left_in_round_ = 0;         // both count the present one
  std::vector<std::size_t> taking_part_;  // the sides of the present launch
  std::map<const JobGroup*, std::size_t> due_;
  std::map<const JobGroup*, std::size_t> added_;
  std::map<const JobGroup*, Attempt> cut_off_;  // by the deadline, and so put off
};

}  // namespace

Schedule until_precise(Deadline deadline) {
  const auto is_wide = [most = deadline ? 30U : 10U](const JobGroup& group) {
    constexpr double widest = 0.02;
    constexpr double width_per_error = 2.5;  // a 95% interval, and a median's larger error
    const Result& result = group.jobs.back()->result;
    const std::size_t launches = result.launches.size();
    return launches < most && width_per_error * spread(result).value_or(0) >
                                  widest * std::sqrt(static_cast<double>(launches));
  };
  return {.exact = false,
          .deadline = deadline,
          .wants_more = is_wide,
          .time_for_more = [](Nanoseconds taken) { return std::max<Nanoseconds>(taken / 4, 2s); }};
}

void measure_in_rounds(WorkerPools& pools, const Observer& observer,
                       const std::vector<JobGroup*>& groups, const Schedule& schedule) {
  Scheduler(pools, observer, schedule).measure(groups);
}

}  // namespace kerf
