#include "session/paired_night.hpp"

#include <algorithm>

#include "base/context.hpp"
#include "base/git/private_files.hpp"
#include "base/program_cases.hpp"
#include "base/spelling.hpp"
#include "base/text.hpp"
#include "results/history/pins.hpp"
#include "runner/compare_sides.hpp"
#include "verdict/gate/pinned_result.hpp"
#include "verdict/gate/sides.hpp"
#include "worker/compile/code_texts.hpp"

namespace kerf::session {
namespace {

std::set<std::string> files_of(const Job& job) {
  std::set<std::string> files = job.files;
  files.insert(job.listing->files.begin(), job.listing->files.end());
  return files;
}

const std::string& gap_of(const Job& job) {
  return job.build_gap.empty() ? job.listing->build_gap : job.build_gap;
}

// A file of the user's that both sides have used, and whose change neither would show.
std::string shared_file_note(const Job& old, const Job& fresh) {
  const std::set<std::string> tonight = files_of(fresh);
  for (const std::string& path : files_of(old)) {
    if (std::error_code gone; tonight.contains(path) && !is_system_library(path) &&
                              std::filesystem::is_regular_file(path, gone))
      return fmt::format("the --baseline uses {} too", Path(path).filename().string());
  }
  return "";
}

Job old_side_of(const Job& job, const Target& target, const Listing& listing,
                const Case& definition) {
  return {
      &target, &listing, {.definition = definition, .device = job.result.device, .side = Side::a}};
}

// Anything else might name a file, and what a database holds must never choose code to load.
bool is_plain_value(const std::string& value) {
  return lower_case(value).find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_,") ==
         std::string::npos;
}

// Up to three of the case's history since its pin.
std::vector<Result> latest_good_results(Database& database, const HistoryIndex& index,
                                        const Result& tonight, RunId pinned_run, const Run& run) {
  constexpr std::size_t most = 3;
  std::vector<Entry> entries =
      index.recent_entries(database, series_key(tonight, index.renames()), 64);
  std::vector<Result> found;
  for (; !entries.empty() && found.size() < most; entries.pop_back()) {
    const Entry& entry = entries.back();
    if (index.position(entry.run) <= index.position(pinned_run)) break;
    if (index.is_history_of(index.run(entry.run), run) && !index.is_flagged(entry.result))
      found.push_back(read_result(database, entry.result));
  }
  return found;
}

class NightPairs : PairedNight {
 public:
  explicit NightPairs(const PairedNight& night) : PairedNight(night) {}

  PairedOutcome measure(const Schedule& plain, Database& database, const Run& run) {
    keeps_builds_ = run.in_history;
    std::vector<JobGroup> alone = plan.groups();
    // The first launch of a case shows whether its build is the pinned one. If not, pairs take the
    // place of its other launches.
    const HistoryIndex index(database, policy);
    if (find_pins(database, index, run)) {
      measure_in_lanes(pools, observer, alone,
                       {.launches = 1,
                        .exact = plain.exact,
                        .deadline = plain.deadline,
                        .launches_in_one_process = 1,
                        .only_begins = true},
                       options.threads);
      if (options.baseline.empty() && !plain.deadline)
        find_level_cases(database, index, index.run(run.id), plain);
      measure_pairs(OldSide::build, plain);
      std::erase_if(alone, [&](const JobGroup& group) {
        return is_paired(*group.jobs[0]) || cases_.at(group.jobs[0]).is_level;
      });
    }
    measure_in_lanes(pools, observer, alone, plain, options.threads);
    measure_pairs(OldSide::settings, plain);
    return store(database, run.id);
  }

 private:
  struct NightCase {
    std::optional<Result> pinned;  // the result whose build is the pin
    std::string pinned_build;
    RunId pinned_run = 0;
    bool keeps_pin = false;  // as it is committed, and tonight's build is not
    bool is_level = false;   // with its earlier nights, so that it gets no pairs
    const OldBuild* old = nullptr;
    PairRecords records;
    bool needs_new_pin = false;  // the old one is of no more use
  };

