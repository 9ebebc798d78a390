#include "session/night_pairs.hpp"

#include <algorithm>
#include <cmath>

#include "base/git/private_files.hpp"
#include "base/order_statistics.hpp"
#include "base/spelling.hpp"
#include "base/text.hpp"
#include "verdict/gate/causes.hpp"
#include "verdict/statistics/paired.hpp"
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

bool ran_one_source(const Result& left, const Result& right) {
  const auto hash = [](const Result& result) {
    return result.context.contains("source_hash") ? result.context.at("source_hash") : "";
  };
  return hash(left) == hash(right);
}

bool is_slower(const Result& tonight, const std::optional<Result>& pinned) {
  return pinned && pinned->clock == tonight.clock &&
         time_on(tonight.clock, medians_of(tonight)) > time_on(tonight.clock, medians_of(*pinned));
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

Sides sides_of_pair(const JobGroup& group) {
  return {&group.jobs.front()->result, &group.jobs.back()->result, group.ratios};
}

// Anything else might name a file, and what a database holds must never choose code to load.
bool is_plain_value(const std::string& value) {
  return lower_case(value).find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_,") ==
         std::string::npos;
}

}  // namespace

NightPairs::NightPairs(const Caller& caller, const RunOptions& options, const Policy& policy,
                       Plan& plan, std::span<const Listing> listings)
    : caller_(caller),
      options_(options),
      policy_(policy),
      plan_(plan),
      old_builds_(caller, options) {
  if (!options.baseline.empty()) old_builds_.add_baseline(listings);
}

bool NightPairs::find_pins(Database& database, const Run& run) {
  const HistoryIndex index(database, policy_.main_branch);
  const Pins pins(database, index);
  keeps_builds_ = run.in_history;
  bool any = !options_.baseline.empty();
  for (const Job& job : plan_.jobs) {
    NightCase& own = cases_[&job];
    const KeptResult* pin = pins.of(job.result, index.run(run.id));
    if (pin == nullptr) continue;
    own.pinned = read_result(database, pin->result);
    own.pinned_build = pin->build;
    any = true;
  }
  return any;
}

// A build that cannot be kept must not cost the night.
const NightPairs::TonightsBuild& NightPairs::build_of(const Listing& listing) {
  const auto [entry, fresh] = builds_.try_emplace(&listing);
  if (!fresh) return entry->second;
  std::set<std::string> files;
  for (const Job& job : plan_.jobs) {
    if (job.listing == &listing) files.merge(files_of(job));
  }
  try {
    require_same_build(listing);
    entry->second.files = reader_.build(
        listing.path, files,
        listing.notes_any_file ? private_files(caller_, files) : std::set<std::string>());
    if (keeps_builds_) entry->second.hash = old_builds_.folder().keep(entry->second.files);
  } catch (const std::runtime_error& error) {
    caller_.observer.warn(
        fmt::format("the build of {} is not kept, so no night can be paired against it: {}",
                    listing.path, error.what()));
  }
  return entry->second;
}

std::optional<Job> NightPairs::old_build_job(const Job& job, NightCase& own) {
  if (!options_.baseline.empty()) {
    own.old = old_builds_.baseline_with(registered_name(job.result.definition));
    if (own.old == nullptr) {
      own.records[OldSide::build].note = "the --baseline lacks the case";
      return std::nullopt;
    }
    return old_side_of(job, old_builds_.target_like(*job.target, job.target->environment),
                       own.old->listing, job.result.definition);
  }
  if (!own.pinned) return std::nullopt;
  PairRecord& record = own.records[OldSide::build] = {.base_build = own.pinned_build};
  const TonightsBuild& tonight = build_of(*job.listing);
  try {
    const Build pinned = old_builds_.folder().read(own.pinned_build);
    const auto& files = tonight.files.files;
    if (!files.empty() && gap_of(job).empty() &&
        std::ranges::all_of(files, [&](const BuildFile& file) { return pinned.has(file); })) {
      if (!ran_one_source(*own.pinned, job.result))
        throw Error("its kernel source has changed in a file that kerf does not keep");
      record.state = PairState::same;
      return std::nullopt;
    }
    own.old = &old_builds_.kept(own.pinned_build);
  } catch (const Error& error) {
    record.note = fmt::format("the pinned build cannot be run: {}", error.what());
    own.needs_new_pin = true;
    return std::nullopt;
  }
  Environment environment = own.old->variables;
  environment.insert(job.target->environment.begin(), job.target->environment.end());
  return old_side_of(job, old_builds_.target_like(*job.target, environment), own.old->listing,
                     own.pinned->definition);
}

