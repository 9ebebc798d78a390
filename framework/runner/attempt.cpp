#include "runner/attempt.hpp"

#include <utility>

#include "base/spelling.hpp"
#include "worker/device/backends.hpp"

namespace kerf {

void Attempt::end_by(const WorkerFault& fault) {
  outcome = {.status = fault.status, .message = fault.what(), .failure = fault.failure};
  brief = fault.brief;
  output = fault.output;
}

void note_retry(Attempt& second, const LaunchOutcome& first) {
  if (!is_broken(first.status)) return;
  // A race gives a wrong result only now and then, so a right one clears nothing.
  if (first.status == Status::wrong && second.outcome.status != Status::wrong) {
    const bool works_alone = second.outcome.status == Status::ok;
    second.outcome = first;
    if (works_alone) {
      second.outcome.message +=
          "\nit was right on a second try, so it is wrong only now and then, or another case "
          "spoilt its worker; --isolate rules out the latter";
    }
    return;
  }
  second.outcome.warnings.push_back(
      fmt::format("it works alone, so another case spoilt its worker, or it fails only now and "
                  "then; in a shared worker it ended as {}: {}",
                  to_string(first.status), first.message));
}

void add_context(Result& result, const LaunchOutcome& outcome) {
  for (const auto& [key, value] : outcome.context) {
    const std::string before = std::exchange(result.context[key], value);
    if (key == "source_hash" && !result.launches.empty() && before != value)
      add_warning(result, "its kernel source differs from launch to launch");
  }
}

bool absorb(Result& result, const Attempt& attempt, bool drop_throttled) {
  const LaunchOutcome& outcome = attempt.outcome;
  const bool first = result.launches.empty();
  add_context(result, outcome);
  if (outcome.status == Status::skipped && !first) {
    add_warning(result, "a launch was skipped: " + outcome.message);
    return false;
  }
  if (outcome.status != Status::ok) {
    result.status = outcome.status;
    result.message =
        first ? outcome.message
              : fmt::format("in launch {}: {}", result.launches.size() + 1, outcome.message);
    if (is_broken(outcome.status)) result.output = attempt.output;
    return false;
  }
  // Its wall times would hold the records' cost.
  const bool has_lost_records = result.clock == Clock::records && outcome.clock == Clock::wall;
  if (!first &&
      (has_lost_records || (is_device_time(result.clock) && is_device_time(outcome.clock) &&
                            result.clock != outcome.clock))) {
    add_warning(result,
                fmt::format("a launch is left out, as {} worked in some workers and not in others",
                            listed_names(&BackendNames::records, " or ")));
    return false;
  }
  // Once one launch has had to fall back on the wall clock, all are read by it.
  if (first || outcome.clock == Clock::wall) result.clock = outcome.clock;
  result.verified = outcome.verified;
  result.bytes = outcome.bytes;
  result.flops = outcome.flops;
  for (const std::string& warning : outcome.warnings) add_warning(result, warning);
  const Launch& launch =
      result.launches.emplace_back(summarise(attempt.samples, outcome.metrics, drop_throttled));
  if (drop_throttled) result.context["throttled_samples"] = "dropped";
  if (drop_throttled && launch.throttled > 0 &&
      launch.samples - launch.throttled < fewest_unthrottled) {
    add_warning(result, "nearly all samples of a launch were throttled, so they are kept");
  }
  if (launch.rejected > 0 && result.clock != Clock::wall) {
    add_warning(result,
                result.clock == Clock::records
                    ? "samples with dropped or untrue records are left out"
                    : "samples with zero, reversed, wrapped or overlapping stamps are left out");
  }
  return true;
}

}  // namespace kerf
