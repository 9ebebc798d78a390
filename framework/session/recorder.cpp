#include "session/recorder.hpp"

#include <map>
#include <random>
#include <utility>

#include "base/git/checkout.hpp"
#include "base/shards.hpp"
#include "base/spelling.hpp"
#include "base/system/machine.hpp"
#include "base/text.hpp"
#include "report/table.hpp"
#include "results/store/reader.hpp"
#include "results/store/writer.hpp"
#include "runner/machine_lock.hpp"

namespace kerf::session {
namespace {

// Unless a worker has reported its machine, the run is on this one.
void add_provenance(Run& run) {
  run.started_at = utc_text(std::chrono::system_clock::now());
  if (run.key.empty()) {
    std::random_device entropy;
    run.key = fmt::format("{}{:08x}{:08x}{:08x}{:08x}", own_key_prefix, entropy(), entropy(),
                          entropy(), entropy());
  }
  run.context["kerf_version"] = kerf_version();
  if (run.kind != RunKind::imported) run.context[method_key] = present_method;
  if (!run.context.contains(host_key)) run.context.merge(machine_context());
}

std::string brief_cause(const Result& result) {
  return fmt::format("{}: {}", to_string(result.status), first_line(result.message));
}

}  // namespace

Recorder::Recorder(const Caller& caller, Database* database, Run& run, bool concurrent)
    : caller_(caller), database_(database), run_(run) {
  if (!concurrent) lock_ = lock_machine(caller);
  add_provenance(run);
  add_commit(run, caller,
             [&] { return database != nullptr ? read_runs(*database) : std::vector<Run>(); });
  if (database != nullptr) run.id = begin_run(*database, run);
}

Observer Recorder::observer() {
  Observer observer = caller_.observer;
  observer.starting = [this](const Result& next, std::size_t left) {
    caller_.cancellation.check();
    caller_.observer.starting(next, left);
  };
  observer.changed = [this](const Result& result, std::span<const Times> samples) {
    if (is_broken(result.status) && !held_)
      caller_.observer.note(subject(result) + ": " + brief_cause(result));
    caller_.observer.changed(result, samples);
    if (held_) return held_->push_back({result, {samples.begin(), samples.end()}});
    const ScopedTimer timer(storing_);
    if (database_ != nullptr) store_result(*database_, run_.id, result, samples);
  };
  observer.together = [this](const std::function<void()>& changes) { store_together(changes); };
  return observer;
}

// A commit for each of the thousands of cases that a budget has left out would outlast the budget.
void Recorder::store_together(const std::function<void()>& changes) {
  held_.emplace();
  changes();
  const std::vector<Change> results = *std::exchange(held_, std::nullopt);
  std::map<std::string, std::vector<const Result*>> by_cause;
  for (const auto& [result, samples] : results) {
    if (is_broken(result.status)) by_cause[brief_cause(result)].push_back(&result);
  }
  for (const auto& [cause, alike] : by_cause) {
    caller_.observer.note(fmt::format(
        "{}: {}", alike.size() == 1 ? subject(*alike.front()) : counted(alike.size(), "case"),
        cause));
  }
  if (database_ == nullptr || results.empty()) return;
  const ScopedTimer timer(storing_);
  database_->write([&] {
    for (const auto& [result, samples] : results) {
      caller_.cancellation.check();
      store_result(*database_, run_.id, result, samples);
    }
  });
}

void Recorder::finish(const TimeSpent& spent) {
  run_.spent += spent;
  run_.spent.storing += storing_;
  lock_.close();
  if (database_ != nullptr) finish_run(*database_, run_.id, run_.spent);
  run_.complete = true;
}

void check_measuring(const MeasureOptions& options) {
  if (options.launch.warm_up < options.timeout) return;
  throw Error("a warm-up of {} does not fit into the --timeout of {}",
              format_time(options.launch.warm_up), format_time(options.timeout));
}

Plan plan_on_idle_machine(const Caller& caller, const std::vector<Target>& targets,
                          const std::vector<Listing>& listings, const Selection& selection,
                          const MeasureOptions& options, bool concurrent,
                          std::optional<Nanoseconds> budget) {
  const bool waits = has_parts_to_find(listings) && !concurrent && options.wrapper.empty();
  const Descriptor lock = waits ? lock_machine(caller) : Descriptor();
  if (has_parts_to_find(listings)) caller.observer.note("running once to find the cases");
  Plan plan = make_plan(targets, listings, selection, options, budget);
  if (plan.unsearched > 0) {
    caller.observer.warn(
        fmt::format("the --budget left no time to find the kernels or functions of {}",
                    counted(plan.unsearched, "case")));
  }
  return plan;
}

void note_too_large(const Caller& caller, const Plan& plan) {
  if (plan.too_large == 0) return;
  caller.observer.note(fmt::format("leaving out {} on CPU devices; --large runs them",
                                   counted(plan.too_large, "large case")));
}

}  // namespace kerf::session
