#include "runner/rounds.hpp"

#include <algorithm>
#include <utility>

namespace kerf {
namespace {

using Steady = std::chrono::steady_clock;

bool is_over(const Job* job) { return job->result.status != Status::ok; }

}  // namespace

Rounds::Rounds(Stations& stations, Observer observer, const Schedule& schedule)
    : stations_(stations), observer_(std::move(observer)), schedule_(schedule) {}

void Rounds::measure(std::vector<Job*> jobs) {
  const std::vector<Job*> all = jobs;
  const auto start = Steady::now();
  for (std::size_t round = 0; round < schedule_.launches; ++round) {
    std::erase_if(jobs, is_over);
    play_round(jobs, schedule_.launches - round,
               schedule_.exact ? std::nullopt : schedule_.deadline);
  }
  if (!schedule_.exact && !schedule_.confirmation) {
    for (Job* job : jobs) report_shortfall(*job);
    const auto now = Steady::now();
    const auto end = schedule_.deadline.value_or(now + time_for_more(now - start));
    do {
      std::erase_if(jobs, [&](const Job* job) {
        return !wants_launch(job->result, schedule_.deadline.has_value());
      });
    } while (play_round(jobs, 1, end));
  }
  for (const Job* job : all) stations_.at(*job->target).retire_spares();
}

bool Rounds::play_round(std::span<Job*> jobs, std::size_t rounds_left, Deadline end) {
  bool launched = false;
  left_ = jobs.size() * rounds_left;
  for (auto first = jobs.begin(); first != jobs.end();) {
    const auto last = std::find_if(
        first, jobs.end(), [&](const Job* job) { return !can_share_worker(**first, *job); });
    // A new order each round, so that no case always runs in the wake of the same other.
    if (!is_first_round_) std::shuffle(first, last, shuffler_);
    Station& station = stations_.at(*(*first)->target);
    station.expect(rounds_left * (station.options().isolate ? last - first : 1));
    std::unique_ptr<Worker> worker;
    for (; first != last; ++first) {
      Job& job = **first;
      // A worker that is there has still to end, which takes less than a start.
      const Nanoseconds cost = job.cost + station.start_cost() * (worker ? 1 : 2);
      if (!end || Steady::now() + cost < *end) {
        observer_.starting(job.result, left_);
        launch(job, station, worker);
        launched = true;
      }
      left_ -= is_over(&job) ? rounds_left : 1;
    }
    station.retire(worker);
  }
  is_first_round_ = false;
  return launched;
}

Attempt Rounds::attempt(const Job& job, Station& station, std::unique_ptr<Worker>& worker) const {
  const MeasureOptions& options = station.options();
  Nanoseconds timeout = options.timeout;
  std::optional<Nanoseconds> share;
  if (schedule_.deadline) {
    const Nanoseconds left = *schedule_.deadline - Steady::now();
    share = left / static_cast<std::int64_t>(left_);
    if (!schedule_.exact) timeout = std::min(timeout, left);
  }
  Turn turn(station, worker, job, timeout);
  turn.take(options.fixed_sample_time ? options.slice
                                      : slice_for(job.result, options.slice, share));
  return turn.finish();
}

// By the deadline, which is no fault of the case's.
bool Rounds::is_cut_off(const Attempt& attempt, const Station& station) const {
  return attempt.outcome.status == Status::timeout && schedule_.deadline && !schedule_.exact &&
         !station.is_given_up() && attempt.cost < station.options().timeout;
}

void Rounds::launch(Job& job, Station& station, std::unique_ptr<Worker>& worker) {
  const bool alone = job.alone || station.options().isolate;
  if (alone) station.retire(worker);
  const bool shared = worker != nullptr;
  Attempt made = attempt(job, station, worker);
  if (!is_cut_off(made, station) && deserves_retry(made.outcome, shared, station)) {
    const LaunchOutcome first = made.outcome;
    job.alone = job.alone || is_broken(first.status);
    station.retire(worker);
    made = attempt(job, station, worker);
    note_retry(made, first);
    // The first try stands if the second could not clear the case.
    if (is_cut_off(made, station)) made.outcome = first, made.cost = station.options().timeout;
  }
  job.cost = made.cost - made.outcome.spent.compiling;
  if (is_cut_off(made, station)) return;
  const bool added = absorb(job.result, made, station.options().drop_throttled);
  if (added) job.result.launches.back().confirmation = schedule_.confirmation;
  observer_.changed(job.result, added ? made.samples : std::span<const Times>());
  if (alone || job.alone) station.retire(worker);
}

void Rounds::report_shortfall(Job& job) const {
  Result& result = job.result;
  if (is_over(&job) || !schedule_.deadline || result.launches.size() >= schedule_.launches) return;
  if (result.launches.empty()) {
    result.status = Status::skipped;
    result.message = "the --budget ran out before it was measured";
  } else {
    add_warning(result, "the --budget left too little time for all launches");
  }
  observer_.changed(result, {});
}

}  // namespace kerf