std::optional<Job> NightPairs::old_settings_job(const Job& job, const NightCase& own) {
  if (!own.pinned || !own.records.contains(OldSide::build) ||
      own.pinned->device.driver_version != job.result.device.driver_version)
    return std::nullopt;
  const Context before = driver_settings(own.pinned->context);
  const Context now = driver_settings(job.result.context);
  // A night that has been paired once pays for a second pairing only if it has a reason.
  if (before == now || (own.old != nullptr && !is_slower(job.result, own.pinned)))
    return std::nullopt;
  constexpr std::size_t prefix = std::string_view("env.").size();
  Environment environment = job.target->environment;
  for (const auto& entry : now) environment.erase(entry.first.substr(prefix));
  for (const auto& [key, value] : before) {
    const Environment setting{{key.substr(prefix), value}};
    const bool stays = now.contains(key) && now.at(key) == value;
    if (!stays && (!is_plain_value(value) ||
                   driver_variables(setting, job.result.device.id.driver_family).empty()))
      return std::nullopt;
    environment.insert(*setting.begin());
  }
  return old_side_of(job, old_builds_.target_like(*job.target, environment), *job.listing,
                     job.result.definition);
}

std::vector<JobGroup> NightPairs::groups(OldSide side) {
  std::vector<JobGroup> groups;
  for (Job& job : plan_.jobs) {
    if (job.result.status != Status::ok) continue;
    NightCase& own = cases_.at(&job);
    if (auto old = side == OldSide::build ? old_build_job(job, own) : old_settings_job(job, own))
      groups.push_back({{&old_jobs_.emplace_back(std::move(*old)), &job}});
  }
  // Cases of one source may have different pins, and those with the same can share workers.
  std::map<std::pair<const Target*, const Listing*>, std::size_t> ranks;
  const auto rank = [&](const JobGroup& group) {
    return ranks.try_emplace({group.jobs[0]->target, group.jobs[0]->listing}, ranks.size())
        .first->second;
  };
  std::ranges::for_each(groups, rank);
  std::ranges::stable_sort(groups, {}, rank);
  paired_together_ = groups.size();
  return groups;
}

// A case that is open but looks level could only be called unchanged, which changes nothing.
bool NightPairs::wants_more(const JobGroup& group) const {
  const std::size_t pairs = group.ratios.size();
  if (pairs >= most_pairs) return false;
  // Fewer could not clear the build of a slowness that history will see.
  const Job& fresh = *group.jobs.back();
  if (pairs < fewest_pairs && is_slower(fresh.result, cases_.at(&fresh).pinned)) return true;
  std::vector<Comparison> judged = judge_sides(sides_of_pair(group), paired_together_, policy_);
  std::erase_if(judged, [](const Comparison& each) {
    return std::abs(std::log(each.ratio.value_or(1))) <= std::log1p(each.threshold) / 2;
  });
  return is_open(judged);
}

void NightPairs::conclude_builds(const Job& old, const Job& fresh, NightCase& own) {
  PairRecord& record = own.records[OldSide::build];
  if (record.metrics.empty()) {
    const Result& result = old.result;
    record.note = result.status == Status::ok
                      ? "the two builds gave no times of one clock"
                      : fmt::format("the old build ended as {}: {}", to_string(result.status),
                                    result.message.substr(0, result.message.find('\n')));
    own.needs_new_pin = result.status != Status::timeout || !options_.budget;
    return;
  }
  if (const auto file = old_builds_.foreign_file(*own.old, files_of(old), reader_)) {
    record.note = fmt::format("the old build ran with tonight's {}", *file);
  } else if (options_.baseline.empty() && !ran_one_source(*own.pinned, old.result)) {
    record.note = "its kernel source has changed in a file that kerf does not keep";
  } else {
    record.note = gap_of(fresh);
  }
  own.needs_new_pin = !record.note.empty();
  if (own.needs_new_pin) record.state = PairState::partly;
  if (!own.needs_new_pin && !options_.baseline.empty()) record.note = shared_file_note(old, fresh);
}

