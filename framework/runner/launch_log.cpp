#include "runner/launch_log.hpp"

#include <algorithm>

#include "base/bound.hpp"
#include "base/program_cases.hpp"

namespace kerf {
namespace {

void note_pass(Job& job, const Attempt& attempt) {
  job.cost = attempt.cost - attempt.outcome.spent.compiling;
  job.failure = attempt.outcome.failure;
  job.files.insert(attempt.outcome.files.begin(), attempt.outcome.files.end());
  if (job.build_gap.empty()) job.build_gap = attempt.outcome.build_gap;
}

}  // namespace

bool LaunchLog::keep_untraced_pass(JobGroup& group, const GroupAttempt& made) {
  if (std::ranges::none_of(made,
                           [](const Attempt& each) { return each.outcome.has_only_host_times; }))
    return false;
  for (std::size_t side = 0; side < made.size(); ++side) {
    Job& job = *group.jobs[side];
    if (job.result.status != Status::ok) continue;
    note_pass(job, made[side]);
    add_context(job.result, made[side].outcome);
    job.untraced = made[side];
    if (made[side].outcome.status == Status::ok) continue;
    absorb(job.result, made[side]);
    tell(job.result, {});
  }
  return true;
}

bool LaunchLog::add(JobGroup& group, GroupAttempt made) {
  GroupAttempt untraced;
  for (Job* job : group.jobs)
    untraced.push_back(std::exchange(job->untraced, std::nullopt).value_or(Attempt()));
  join_passes(made, untraced);
  group.ratios.resize(made.size());
  std::size_t gained = 0;
  for (std::size_t side = 0; side < made.size(); ++side) {
    Result& result = group.jobs[side]->result;
    if (result.status != Status::ok) continue;
    const Attempt& attempt = made[side];
    note_pass(*group.jobs[side], attempt);
    const bool added = absorb(result, attempt, drops_throttled_);
    if (added) result.launches.back().confirmation = schedule_.confirmation;
    // A night's old side is not stored, so a ratio to it would pair with nothing.
    if (added && made.size() > 1 && (group.are_peers || result.side != Side::only))
      result.launches.back().ratio = attempt.ratio;
    if (added && result.launches.size() == 1) {
      if (const std::string doubt = why_impossible(result); !doubt.empty())
        add_warning(result, doubt);
    }
    tell(result, added ? attempt.samples : std::vector<Times>());
    if (!added || (side > 0 && gained == 0 && !group.are_peers)) continue;
    ++gained;
    if (side > 0) group.ratios[side].push_back(attempt.ratio);
  }
  return gained >= (group.are_peers ? 1 : std::min<std::size_t>(made.size(), 2));
}

void LaunchLog::tell(const Result& result, const std::vector<Times>& samples) {
  const bool can_wait =
      whole_of(result.definition) ||
      (result.clock == Clock::records && result.launches.size() > 1 && !samples.empty());
  if (can_wait) untold_.emplace_back(result, samples);
  if (!can_wait || schedule_.now() > told_ + longest_wait) flush();
  if (!can_wait) observer_.changed(result, samples);
}

void LaunchLog::flush() {
  told_ = schedule_.now();
  if (untold_.empty()) return;
  observer_.together([&] {
    for (const auto& [result, samples] : std::exchange(untold_, {}))
      observer_.changed(result, samples);
  });
}

}  // namespace kerf
