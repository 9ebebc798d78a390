#include "session/stored_search.hpp"

#include <algorithm>
#include <tuple>

#include "base/add_absent.hpp"
#include "base/spelling.hpp"
#include "base/text.hpp"
#include "results/builds/build.hpp"
#include "results/store/tunings.hpp"
#include "runner/provenance.hpp"
#include "runner/tuning/evaluator.hpp"
#include "runner/tuning/final_round.hpp"

namespace kerf::session {
namespace {

using search::Setting;

// Of all that decides an evaluation's time, as far as the default's launch tells it. The files'
// paths are left out, since a checkout may move.
std::string fingerprint_of(const Job& launched, const search::Space& space) {
  std::set<std::string> files = launched.files;
  files.insert(launched.listing->files.begin(), launched.listing->files.end());
  std::vector<std::string> parts;
  for (const BuildFile& file : BuildReader().build(launched.listing->path, files).files)
    parts.push_back(file.digest);
  std::ranges::sort(parts);
  for (const auto& [key, value] : launched.result.context) {
    if (key == "source_hash" || key.starts_with("env."))
      parts.push_back(fmt::format("{}={}", key, value));
  }
  for (const search::Axis& axis : space.axes)
    parts.push_back(axis.name + "=" + join(axis.values, ";"));
  parts.emplace_back(launched.tuning.checks_against_default ? "checked" : "unchecked");
  return sha256(join(parts, "\n"));
}

class StoredSearch {
 public:
  StoredSearch(const Caller& caller, const TuneOptions& options, Database& database,
               WorkerPools& pools, const tuning::Problem& problem, const Job& job)
      : caller_(caller),
        options_(options),
        database_(database),
        pools_(pools),
        problem_(problem),
        evaluator_(caller, pools, problem, job, *options.compile_jobs),
        search_(problem.space(), options.strategy, options.seed) {}

  Tuning run(Tuning blank, Deadline deadline) {
    tuning_ = std::move(blank);
    deadline_ = deadline;
    begin();
    while (evaluate(next_settings())) continue;
    evaluator_.end_workers();
    const auto job_for = [this](const Evaluation& each) {
      return evaluator_.job_for(problem_.setting_of(each.setting).value());
    };
    tuning::FinalRound{pools_, caller_.observer, job_for, deadline}.hold(tuning_);
    store_evaluations(database_, tuning_, 0);
    store_winner(database_, tuning_);
    return std::move(tuning_);
  }

 private:
  // The default goes first in every call, as the others' outputs are held against its own.
  void begin() {
    caller_.observer.searching(standing(), 0, left());
    const Evaluation first = evaluator_.evaluate(*problem_.default_setting());
    tuning_.fingerprint = fingerprint_of(evaluator_.latest_job(), problem_.space());
    if (first.status != Status::ok) {
      caller_.observer.warn(fmt::format(
          "{}, the default, ends as {}, so the first setting that works stands in for it: {}",
          first.case_name, to_string(first.status), first.message));
    }
    std::vector<Tuning> stored = options_.fresh ? std::vector<Tuning>() : read_tunings(database_);
    const auto key = [](const Tuning& each) {
      return std::tie(each.problem, each.device, each.driver_version, each.fingerprint,
                      each.strategy, each.seed);
    };
    if (const auto same = std::ranges::find(stored, key(tuning_), key); same != stored.end()) {
      resume(std::move(*same), first.status == Status::ok);
    } else {
      record(*problem_.default_setting(), first);
    }
    if (options_.strategy == search::Strategy::model) recall_winners(stored);
  }

  void resume(Tuning stored, bool has_outputs) {
    read_evaluations(database_, stored);
    tuning_.id = stored.id;
    tuning_.started_at = stored.started_at;
    tuning_.evaluations = std::move(stored.evaluations);
    caller_.observer.note(fmt::format("{} on {}: going on after {}; --fresh starts anew",
                                      tuning_.problem, tuning_.device,
                                      counted(tuning_.evaluations.size(), "stored evaluation")));
    for (const Evaluation& each : tuning_.evaluations) {
      const Setting setting = problem_.setting_of(each.setting).value();
      search_.tell({setting, each.time_ns});
      if (each.time_ns && !has_outputs) has_outputs = !!evaluator_.evaluate(setting).time_ns;
    }
  }

  // What won under another driver, with other code or on another device, the same device first.
  void recall_winners(std::vector<Tuning>& stored) {
    constexpr std::size_t most_recalled = 6;
    std::ranges::stable_partition(stored,
                                  [&](auto& each) { return each.device == tuning_.device; });
    for (Tuning& old : stored) {
      const bool is_alike = old.device == tuning_.device &&
                            old.fingerprint == tuning_.fingerprint &&
                            old.driver_version == tuning_.driver_version;
      if (old.problem != tuning_.problem || is_alike || recalled_.size() >= most_recalled) continue;
      read_evaluations(database_, old);
      if (!old.winner) continue;
      std::vector<std::size_t> best{old.winner->evaluation};
      for (const Finalist& each : old.winner->others) {
        if (each.is_level) best.push_back(each.evaluation);
      }
      for (const std::size_t at : best) {
        const auto setting = problem_.setting_of(old.evaluations[at].setting);
        if (setting && !search_.has_seen(*setting)) add_absent(recalled_, {*setting});
      }
    }
    if (recalled_.empty()) return;
    caller_.observer.note(fmt::format("{} on {}: starting from {} of earlier searches",
                                      tuning_.problem, tuning_.device,
                                      counted(recalled_.size(), "best setting")));
  }

