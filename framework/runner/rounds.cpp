#include "runner/rounds.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "core/spelling.hpp"

namespace kerf {
namespace {

Attempt attempt_launch(Station& station, std::unique_ptr<Worker>& worker, const Job& job) {
  Turn turn(station, worker, job);
  turn.take(station.options().slice);
  return turn.finish();
}

}  // namespace

Rounds::Rounds(const MeasureOptions& options, Observer observer)
    : options_(options), observer_(std::move(observer)) {}

void Rounds::measure(std::vector<Job*> jobs, std::size_t launches, bool confirmation) {
  const auto is_over = [](const Job* job) { return job->result.status != Status::ok; };
  for (std::size_t round = 0; round < launches; ++round) {
    std::erase_if(jobs, is_over);
    std::size_t left = jobs.size() * (launches - round);
    for (auto first = jobs.begin(); first != jobs.end();) {
      const auto last = std::find_if(first, jobs.end(), [&](const Job* job) {
        return job->target != (*first)->target || job->listing != (*first)->listing;
      });
      // A new order each round, so that no case always runs in the wake of the same other.
      if (round > 0) std::shuffle(first, last, shuffler_);
      const Target* target = (*first)->target;
      Station& station = stations_.try_emplace(target, *target, options_).first->second;
      std::unique_ptr<Worker> worker;
      for (; first != last; ++first) {
        observer_.starting((*first)->result, left);
        launch(**first, station, worker, confirmation);
        left -= is_over(*first) ? launches - round : 1;
      }
      station.retire(worker);
    }
  }
}

void Rounds::launch(Job& job, Station& station, std::unique_ptr<Worker>& worker,
                    bool confirmation) {
  const bool alone = job.alone || options_.isolate;
  if (alone) station.retire(worker);
  const bool shared = worker != nullptr;
  Attempt attempt = attempt_launch(station, worker, job);

  // An earlier case may have spoilt the worker, so this one gets a fresh one before it is blamed.
  if (shared && is_broken(attempt.outcome.status) && !station.is_given_up()) {
    const LaunchOutcome earlier = attempt.outcome;
    job.alone = true;
    attempt = attempt_launch(station, worker, job);
    attempt.outcome.warnings.push_back(
        fmt::format("it works alone, so another case spoilt its worker, or it fails only now and "
                    "then; in a shared worker it ended as {}: {}",
                    to_string(earlier.status), earlier.message));
  }
  const bool added = absorb(job.result, attempt);
  if (added) job.result.launches.back().confirmation = confirmation;
  observer_.changed(job.result, added ? attempt.samples : std::span<const Times>());
  if (alone || job.alone) station.retire(worker);
}

}  // namespace kerf