void NightPairs::conclude(OldSide side, const std::vector<JobGroup>& groups) {
  for (const JobGroup& group : groups) {
    const Job& fresh = *group.jobs.back();
    if (fresh.result.status != Status::ok) continue;
    NightCase& own = cases_.at(&fresh);
    PairRecord& record = own.records[side];
    record.cases = groups.size();
    // The pairs from before a failure of the old side still count.
    Result old = group.jobs.front()->result;
    if (!group.ratios.empty()) old.status = Status::ok;
    record.metrics = pair_figures({&old, &fresh.result, group.ratios}, policy_);
    if (!record.metrics.empty()) record.state = PairState::paired;
    if (side == OldSide::build) conclude_builds(*group.jobs.front(), fresh, own);
  }
}

bool NightPairs::is_paired(const Job& job) const {
  const PairRecords& records = cases_.at(&job).records;
  return std::ranges::any_of(records, [](const auto& entry) {
    const auto time = entry.second.metrics.find(time_metric);
    return entry.second.state == PairState::paired && entry.second.note.empty() &&
           time != entry.second.metrics.end() && time->second.log_ratios.size() >= fewest_pairs;
  });
}

PinMove NightPairs::pin_move(const Job& job, const NightCase& own, bool looks_slow) const {
  if (!own.pinned) return looks_slow ? PinMove::none : PinMove::first;
  if (!options_.baseline.empty() || !own.records.contains(OldSide::build)) return PinMove::none;
  if (own.needs_new_pin) return looks_slow ? PinMove::none : PinMove::moved;
  // The same build under other settings that cost nothing is pinned again, so as to be paired no
  // more.
  const bool is_same = own.records.at(OldSide::build).state == PairState::same;
  const auto record = own.records.find(is_same ? OldSide::settings : OldSide::build);
  if (record == own.records.end()) return PinMove::none;
  bool moves = false;
  for (const Comparison& each : judge_record(job.result, record->second, policy_)) {
    if (each.is_red()) return PinMove::none;
    moves |= (each.metric != enqueue_metric && each.verdict == Verdict::improvement) ||
             (each.metric == time_metric && is_same && each.verdict == Verdict::unchanged);
  }
  return moves ? PinMove::moved : PinMove::none;
}

void NightPairs::warn_of_unpaired() const {
  std::map<std::string, std::size_t> reasons;
  for (const auto& [job, own] : cases_) {
    const auto record = own.records.find(OldSide::build);
    if (record == own.records.end() || record->second.state == PairState::paired) continue;
    if (!record->second.note.empty()) ++reasons[record->second.note];
  }
  for (const auto& [reason, count] : reasons)
    caller_.observer.warn(fmt::format("history judges {}, as {}", counted(count, "case"), reason));
}

void NightPairs::store(Database& database, const Run& run) {
  for (const Job& job : plan_.jobs) {
    if (job.result.status != Status::ok) continue;
    if (gap_of(job).empty()) {
      build_of(*job.listing);
    } else if (!cases_.at(&job).records.contains(OldSide::build)) {
      cases_.at(&job).records[OldSide::build].note = gap_of(job);
    }
  }
  const CodeTexts cached(caller_.environment);
  const CodeTexts kept = CodeTexts::beside_builds(old_builds_.folder().path());
  for (const Job& job : plan_.jobs) {
    if (keeps_builds_) kept.copy_from(cached, job.result.device, job.result.context);
  }
  warn_of_unpaired();
  std::map<std::pair<std::string, std::string>, ResultId> ids;
  for (const Result& result : read_results(database, run.id))
    ids[{subject(result), result.device.driver_version}] = result.id;
  const auto id_of = [&](const Job& job) {
    return ids.at({subject(job.result), job.result.device.driver_version});
  };
  const auto is_measured = [](const Job& job) {
    return job.result.status == Status::ok && !job.result.launches.empty();
  };
  database.write([&] {
    for (const Job& job : plan_.jobs) {
      if (is_measured(job)) store_pairs(database, id_of(job), cases_.at(&job).records);
    }
  });

  // A build that looks slow must not become the measure of later ones.
  const HistoryIndex index(database, policy_.main_branch);
  std::set<ResultId> slow;
  for (const Comparison& each :
       judge_run(database, index, index.run(run.id), policy_).comparisons) {
    if (each.verdict == Verdict::regression || each.verdict == Verdict::missing || each.suspect)
      slow.insert(each.result);
  }
  database.write([&] {
    for (const Job& job : plan_.jobs) {
      if (!is_measured(job) || !gap_of(job).empty() || builds_.at(job.listing).hash.empty())
        continue;
      store_build(database, id_of(job), builds_.at(job.listing).hash,
                  pin_move(job, cases_.at(&job), slow.contains(id_of(job))));
    }
  });
}

}  // namespace kerf::session
