#include "runner/rounds.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

namespace kerf {

using Steady = std::chrono::steady_clock;
using namespace std::chrono_literals;

Rounds::Rounds(Stations& stations, Observer observer, const Schedule& schedule)
    : stations_(stations), observer_(std::move(observer)), schedule_(schedule) {}

void Rounds::measure(const std::vector<Job*>& jobs) {
  const auto start = Steady::now();
  std::map<const Job*, std::size_t> had;
  for (const Job* job : jobs) had[job] = job->result.launches.size();
  play_rounds(jobs);

  // A case that needed more than its part of a budget gets what the others have left.
  std::vector<Job*> again;
  std::copy_if(jobs.begin(), jobs.end(), std::back_inserter(again), [&](const Job* job) {
    return cut_off_.contains(job) && job->result.launches.empty();
  });
  auto first_tries = std::exchange(cut_off_, {});
  play_rounds(again);
  for (const Job* job : again) {
    if (!job->result.launches.empty()) first_tries.erase(job);
  }
  cut_off_.merge(first_tries);
  for (Job* job : jobs) report_shortfall(*job, job->result.launches.size() - had[job]);

  if (!schedule_.exact && !schedule_.confirmation) {
    const auto now = Steady::now();
    const auto end = schedule_.deadline.value_or(now + time_for_more(now - start));
    again = jobs;
    do {
      std::erase_if(again, [&](const Job* job) {
        return has_left(job) || !wants_launch(job->result, schedule_.deadline.has_value());
      });
    } while (play_round(again, 1, end));
  }
  for (const Job* job : jobs) stations_.at(*job->target).retire_spares();
}

bool Rounds::has_left(const Job* job) const {
  return job->result.status != Status::ok || cut_off_.contains(job);
}

void Rounds::play_rounds(std::vector<Job*> jobs) {
  for (std::size_t round = 0; round < schedule_.launches; ++round) {
    std::erase_if(jobs, [this](const Job* job) { return has_left(job); });
    play_round(jobs, schedule_.launches - round,
               schedule_.exact ? std::nullopt : schedule_.deadline);
  }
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
      left_in_round_ = jobs.end() - first;
      if (!end || Steady::now() + cost < *end) {
        observer_.starting(job.result, left_);
        launch(job, station, worker);
        launched = true;
      }
      left_ -= has_left(&job) ? rounds_left : 1;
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
    // One that hangs must leave time for those after it.
    const auto parts = static_cast<std::int64_t>(std::min<std::size_t>(left_in_round_, 3));
    if (!schedule_.exact) timeout = std::min(timeout, left / parts);
  }
  const auto turn = begin_turn(station, worker, job, timeout);
  turn->take(options.fixed_sample_time ? options.slice
                                       : slice_for(job.result, options.slice, share));
  return turn->finish();
}

// By the deadline, and with no sign of a hang: it has not taken far longer than its last launch.
bool Rounds::is_cut_off(const Attempt& attempt, const Job& job, const Station& station) const {
  return attempt.outcome.status == Status::timeout && schedule_.deadline && !schedule_.exact &&
         !station.is_given_up() && attempt.cost < station.options().timeout &&
         (job.result.launches.empty() || attempt.cost < 5s + 10 * job.cost);
}

void Rounds::launch(Job& job, Station& station, std::unique_ptr<Worker>& worker) {
  const bool alone = job.alone || station.options().isolate;
  if (alone) station.retire(worker);
  const bool shared = worker != nullptr;
  Attempt made = attempt(job, station, worker);
  if (!is_cut_off(made, job, station) && deserves_retry(made.outcome, shared, station)) {
    const LaunchOutcome first = made.outcome;
    job.alone = job.alone || is_broken(first.status);
    station.retire(worker);
    made = attempt(job, station, worker);
    note_retry(made, first);
  }
  if (is_cut_off(made, job, station)) {
    cut_off_[&job] = std::move(made);
    return;
  }
  job.cost = made.cost - made.outcome.spent.compiling;
  const bool added = absorb(job.result, made, station.options().drop_throttled);
  if (added) job.result.launches.back().confirmation = schedule_.confirmation;
  observer_.changed(job.result, added ? made.samples : std::span<const Times>());
  if (alone || job.alone) station.retire(worker);
}

void Rounds::report_shortfall(Job& job, std::size_t added) const {
  Result& result = job.result;
  if (result.status != Status::ok || !schedule_.deadline || added >= schedule_.launches) return;
  if (!result.launches.empty()) {
    add_warning(
        result,
        schedule_.confirmation
            ? "the --budget left too little time to measure it again in full before the verdict"
            : "the --budget left too little time for all launches");
  } else {
    result.status = Status::timeout;
    result.message = "no launch of it fit into the --budget";
    if (const auto last = cut_off_.find(&job); last != cut_off_.end()) {
      const std::string& cause = last->second.outcome.message;
      result.message += ": it was " + cause.substr(0, cause.find(';'));
      result.output = last->second.output;
    }
  }
  observer_.changed(result, {});
}

}  // namespace kerf
