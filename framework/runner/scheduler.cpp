#include "runner/scheduler.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <random>
#include <utility>

#include "base/program_cases.hpp"
#include "runner/compilers.hpp"
#include "runner/launch_log.hpp"
#include "runner/turns.hpp"

namespace kerf {
namespace {

using namespace std::chrono_literals;

bool can_share_workers(const JobGroup& one, const JobGroup& other) {
  return std::ranges::equal(one.jobs, other.jobs, [](const Job* left, const Job* right) {
    return left->target == right->target &&
           (left->listing == right->listing ||
            (left->listing->can_share_worker && right->listing->can_share_worker));
  });
}

bool is_ok(const Job* job) { return job->result.status == Status::ok; }

bool runs_program(const Job* job) { return is_from_program(job->result.definition); }

// Of a case that takes its launches from a program's runs; nothing for any other.
std::optional<Nanoseconds> cost_of_runs(const Job& job) {
  const auto& programs = job.listing->parts;
  if (!runs_program(&job) || !programs || !programs->has(job.result.definition)) return {};
  return programs->next_cost(job);
}

bool may_take_long(const Job* job) {
  if (!is_ok(job)) return false;
  if (const auto cost = cost_of_runs(*job)) return *cost > 0s;
  return job->cost == 0s || job->cost > LaunchLog::longest_wait;  // 0 before its first launch
}

class Scheduler {
 public:
  Scheduler(WorkerPools& pools, const Observer& observer, const Schedule& schedule)
      : pools_(pools),
        options_(pools.options()),
        observer_(observer),
        schedule_(schedule),
        random_(schedule.seed),
        log_(observer, schedule, options_.drop_throttled) {}

  void measure(const std::vector<JobGroup*>& groups) {
    const Instant start = schedule_.now();
    for (const JobGroup* group : groups) had_[group] = launches_of(*group);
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
    log_.flush();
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
    log_.flush();
    for (const JobGroup* group : groups) {
      for (const Job* job : group->jobs) pool_of(*job, pools_).retire_spares();
    }
  }

 private:
  // What the job at one position in its group runs in.
  struct Slot {
    WorkerPool& pool;
    WorkerPool::Keeper keeper;
    std::unique_ptr<Worker> worker;
  };

  bool has_records(const Job& job) const {
    return !schedule_.is_search && !options_.launch.once && !runs_program(&job) &&
           pool_of(job, pools_).has_records();
  }

  // The tuner judges no host time.
  bool has_two_passes(const Job& job) const {
    return job.tuning.problem.empty() && has_records(job);
  }

  bool keeps_workers(const JobGroup& group) const {
    return schedule_.launches_in_one_process && !options_.isolate &&
           std::ranges::all_of(group.jobs, [&](const Job* job) {
             const Clock clock = job->result.clock;  // `device` until a launch has told
             return has_records(*job) && (clock == Clock::records ||
                                          (clock == Clock::device && job->result.launches.empty()));
           });
  }

  bool needs_untraced_pass(const JobGroup& group) const {
    const auto& jobs = group.jobs;
    return std::ranges::any_of(jobs, [&](const Job* job) { return has_two_passes(*job); }) &&
           std::ranges::any_of(jobs, [&](const Job* job) {
             return is_ok(job) && !job->untraced &&
                    (job->result.launches.empty() || !keeps_workers(group));
           });
  }

  // Of the kind that this schedule makes, and on the side that has had the fewest.
  std::size_t launches_of(const JobGroup& group) const {
    std::size_t fewest = SIZE_MAX;
    for (const Job* job : group.jobs)
      fewest = std::min<std::size_t>(
          fewest,
          std::ranges::count(job->result.launches, schedule_.confirmation, &Launch::confirmation));
    return fewest;
  }

  // It may grow once a launch has shown a group's clock.
  std::size_t due(const JobGroup* group) const {
    // A program has new processes each time, but its records vary as little.
    const Job* last = group->jobs.back();
    // Its pairs may take too long for the extra time to bring them to the number that a verdict
    // needs.
    const auto is_open_in_pairs = [&] {
      return group->jobs.size() > 1 && !group->sides().ratios.empty() && schedule_.wants_more &&
             schedule_.wants_more(*group);
    };
    const bool needs_fewer = runs_program(last)
                                 ? last->result.clock == Clock::records && !is_open_in_pairs()
                                 : keeps_workers(*group);
    const std::size_t launches =
        needs_fewer ? schedule_.launches_in_one_process.value_or(schedule_.launches)
                    : schedule_.launches;
    return launches - std::min(launches, had_.at(group));
  }