  struct TonightsBuild {
    Build files;
    std::string hash;  // empty if it is not kept
  };

  bool find_pins(Database& database, const HistoryIndex& index, const Run& run);
  const TonightsBuild& build_of(const Listing& listing);
  bool is_same_build(const Listing& listing, const std::string& hash);
  std::optional<std::string> changed_file(const Job& old, const OldBuild& build);
  void find_level_cases(Database& database, const HistoryIndex& index, const Run& run,
                        const Schedule& plain);
  std::optional<Job> old_build_job(const Job& job, NightCase& own);
  std::optional<Job> old_settings_job(const Job& job, const NightCase& own);
  std::vector<JobGroup> groups(OldSide side);
  void measure_pairs(OldSide side, const Schedule& plain);
  void conclude_builds(const Job& old, const Job& fresh, NightCase& own);
  bool is_paired(const Job& job) const;
  PinState pin_state(const NightCase& own) const;
  void warn_of_unpaired() const;
  PairedOutcome store(Database& database, RunId run);

  BuildReader reader_;
  bool keeps_builds_ = false;
  std::map<const Job*, NightCase> cases_;
  std::map<const Listing*, TonightsBuild> builds_;
  std::map<std::pair<const Listing*, std::string>, bool> same_builds_;
  std::map<const OldBuild*, std::optional<std::string>> changed_for_programs_;
  std::deque<Job> old_jobs_;
};

// False if no case has anything to be paired with.
bool NightPairs::find_pins(Database& database, const HistoryIndex& index, const Run& run) {
  const Pins pins(database, index);
  bool any = !options.baseline.empty();
  for (const Job& job : plan.jobs) {
    NightCase& own = cases_[&job];
    const KeptResult* pin = pins.of(job.result, index.run(run.id));
    if (pin == nullptr) continue;
    own.pinned = read_result(database, pin->result);
    own.pinned_build = pin->build;
    own.pinned_run = pin->run;
    own.keeps_pin = run.context.contains(uncommitted_key) &&
                    !index.run(pin->run).context.contains(uncommitted_key);
    any = true;
  }
  return any;
}

// A build that cannot be kept must not cost the night.
const NightPairs::TonightsBuild& NightPairs::build_of(const Listing& listing) {
  const auto [entry, fresh] = builds_.try_emplace(&listing);
  if (!fresh) return entry->second;
  std::set<std::string> files = listing.files;
  for (const Job& job : plan.jobs) {
    if (job.listing == &listing) files.insert(job.files.begin(), job.files.end());
  }
  try {
    require_same_build(listing);
    std::set<std::string> left =
        listing.notes_any_file ? private_files(caller, files) : std::set<std::string>();
    std::erase_if(left, [&](const std::string& path) { return listing.files.contains(path); });
    left.insert(listing.left_files.begin(), listing.left_files.end());
    entry->second.files = reader_.build(listing.path, files, left);
    if (keeps_builds_) entry->second.hash = old_builds.folder().keep(entry->second.files);
  } catch (const std::runtime_error& error) {
    caller.observer.warn(
        fmt::format("the build of {} is not kept, so no night can be paired against it: {}",
                    listing.path, error.what()));
  }
  return entry->second;
}

// Throws Error if the pinned build is gone.
bool NightPairs::is_same_build(const Listing& listing, const std::string& hash) {
  const std::pair key{&listing, hash};
  if (same_builds_.contains(key)) return same_builds_.at(key);
  const auto& files = build_of(listing).files.files;
  const Build pinned = old_builds.folder().read(hash);
  return same_builds_[key] =
             !files.empty() &&
             std::ranges::all_of(files, [&](const BuildFile& file) { return pinned.has(file); });
}

// One of a program's cases reports the files for all.
std::optional<std::string> NightPairs::changed_file(const Job& old, const OldBuild& build) {
  if (!is_from_program(old.result.definition))
    return old_builds.changed_file(build, files_of(old), reader_);
  const auto [entry, fresh] = changed_for_programs_.try_emplace(&build);
  if (!fresh) return entry->second;
  std::set<std::string> files = files_of(old);
  for (const Job& other : old_jobs_) {
    if (other.listing == old.listing) files.insert(other.files.begin(), other.files.end());
  }
  return entry->second = old_builds.changed_file(build, files, reader_);
}

void NightPairs::find_level_cases(Database& database, const HistoryIndex& index, const Run& run,
                                  const Schedule& plain) {
  std::vector<JobGroup> groups = plan.groups();
  std::erase_if(groups, [&](const JobGroup& group) {
    const std::optional<Result>& pinned = cases_.at(group.jobs[0]).pinned;
    return !pinned || !may_need_no_pairs(*pinned, policy);
  });
  measure_in_lanes(pools, observer, groups, plain, options.threads);
  for (const JobGroup& group : groups) {
    const Result& tonight = group.jobs[0]->result;
    NightCase& own = cases_.at(group.jobs[0]);
    const auto is_alike = [&](const Result& earlier) {
      return reads_as_before(earlier, tonight, policy);
    };
    // The pinned result alone may have met a slow night.
    own.is_level =
        is_alike(*own.pinned) &&
        std::ranges::all_of(latest_good_results(database, index, tonight, own.pinned_run, run),
                            is_alike);
  }
}

std::optional<Job> NightPairs::old_build_job(const Job& job, NightCase& own) {
  if (!options.baseline.empty()) {
    own.old = old_builds.baseline_with(
        whole_of(job.result.definition).value_or(registered_name(job.result.definition)));
    if (own.old == nullptr) {
      own.records[OldSide::build].note = "the --baseline lacks the case";
      return std::nullopt;
    }
    return old_side_of(job, old_builds.target_like(*job.target, job.target->environment),
                       own.old->listing, job.result.definition);
  }
  if (!own.pinned) return std::nullopt;
  PairRecord& record = own.records[OldSide::build] = {.base_build = own.pinned_build};
  try {
    if (is_same_build(*job.listing, own.pinned_build) && gap_of(job).empty()) {
      if (source_hash(*own.pinned) != source_hash(job.result))
        throw Error("its kernel source has changed in a file that kerf does not keep");
      record.state = PairState::same;
      return std::nullopt;
    }
    own.old = &old_builds.kept(own.pinned_build, *job.listing);
  } catch (const Error& error) {
    record.note = fmt::format("the pinned build cannot be run: {}", error.what());
    own.needs_new_pin = true;
    return std::nullopt;
  }
  // Only now, so that a pin that has lost its files is replaced before a night needs it.
  if (own.is_level) {
    own.records.erase(OldSide::build);
    return std::nullopt;
  }
  Environment environment = own.old->variables;
  environment.insert(job.target->environment.begin(), job.target->environment.end());
  return old_side_of(job, old_builds.target_like(*job.target, environment), own.old->listing,
                     own.pinned->definition);
}

std::optional<Job> NightPairs::old_settings_job(const Job& job, const NightCase& own) {
  if (!own.pinned || !own.records.contains(OldSide::build) ||
      own.pinned->device.driver_version != job.result.device.driver_version)
    return std::nullopt;
  const auto before = driver_settings(*own.pinned);
  const auto now = driver_settings(job.result);
  // A night that has been paired once pays for a second pairing only if it has a reason.
  if (before == now || (own.old != nullptr && !is_slower(job.result, own.pinned)))
    return std::nullopt;
  Environment environment = job.target->environment;
  for (const auto& entry : now) environment.erase(entry.first);
  for (const auto& [key, value] : before) {
    const Environment setting{{key, value}};
    const bool stays = now.contains(key) && now.at(key) == value;
    if (!stays && (!is_plain_value(value) ||
                   driver_variables(setting, job.result.device.id.driver_family).empty()))
      return std::nullopt;
    // The stored value of a secret is only a mark.
    const auto tonights = variable(job.target->environment, key);
    environment[key] = stays ? tonights.value_or(value) : value;
  }
  return old_side_of(job, old_builds.target_like(*job.target, environment), *job.listing,
                     job.result.definition);
}

// A group for each case that needs pairs of this kind, its old side first.
std::vector<JobGroup> NightPairs::groups(OldSide side) {
  std::vector<JobGroup> groups;
  for (Job& job : plan.jobs) {
    // Only a launch or its untraced pass shows a case's build, and a budget may have left it none.
    if (job.result.status != Status::ok || (job.result.launches.empty() && !job.untraced)) continue;
    NightCase& own = cases_.at(&job);
    if (auto old = side == OldSide::build ? old_build_job(job, own) : old_settings_job(job, own))
      groups.push_back(
          {.jobs = {&old_jobs_.emplace_back(std::move(*old)), &job}, .last_goes_on_alone = true});
  }
  // Cases of one source may have different pins, and those with the same can share workers.
  std::map<std::pair<const Target*, const Listing*>, std::size_t> ranks;
  const auto rank = [&](const JobGroup& group) {
    return ranks.try_emplace({group.jobs[0]->target, group.jobs[0]->listing}, ranks.size())
        .first->second;
  };
  std::ranges::for_each(groups, rank);
  std::ranges::stable_sort(groups, {}, rank);
  return groups;
}

void NightPairs::measure_pairs(OldSide side, const Schedule& plain) {
  std::vector<JobGroup> paired = groups(side);
  if (paired.empty()) return;
  caller.observer.note(
      fmt::format("measuring {} in turns with the {}", counted(paired.size(), "case"),
                  side == OldSide::build ? "old build" : "driver's earlier settings"));
  Observer of_new_side = observer;
  of_new_side.changed = [&](const Result& result, std::span<const Times> samples) {
    if (result.side == Side::only) observer.changed(result, samples);
  };
  std::map<const Result*, const NightCase*> cases;
  for (const auto& [job, own] : cases_) cases[&job->result] = &own;
  const auto is_open = [&](const Sides& sides) {
    return needs_more_pairs(cases.at(sides.b)->pinned, sides, paired.size(), policy);
  };
  StoppingRule rule{
      .fewest = options.launches ? std::max<std::size_t>(*options.launches - 1, 1) : fewest_pairs,
      .is_open = is_open,
      .deadline = plain.deadline,
      .exact = plain.exact,
      .looks_changed = has_signs_of_change(policy, paired.size()),
      .fewest_in_one_process = options.launches.value_or(fewest_quiet_pairs)};
  if (rule.deadline && side == OldSide::build) {
    // The cases that need no pairs have yet to come, and take a third of the time each.
    const std::int64_t others = std::ssize(plan.jobs) - std::ssize(paired);
    *rule.deadline -= (*rule.deadline - plain.now()) / (others + 3 * std::ssize(paired)) * others;
  }
  compare_sides(pools, of_new_side, paired, rule, options.threads);
  for (const JobGroup& group : paired) {
    const Job& fresh = *group.jobs.back();
    if (fresh.result.status != Status::ok) continue;
    if (const auto& old = group.jobs[0]->listing->parts;
        old && side == OldSide::build && is_from_program(fresh.result.definition)) {
      pools.dismiss_idle_workers();  // the card may admit one process only
      fresh.listing->parts->run_after(*old, fresh, options.measure);
    }
    NightCase& own = cases_.at(&fresh);
    PairRecord& record = own.records[side];
    record.cases = paired.size();
    // The pairs from before a failure of the old side still count.
    Sides sides = group.sides();
    Result old = *sides.a;
    sides.a = &old;
    if (!sides.ratios.empty()) old.status = Status::ok;
    record.metrics = pair_figures(sides, policy);
    if (!record.metrics.empty()) record.state = PairState::paired;
    if (side == OldSide::build) conclude_builds(*group.jobs.front(), fresh, own);
  }
}

void NightPairs::conclude_builds(const Job& old, const Job& fresh, NightCase& own) {
  PairRecord& record = own.records[OldSide::build];
  if (record.metrics.empty()) {
    const Result& result = old.result;
    record.note = result.status == Status::ok
                      ? "the two builds gave no times of one clock"
                      : fmt::format("the old build ended as {}: {}", to_string(result.status),
                                    result.message.substr(0, result.message.find('\n')));
    own.needs_new_pin = result.status != Status::timeout || !options.budget;
    return;
  }
  if (const auto file = changed_file(old, *own.old)) {
    record.note = fmt::format("the old build ran with tonight's {}", *file);
  } else if (options.baseline.empty() && source_hash(*own.pinned) != source_hash(old.result)) {
    record.note = "its kernel source has changed in a file that kerf does not keep";
  } else {
    record.note = gap_of(fresh);
  }
  own.needs_new_pin = !record.note.empty();
  if (own.needs_new_pin) record.state = PairState::partly;
  if (!own.needs_new_pin && !options.baseline.empty()) record.note = shared_file_note(old, fresh);
}

bool NightPairs::is_paired(const Job& job) const {
  const PairRecords& records = cases_.at(&job).records;
  return std::ranges::any_of(records, [&](const auto& entry) {
    return entry.second.state == PairState::paired && entry.second.note.empty() &&
           std::ranges::any_of(
               judge_record(job.result, entry.second, policy), [](const Comparison& each) {
                 return each.metric == time_metric &&
                        (each.evidence >= fewest_pairs || each.verdict == Verdict::unchanged);
               });
  });
}

PinState NightPairs::pin_state(const NightCase& own) const {
  if (!own.pinned) return PinState::absent;
  if (!options.baseline.empty() || own.keeps_pin || !own.records.contains(OldSide::build))
    return PinState::unused;
  if (own.needs_new_pin) return PinState::unusable;
  return own.records.at(OldSide::build).state == PairState::same ? PinState::same
                                                                 : PinState::paired;
}

void NightPairs::warn_of_unpaired() const {
  std::map<std::string, std::size_t> reasons;
  for (const auto& [job, own] : cases_) {
    const auto record = own.records.find(OldSide::build);
    if (record == own.records.end() || record->second.state == PairState::paired) continue;
    if (!record->second.note.empty()) ++reasons[record->second.note];
  }
  for (const auto& [reason, count] : reasons)
    caller.observer.warn(fmt::format("history judges {}, as {}", counted(count, "case"), reason));
}

PairedOutcome NightPairs::store(Database& database, RunId run) {
  const CodeTexts cached(caller.environment);
  const CodeTexts kept = CodeTexts::beside_builds(old_builds.folder().path());
  std::vector<const Job*> measured;
  for (const Job& job : plan.jobs) {
    if (keeps_builds_) kept.copy_from(cached, job.result.device, job.result.context);
    if (job.result.status != Status::ok || job.result.launches.empty()) continue;
    measured.push_back(&job);
    if (gap_of(job).empty()) {
      build_of(*job.listing);
    } else {
      cases_.at(&job).records.try_emplace(OldSide::build, PairRecord{.note = gap_of(job)});
    }
  }
  warn_of_unpaired();
  PairedOutcome outcome;
  database.write([&] {
    for (const Job* job : measured) {
      const NightCase& own = cases_.at(job);
      const ResultId id = find_result(database, run, job->result);
      store_pairs(database, id, own.records);
      if (is_paired(*job)) outcome.settled.insert(id);
      if (gap_of(*job).empty() && !builds_.at(job->listing).hash.empty())
        outcome.builds[id] = {builds_.at(job->listing).hash, pin_state(own)};
    }
  });
  return outcome;
}

}  // namespace

PairedOutcome measure_paired(const PairedNight& night, const Schedule& plain, Database& database,
                             const Run& run) {
  return NightPairs(night).measure(plain, database, run);
}

}  // namespace kerf::session
