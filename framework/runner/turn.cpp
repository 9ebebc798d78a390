#include "runner/turn.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "core/metrics.hpp"
#include "core/spelling.hpp"
#include "runner/executable_turn.hpp"
#include "system/files.hpp"

namespace kerf {
namespace {

class WorkerTurn final : public Turn {
 public:
  WorkerTurn(Station& station, std::unique_ptr<Worker>& worker, const Job& job,
             Nanoseconds timeout);

  bool can_pause() const override { return true; }
  std::span<const Times> take(const Slice& slice) override;
  Attempt finish() override;

 private:
  void order(const Order& order);
  void stop(const WorkerFault& fault);

  Station& station_;
  std::unique_ptr<Worker>& worker_;
  Allowance allowance_;
  Attempt attempt_;
  bool stopped_ = false;
};

WorkerTurn::WorkerTurn(Station& station, std::unique_ptr<Worker>& worker, const Job& job,
                       Nanoseconds timeout)
    : station_(station), worker_(worker), allowance_{timeout} {
  LaunchSettings settings = station.options().launch;
  if (is_cold(job.result.definition))
    settings.cold_cache_bytes = job.target->device.memory.cache_bytes;
  try {
    settings.timer = station.timer();
    if (!worker_) worker_ = station.open_worker();
    worker_->take_output();  // what earlier cases printed is not this one's
    order(Prepare{job.listing->plugin, registered_name(job.result.definition), settings});
    require_same_build(*job.listing);  // now that the worker has loaded it
  } catch (const WorkerFault& fault) {
    stop(fault);
  }
}

std::span<const Times> WorkerTurn::take(const Slice& slice) {
  const std::size_t before = attempt_.samples.size();
  if (!stopped_) order(slice);
  return std::span(attempt_.samples).subspan(before);
}

Attempt WorkerTurn::finish() {
  if (!stopped_) order(Finish{});
  LaunchOutcome& outcome = attempt_.outcome;
  if (outcome.card_processes > 0) {
    const std::size_t others =
        outcome.card_processes - std::min(outcome.card_processes, station_.site().workers);
    outcome.metrics.push_back(own::gpu_other_processes.of(static_cast<double>(others)));
    if (others > 0) outcome.warnings.emplace_back("other processes are using this card");
  }
  if (outcome.spent == TimeSpent{}) outcome.spent.measuring = allowance_.used;  // it never told
  station_.spent += outcome.spent;
  attempt_.cost = allowance_.used;
  if (is_broken(outcome.status)) station_.retire(worker_);
  return std::move(attempt_);
}

void WorkerTurn::order(const Order& order) {
  try {
    worker_->post(order);
    Reply reply = worker_->await(allowance_);
    const bool finishing = std::holds_alternative<Finish>(order);
    auto* outcome = std::get_if<LaunchOutcome>(&reply);
    const auto* taken = std::get_if<Samples>(&reply);
    if (outcome != nullptr && (finishing || outcome->status != Status::ok)) {
      attempt_.outcome = std::move(*outcome);
      attempt_.output = worker_->take_output();
      stopped_ = true;
    } else if (taken != nullptr && !finishing) {
      attempt_.samples.insert(attempt_.samples.end(), taken->samples.begin(), taken->samples.end());
    } else {
      worker_->reject("an answer to another order");
    }
  } catch (const WorkerFault& fault) {
    stop(fault);
  }
}

void WorkerTurn::stop(const WorkerFault& fault) {
  attempt_.outcome = {.status = fault.status, .message = fault.what()};
  attempt_.output = fault.output;
  stopped_ = true;
}

}  // namespace

std::unique_ptr<Turn> begin_turn(Station& station, std::unique_ptr<Worker>& worker, const Job& job,
                                 Nanoseconds timeout) {
  if (job.listing->executable) return std::make_unique<ExecutableTurn>(station, job, timeout);
  return std::make_unique<WorkerTurn>(station, worker, job, timeout);
}

void require_same_build(const Listing& listing) {
  const std::string& path = listing.plugin.plugin;
  if (file_version(path) == listing.version) return;
  throw WorkerFault(Status::failed, path + " was rebuilt or removed during the run; run again", "",
                    false);
}

bool deserves_retry(const LaunchOutcome& outcome, bool shared, Station& station) {
  const bool broken = is_broken(outcome.status);
  if (!broken && !outcome.message.starts_with(short_of_memory)) return false;
  const bool was_crowded = station.clear_site();
  // A want of memory can end as an error, but gives no wrong result.
  const bool may_want_memory = !broken || outcome.status == Status::failed;
  return !station.is_given_up() && ((broken && shared) || (was_crowded && may_want_memory));
}

void note_retry(Attempt& second, const LaunchOutcome& first) {
  if (!is_broken(first.status)) return;
  second.outcome.warnings.push_back(
      fmt::format("it works alone, so another case spoilt its worker, or it fails only now and "
                  "then; in a shared worker it ended as {}: {}",
                  to_string(first.status), first.message));
}

bool absorb(Result& result, const Attempt& attempt, bool drop_throttled) {
  const LaunchOutcome& outcome = attempt.outcome;
  const bool first = result.launches.empty();
  for (const auto& [key, value] : outcome.context) {
    const std::string before = std::exchange(result.context[key], value);
    if (key == "source_hash" && !first && before != value)
      add_warning(result, "its kernel source differs from launch to launch");
  }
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
    add_warning(result, "samples with zero, reversed, wrapped or overlapping stamps are left out");
  }
  return true;
}

}  // namespace kerf
