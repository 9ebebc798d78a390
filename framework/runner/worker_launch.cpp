// One launch in a worker, order by order.
#include <algorithm>
#include <utility>

#include "base/bound.hpp"
#include "base/compared_cases.hpp"
#include "base/metrics.hpp"
#include "base/system/files.hpp"
#include "runner/job.hpp"

namespace kerf {
namespace {

class WorkerLaunch final : public ActiveLaunch {
 public:
  WorkerLaunch(const LaunchStart& start, const ListCases& source)
      : pool_(start.pool),
        worker_(start.worker),
        listing_(*start.job.listing),
        allowance_{start.timeout} {
    const Job& job = start.job;
    LaunchSettings settings = pool_.options().launch;
    settings.tuning = job.tuning;
    if (settings.tuning.function.empty())
      settings.tuning.function = function_of(job.result.definition);
    settings.pass = start.pass;
    settings.draws_placement = start.draws_placement;
    // What a first launch looks into is the same for all of a problem's settings, and takes long.
    settings.is_first = job.result.launches.empty() && job.tuning.problem.empty();
    settings.sustained = is_sustained(job.result.definition);
    wants_peaks_ = settings.is_first && pool_.options().finds_peaks && !settings.once;
    if (is_cold(job.result.definition))
      settings.cold_cache_bytes = job.target->device.memory.cache_bytes;
    try {
      if (!job.tuning.only_compiles) settings.timer = pool_.timer();
      if (!worker_) worker_ = pool_.open_worker();
      if (start.pass == Pass::main && settings.timer.records_ratio > 0) worker_->is_traced = true;
      worker_->take_output();  // what earlier cases printed is not this one's
      worker_->post(Prepare{source, registered_name(job.result.definition), settings});
      preparing_since_ = std::chrono::steady_clock::now();
    } catch (const WorkerFault& fault) {
      stop(fault);
    }
    if (!job.tuning.only_compiles) await_preparation();
  }

  bool can_pause() const override { return true; }
  bool is_brief() const override { return is_brief_; }

  std::span<const Times> take(const Slice& slice) override {
    const std::size_t before = attempt_.samples.size();
    order(slice);
    return std::span(attempt_.samples).subspan(before);
  }

  Attempt finish() override {
    order(Finish{});
    LaunchOutcome& outcome = attempt_.outcome;
    const std::size_t others =
        outcome.card_processes - std::min(outcome.card_processes, pool_.physical_device().workers);
    if (outcome.card_processes > 0) {
      outcome.metrics.push_back(own::gpu_other_processes.of(static_cast<double>(others)));
      if (others > 0) outcome.warnings.emplace_back("other processes are using this card");
    }
    if (outcome.spent == TimeSpent{}) outcome.spent.measuring = allowance_.used;  // it never told
    pool_.spent += outcome.spent;
    attempt_.cost = allowance_.used;
    if (is_broken(outcome.status)) pool_.retire(worker_);
    if (wants_peaks_ && outcome.status == Status::ok && !outcome.has_only_host_times)
      add_peaks(outcome, others > 0);
    return std::move(attempt_);
  }

 private:
  void await_preparation() {
    if (!preparing_since_) return;
    allowance_.used += std::chrono::steady_clock::now() - *std::exchange(preparing_since_, {});
    await_reply(false);
    try {
      require_same_build(listing_);  // now that the worker has loaded it
    } catch (const WorkerFault& fault) {
      stop(fault);
    }
  }

  void order(const Order& order) {
    await_preparation();
    if (stopped_) return;
    worker_->post(order);
    await_reply(std::holds_alternative<Finish>(order));
  }

  void await_reply(bool finishing) {
    try {
      Reply reply = worker_->await(allowance_);
      auto* outcome = std::get_if<LaunchOutcome>(&reply);
      const auto* taken = std::get_if<Samples>(&reply);
      if (outcome != nullptr && (finishing || outcome->status != Status::ok)) {
        attempt_.outcome = std::move(*outcome);
        attempt_.output = worker_->take_output();
        stopped_ = true;
      } else if (taken != nullptr && !finishing) {
        is_brief_ = is_brief_ || taken->is_brief;
        attempt_.samples.insert(attempt_.samples.end(), taken->samples.begin(),
                                taken->samples.end());
      } else {
        worker_->reject("an answer to another order");
      }
    } catch (const WorkerFault& fault) {
      stop(fault);
    }
  }

  void add_peaks(LaunchOutcome& outcome, bool has_neighbour) {
    const bool knows_work =
        outcome.bytes || outcome.flops ||
        std::ranges::count(outcome.metrics, own::dram_bytes.name, &Metric::name) > 0;
    if (!knows_work || !is_device_time(outcome.clock)) return;
    std::ranges::move(metrics_of(pool_.peaks(worker_, has_neighbour)),
                      std::back_inserter(outcome.metrics));
  }

  void stop(const WorkerFault& fault) {
    attempt_.end_by(fault);
    stopped_ = true;
  }

  WorkerPool& pool_;
  std::unique_ptr<Worker>& worker_;
  const Listing& listing_;
  Allowance allowance_;
  std::optional<std::chrono::steady_clock::time_point> preparing_since_;
  Attempt attempt_;
  bool wants_peaks_ = false;
  bool is_brief_ = false;
  bool stopped_ = false;
};

}  // namespace

StartLaunch start_in_worker(const ListCases& source) {
  return
      [source](const LaunchStart& start) { return std::make_unique<WorkerLaunch>(start, source); };
}

void require_same_build(const Listing& listing) {
  const std::string& path = listing.path;
  if (file_version(path) == listing.version) return;
  throw WorkerFault(Status::failed, path + " was rebuilt or removed during the run; run again");
}

}  // namespace kerf