  bool has_left(const JobGroup* group) const {
    const auto& jobs = group->jobs;
    if (cut_off_.contains(group)) return true;
    if (group->are_peers) return std::ranges::none_of(jobs, is_ok);
    return !is_ok(jobs[0]) ||
           (jobs.size() > 1 && std::none_of(jobs.begin() + 1, jobs.end(), is_ok));
  }

  void run_rounds(std::vector<JobGroup*> groups) {
    for (std::size_t round = 0; !groups.empty(); ++round) {
      std::erase_if(groups,
                    [&](const JobGroup* group) { return has_left(group) || due(group) <= round; });
      std::size_t most_due = round;
      for (const JobGroup* group : groups) most_due = std::max(most_due, due(group));
      run_round(groups, most_due - round, schedule_.exact ? std::nullopt : schedule_.deadline);
    }
  }

  // Starts no launch that would end after `end`. False if that left none.
  bool run_round(std::span<JobGroup*> groups, std::size_t rounds_left, Deadline end) {
    bool launched = false;
    left_ = groups.size() * rounds_left;
    untraced_left_ =
        schedule_.only_begins ? 0 : std::ranges::count_if(groups, [&](const JobGroup* group) {
          return needs_untraced_pass(*group);
        });
    for (auto first = groups.begin(); first != groups.end();) {
      auto last = std::find_if(first, groups.end(), [&](const JobGroup* group) {
        return !can_share_workers(**first, *group);
      });
      const bool keeps = keeps_workers(**first);
      last = std::stable_partition(
          first, last, [&](const JobGroup* group) { return keeps_workers(*group) == keeps; });
      // A new order each round, so that no case always runs in the wake of the same other.
      if (rounds_ > 0) std::shuffle(first, last, random_);
      const std::span batch(first, last);
      take_workers(batch, keeps || schedule_.is_search, rounds_left);
      launched |= run_batch(batch, groups.end() - last, rounds_left, end);
      for (Slot& slot : slots_) {
        if (schedule_.is_search || (keeps && slot.pool.has_room_for_idle_worker()))
          slot.pool.keep(slot.keeper, slot.worker);
        slot.pool.retire_soon(slot.worker);
      }
      first = last;
    }
    ++rounds_;
    return launched;
  }

  // The groups that share a round's workers. All untraced passes come before the first main one,
  // which leaves its mark on those workers.
  bool run_batch(std::span<JobGroup*> batch, std::size_t groups_after, std::size_t rounds_left,
                 Deadline end) {
    bool launched = false;
    std::vector<bool> done(batch.size());
    Nanoseconds owed{};  // to the main passes of the untraced ones
    for (const Pass pass : {Pass::untraced, Pass::main}) {
      for (std::size_t at = 0; at < batch.size(); ++at) {
        JobGroup& group = *batch[at];
        if (done[at] || (pass == Pass::untraced && !needs_untraced_pass(group))) continue;
        left_in_round_ = batch.size() - at + groups_after;
        done[at] = end && !ends_by(group, *end - (pass == Pass::untraced ? owed : 0s));
        if (!done[at]) {
          if (std::ranges::any_of(group.jobs, may_take_long)) log_.flush();
          if (!end) compile_the_rest(batch.subspan(at));
          observer_.starting(group.jobs.back()->result, left_ + untraced_left_);
          if (pass == Pass::untraced) untraced_left_ -= std::min<std::size_t>(untraced_left_, 1);
          group.has_kept_workers |= keeps_workers(group);
          done[at] = launch(group, pass) || has_left(&group) || schedule_.only_begins;
          if (!done[at]) owed += group.jobs.back()->cost * std::ssize(group.jobs);
          launched = true;
        }
        if (done[at]) left_ -= has_left(&group) ? rounds_left : 1;
      }
    }
    return launched;
  }

  // One kernel that misses the cache may be tonight's change. After a second, more will.
  void compile_the_rest(std::span<JobGroup*> groups) {
    if (slow_builds_ < 2 || options_.launch.once || schedule_.runs_beside_others ||
        std::exchange(has_compiled_ahead_, true))
      return;
    std::vector<const Job*> jobs;
    for (const JobGroup* group : groups) {
      const Job* last = group->jobs.back();
      if (last->result.launches.empty() && !runs_program(last)) jobs.push_back(last);
    }
    compile_ahead(slots_.back().pool, jobs);
  }