  // Settings that are chosen together learn nothing of each other, so they are a small share.
  std::vector<Setting> next_settings() {
    const std::size_t done = tuning_.evaluations.size();
    const std::size_t blind = search::opening_trials - std::min(done, search::opening_trials);
    std::size_t count = evaluator_.compile_jobs();
    if (options_.strategy == search::Strategy::model)
      count = std::min(count, std::max({blind, done / 6, std::size_t{1}}));
    if (options_.evaluations) count = std::min(count, left());
    if (is_late()) return {};
    std::vector<Setting> settings;
    for (; settings.size() < count && !recalled_.empty(); recalled_.erase(recalled_.begin()))
      settings.push_back(recalled_.front());
    for (const bool recalls = !settings.empty(); !recalls && settings.size() < count;) {
      const auto setting = search_.next();
      if (!setting) break;
      settings.push_back(*setting);
    }
    return settings;
  }

  bool evaluate(const std::vector<Setting>& settings) {
    evaluator_.compile(settings);
    for (const Setting& setting : settings) {
      caller_.cancellation.check();
      caller_.observer.searching(standing(), tuning_.evaluations.size(), left());
      record(setting, evaluator_.evaluate(setting));
      if (is_late()) break;
    }
    return !settings.empty();
  }

  void record(const Setting& setting, const Evaluation& evaluation) {
    ++made_;
    search_.tell({setting, evaluation.time_ns});
    tuning_.evaluations.push_back(evaluation);
    store_evaluations(database_, tuning_, tuning_.evaluations.size() - 1);
  }

  // The final round gets a third of the time at most.
  Nanoseconds time_left() const {
    const Nanoseconds kept =
        tuning::time_for_final_round(evaluator_.launch_cost(), evaluator_.start_cost());
    return *deadline_ - std::min(kept, (*deadline_ - start_) / 3) -
           std::chrono::steady_clock::now();
  }

  bool is_late() const { return deadline_ && time_left() <= Nanoseconds(); }

  // Under a deadline it is a guess, but 0 only if the count has been reached.
  std::size_t left() const {
    const std::size_t done = tuning_.evaluations.size();
    double count = std::min(tuning_.settings, 1e9) - static_cast<double>(done);
    if (deadline_ && made_ > 0)
      count = std::min<double>(
          count, 1.0 * made_ * time_left() / (std::chrono::steady_clock::now() - start_));
    const auto guess = static_cast<std::size_t>(std::max(count, 1.0));
    if (!options_.evaluations) return guess;
    return std::min(guess, *options_.evaluations - std::min(done, *options_.evaluations));
  }

  std::string standing() const {
    const Evaluation* best = nullptr;
    for (const Evaluation& each : tuning_.evaluations) {
      if (each.time_ns && (best == nullptr || each.time_ns < best->time_ns)) best = &each;
    }
    if (best == nullptr) return fmt::format("{} on {}", tuning_.problem, tuning_.device);
    return fmt::format("best so far {} for {}, with {}", format_time(*best->time_ns),
                       tuning_.problem, setting_text(best->setting));
  }

  const Caller& caller_;
  const TuneOptions& options_;
  Database& database_;
  WorkerPools& pools_;
  const tuning::Problem& problem_;
  tuning::Evaluator evaluator_;
  search::Search search_;
  Tuning tuning_;
  std::vector<Setting> recalled_;
  int made_ = 0;  // evaluations, in this call
  Instant start_ = std::chrono::steady_clock::now();
  Deadline deadline_;
};

}  // namespace

Tuning search_and_store(const Caller& caller, const TuneOptions& options, Database& database,
                        WorkerPools& pools, const tuning::Problem& problem, Job job,
                        Deadline deadline) {
  const Case& first = job.result.definition;
  const std::vector<Param> setting = problem.params_of(*problem.default_setting());
  std::vector<Param> sizes = first.params;
  std::erase_if(sizes,
                [&](const Param& each) { return find_param(setting, each.name) != nullptr; });
  Run run;
  add_provenance(run);
  Tuning blank{.problem = case_name(first.family, sizes),
               .device = device_name(job.result.device.id),
               .driver_version = job.result.device.driver_version,
               .started_at = run.started_at,
               .strategy = to_string(options.strategy),
               .seed = std::to_string(options.seed),
               .settings = search::count_settings(problem.space().axes)};
  job.tuning = {.problem = blank.problem, .checks_against_default = !options.unchecked};
  return StoredSearch(caller, options, database, pools, problem, job)
      .run(std::move(blank), deadline);
}

}  // namespace kerf::session
