#include "runner/tuning/evaluator.hpp"

#include <algorithm>
#include <future>

#include "base/error.hpp"

namespace kerf::tuning {

Evaluator::Evaluator(const Caller& caller, WorkerPools& pools, const Problem& problem,
                     const Job& model, std::size_t compile_jobs)
    : pools_(pools), pool_(pool_of(model, pools)), problem_(problem), model_(model) {
  // Each holds a context, and a plugin's setup makes its buffers too.
  constexpr std::uint64_t memory_for_each = std::uint64_t{2} << 30;
  const std::size_t count =
      std::min<std::size_t>(compile_jobs, model.target->device.memory.bytes / memory_for_each);
  while (count > 1 && compilers_.size() < count)
    compilers_.emplace_back(pools.options(), worker_processes(caller));
}

Job Evaluator::job_for(const Setting& setting) const {
  Job job = model_;
  Case& definition = job.result.definition = problem_.case_of(setting);
  if (is_cold(model_.result.definition)) definition = in_cold_mode(definition);
  if (is_sustained(model_.result.definition)) definition = in_sustained_mode(definition);
  return job;
}

// A setting that takes many times as long as any before it cannot win, whether it hangs or not.
Schedule Evaluator::one_launch() const {
  Nanoseconds timeout = pools_.options().timeout;
  if (longest_) timeout = std::min<Nanoseconds>(timeout, std::chrono::seconds(5) + 4 * *longest_);
  return {.launches = 1, .timeout = timeout, .keeps_worker = true};
}

void Evaluator::compile(std::span<const Setting> settings) {
  if (settings.size() < 2) return;
  const Schedule schedule = one_launch();
  std::vector<std::future<Result>> results;
  auto compiler = compilers_.begin();
  for (const Setting& setting : settings) {
    auto work = [&schedule, &pools = *compiler++, job = job_for(setting)]() mutable {
      job.tuning.only_compiles = true;
      JobGroup group{{&job}};
      measure_in_rounds(pools, {}, {&group}, schedule);
      return job.result;
    };
    results.push_back(std::async(std::launch::async, std::move(work)));
  }
  std::map<Setting, Result> failed;
  for (const Setting& setting : settings) {
    // A plugin's setup does more than compile, and may fail only for want of memory.
    Result result = results[&setting - settings.data()].get();
    if (result.status == Status::failed && !model_.listing->has_user_code)
      failed.emplace(setting, std::move(result));
  }
  const auto is_refused = [&](WorkerPools& each) { return each.at(*model_.target).is_given_up(); };
  if (std::ranges::any_of(compilers_, is_refused)) {
    compilers_.clear();  // the card admits fewer processes
  } else {
    uncompilable_.merge(failed);
  }
}

Evaluation Evaluator::evaluate(const Setting& setting) {
  constexpr double too_slow = 1.5;
  latest_ = job_for(setting);
  Result& result = latest_.result;
  Evaluation evaluation{result.definition.name, problem_.params_of(setting)};
  const auto start = std::chrono::steady_clock::now();
  if (auto known = uncompilable_.extract(setting)) {
    result = std::move(known.mapped());
  } else {
    Schedule schedule = one_launch();
    schedule.ends_early = [&](const Times& times) {
      return evaluation.dropped = best_ns_ && time_on(best_clock_, times) > too_slow * *best_ns_;
    };
    JobGroup group{{&latest_}};
    measure_in_rounds(pools_, {}, {&group}, schedule);
  }
  require_same_build(*model_.listing);
  if (pool_.is_given_up()) throw Error("{}: {}", subject(result), result.message);

  evaluation.status = result.status;
  if (result.status != Status::ok) {
    evaluation.message = result.message;
    return evaluation;
  }
  evaluation.time_ns = time_on(result.clock, medians_of(result));
  longest_ = std::max<Nanoseconds>(longest_.value_or(Nanoseconds()),
                                   std::chrono::steady_clock::now() - start);
  if (!best_ns_ || evaluation.time_ns < best_ns_) {
    best_ns_ = evaluation.time_ns;
    best_clock_ = result.clock;
    best_cost_ = latest_.cost;
  }
  return evaluation;
}

void Evaluator::end_workers() {
  compilers_.clear();
  pool_.retire(pool_.resting);
}

}  // namespace kerf::tuning