  void take_workers(std::span<JobGroup*> batch, bool keeps, std::size_t rounds_left) {
    slots_.clear();
    for (const Job* job : batch.front()->jobs) {
      WorkerPool& pool = pool_of(*job, pools_);
      pool.expect(keeps ? 1 : rounds_left * (options_.isolate ? batch.size() : 1));
      const Listing* owner = owner_of(*job->listing);
      std::size_t place = std::ranges::count_if(slots_, [&](const Slot& each) {
        return &each.pool == &pool && each.keeper.first == owner;
      });
      if (schedule_.sides_swap_workers) place = (place + rounds_) % batch.front()->jobs.size();
      const WorkerPool::Keeper keeper{owner, place};
      slots_.push_back({pool, keeper, keeps ? pool.take_kept(keeper) : nullptr});
    }
  }

  // A worker that is there has still to end, which takes less than a start. A run of a program that
  // has been made counts, however late it is.
  bool ends_by(const JobGroup& group, Instant end) const {
    Nanoseconds cost{};
    for (std::size_t side = 0; side < slots_.size(); ++side) {
      const Job& job = *group.jobs[side];
      cost += cost_of_runs(job).value_or(job.cost + slots_[side].pool.start_cost() *
                                                        (slots_[side].worker ? 1 : 2));
    }
    return (cost == 0s && runs_program(group.jobs.back())) || schedule_.now() + cost < end;
  }

  void retire_workers() {
    for (Slot& slot : slots_) slot.pool.retire(slot.worker);
  }

  GroupAttempt attempt(const JobGroup& group, Pass pass) {
    Nanoseconds timeout = schedule_.timeout.value_or(options_.timeout);
    std::optional<Nanoseconds> share;
    if (schedule_.deadline) {
      const Nanoseconds left = (*schedule_.deadline - schedule_.now()) / std::ssize(slots_);
      share = left / static_cast<std::int64_t>(left_);
      // One that hangs must leave time for those after it.
      const auto parts = static_cast<std::int64_t>(std::min<std::size_t>(left_in_round_, 3));
      if (!schedule_.exact)
        timeout = std::min(timeout, runs_program(group.jobs.back()) ? 2 * left + 5s : left / parts);
    }
    std::vector<StartSide> starts;
    for (const std::size_t side : taking_part_) {
      starts.emplace_back([&, side](Pass own) {
        const Job& job = *group.jobs[side];
        return job.listing->start({job, slots_[side].pool, slots_[side].worker, timeout, own,
                                   !schedule_.is_search, taking_part_.size() > 1});
      });
    }
    const Result& result = group.jobs[taking_part_.back()]->result;
    GroupAttempt made =
        launch_in_turns(starts, pass,
                        {options_, slice_for(result, options_, share),
                         is_sustained(result.definition), schedule_.ends_early, schedule_.now},
                        random_);
    for (std::size_t side = 0; side < slots_.size(); ++side) {
      if (!is_ok(group.jobs[side])) made.emplace(made.begin() + static_cast<std::ptrdiff_t>(side));
    }
    return made;
  }

  // By the deadline, and with no sign of a hang: it has not taken far longer than its last launch.
  const Attempt* cut_off(const JobGroup& group, const GroupAttempt& made) const {
    for (std::size_t side = 0; side < slots_.size() && schedule_.deadline && !schedule_.exact;
         ++side) {
      const Attempt& attempt = made[side];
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
  bool deserves_retry(const JobGroup& group, const GroupAttempt& made, bool shared) {
    bool deserves = false;
    for (std::size_t side = 0; side < slots_.size(); ++side) {
      const LaunchOutcome& outcome = made[side].outcome;
      WorkerPool& pool = slots_[side].pool;
      const bool broken = is_broken(outcome.status);
      if (outcome.status == Status::ok || (!broken && outcome.failure != Failure::no_device_memory))
        continue;
      if ((schedule_.timeout && outcome.status != Status::crashed) ||
          runs_program(group.jobs[side]))
        continue;
      const bool was_crowded = pool.retire_idle_workers();
      // A want of memory can end as an error, but gives no wrong result.
      const bool may_want_memory = !broken || outcome.status == Status::failed;
      deserves |= !pool.is_given_up() && ((broken && shared) || (was_crowded && may_want_memory));
    }
    return deserves;
  }

  // False if the main pass has yet to follow.
  bool launch(JobGroup& group, Pass pass) {
    taking_part_.clear();
    for (std::size_t side = 0; side < slots_.size(); ++side) {
      if (is_ok(group.jobs[side])) taking_part_.push_back(side);
    }
    const auto needs_own_workers = [&] {
      return options_.isolate || std::ranges::any_of(taking_part_, [&](std::size_t side) {
               return group.jobs[side]->alone || is_broken(group.jobs[side]->result.status);
             });
    };
    const auto is_traced = [](const Slot& slot) { return slot.worker && slot.worker->is_traced; };
    if (needs_own_workers() || (pass == Pass::untraced && std::ranges::any_of(slots_, is_traced)))
      retire_workers();
    const bool shared =
        std::ranges::any_of(slots_, [](const Slot& slot) { return slot.worker != nullptr; });
    GroupAttempt made = attempt(group, pass);
    if (cut_off(group, made) == nullptr && deserves_retry(group, made, shared)) {
      retire_workers();
      const GroupAttempt first = std::exchange(made, attempt(group, pass));
      for (std::size_t side = 0; side < slots_.size(); ++side) {
        group.jobs[side]->alone |= is_broken(first[side].outcome.status);
        note_retry(made[side], first[side].outcome);
      }
    }
    if (made.back().outcome.spent.compiling > 50ms) ++slow_builds_;
    const Attempt* late = cut_off(group, made);
    const bool goes_on = late == nullptr && log_.keep_untraced_pass(group, made);
    if (late != nullptr) {
      cut_off_[&group] = *late;
    } else if (!goes_on) {
      // Of the last side alone, which is the one that has a history.
      if (LaunchOutcome& last = made.back().outcome;
          last.status == Status::ok && is_ok(group.jobs.back()))
        std::ranges::move(slots_.back().pool.control(slots_.back().worker),
                          std::back_inserter(last.metrics));
      if (log_.add(group, std::move(made))) ++added_[&group];
    }
    // All or none, so that one side never goes on in a used worker beside a fresh one.
    if (late != nullptr || needs_own_workers()) retire_workers();
    return !goes_on;
  }

  void report_shortfall(const JobGroup& group) {
    const auto last_try = cut_off_.find(&group);
    if (!schedule_.deadline || schedule_.only_begins || added_[&group] >= due(&group) ||
        (has_left(&group) && last_try == cut_off_.end()))
      return;
    for (Job* job : group.jobs) {
      Result& result = job->result;
      if (!is_ok(job) ||
          (group.last_goes_on_alone && job == group.jobs.back() && result.launches.empty()))
        continue;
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
  LaunchLog log_;
  std::size_t rounds_ = 0;  // so far
  bool has_compiled_ahead_ = false;
  std::size_t slow_builds_ = 0;                 // launches that have missed the program cache
  std::size_t untraced_left_ = 0;               // passes, in this round
  std::size_t left_ = 0;                        // launches, as far as they are planned
  std::size_t left_in_round_ = 0;               // both count the present one
  std::vector<std::size_t> taking_part_;        // the sides of the present launch
  std::map<const JobGroup*, std::size_t> had_;  // launches, before this schedule
  std::map<const JobGroup*, std::size_t> added_;
  std::map<const JobGroup*, Attempt> cut_off_;  // by the deadline, and so put off
};

}  // namespace

Schedule until_precise(Deadline deadline) {
  const auto is_wide = [most = std::size_t{deadline ? 30U : 10U}](const Job* job) {
    const Result& result = job->result;
    if (!is_ok(job)) return false;
    const std::size_t launches = result.launches.size();
    constexpr double width_per_error = 2.5;  // a 95% interval, and a median's larger error
    const double width =
        width_per_error * spread(result).value_or(0) / std::sqrt(static_cast<double>(launches));
    constexpr double widest = 0.02;
    if (result.clock != Clock::records || is_from_program(result.definition))
      return launches < most && width > widest;
    // These launches are cheap. A placement moves a kernel by some tenths of a microsecond, and so
    // many seldom all read alike by chance.
    constexpr double short_ns = 50e3;
    constexpr std::size_t fewest_placements = 8;
    const double time_ns = medians_of(result).device_ns.value_or(short_ns);
    return (time_ns < short_ns && launches < fewest_placements) ||
           (launches < 2 * most && width > std::clamp(200 / time_ns, 0.003, widest));
  };
  return {
      .exact = false,
      .deadline = deadline,
      .launches_in_one_process = 3,
      .wants_more = [=](const JobGroup& group) { return std::ranges::any_of(group.jobs, is_wide); },
      .time_for_more = [](Nanoseconds taken) { return std::max<Nanoseconds>(taken / 4, 2s); }};
}

void measure_in_rounds(WorkerPools& pools, const Observer& observer,
                       const std::vector<JobGroup*>& groups, const Schedule& schedule) {
  Scheduler(pools, observer, schedule).measure(groups);
}

}  // namespace kerf
