#include "session/ab_session.hpp"

#include <unistd.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/context.hpp"
#include "base/error.hpp"
#include "base/program_cases.hpp"
#include "results/builds/build_folder.hpp"
#include "runner/compare_sides.hpp"
#include "runner/secrets.hpp"
#include "session/inputs.hpp"
#include "session/recorder.hpp"
#include "session/reproducers.hpp"
#include "sources/survey.hpp"
#include "verdict/gate/drivers.hpp"
#include "verdict/gate/sides.hpp"
#include "worker/device/backends.hpp"

namespace kerf::session {
namespace {

// Keeps the targets that have a counterpart: the same device, at best under the same driver. A lone
// device on each side faces the other, whatever the two are.
void pair_up_devices(std::vector<Target>& a, std::vector<Target>& b) {
  if (a.size() == 1 && b.size() == 1) return;
  std::vector<Target> paired_a;
  std::vector<Target> paired_b;
  for (const Target& target : b) {
    auto found =
        std::ranges::find_if(a, [&](const Target& each) { return each.device == target.device; });
    if (found == a.end()) {
      found = std::ranges::find_if(
          a, [&](const Target& each) { return each.device.id == target.device.id; });
    }
    if (found == a.end()) continue;
    paired_a.push_back(*found);
    paired_b.push_back(target);
    a.erase(found);
  }
  if (paired_a.empty()) {
    throw Error(
        "the sides have no device in common; leave each side one, with --device, --backend-a "
        "and -b, or --icd-a and -b");
  }
  a = std::move(paired_a);
  b = std::move(paired_b);
}

// Beside devices, the host faces itself, even if only one side has executables: their cases are
// then new or missing.
void pair_up(std::vector<Target>& a, std::vector<Target>& b) {
  const bool on_a = a.back().is_host;
  const bool on_b = b.back().is_host;
  if (a.front().is_host || b.front().is_host || (!on_a && !on_b)) return pair_up_devices(a, b);
  const std::array hosts{(on_a ? a : b).back(), (on_b ? b : a).back()};
  if (on_a) a.pop_back();
  if (on_b) b.pop_back();
  pair_up_devices(a, b);
  a.push_back(hosts[0]);
  b.push_back(hosts[1]);
}

// Cases pair up under their current names, unless one side has two that would then be one.
std::map<std::string, std::string> pairing_names(std::span<const std::vector<Job>> jobs,
                                                 const Renames& renames) {
  std::map<std::string, std::string> names;
  std::set<std::string> ambiguous;
  for (const std::vector<Job>& side : jobs) {
    std::map<std::string, std::string> owners;
    for (const Job& job : side) {
      const std::string& name = job.result.definition.name;
      const std::string& current = names[name] = current_name(name, renames);
      if (owners.emplace(current, name).first->second != name) ambiguous.insert(current);
    }
  }
  for (auto& [name, current] : names) {
    if (ambiguous.contains(current)) current = name;
  }
  return names;
}

Sides sides_of(const JobGroup& group) {
  if (group.jobs.size() == 2) return group.sides();
  const Result* only = &group.jobs[0]->result;
  return only->side == Side::a ? Sides{.a = only} : Sides{.b = only};
}

bool are_unlike_files(const Path& one, const Path& other) {
  BuildReader reader;
  std::error_code absent;
  return is_regular_file(one, absent) && is_regular_file(other, absent) &&
         reader.file(one).digest != reader.file(other).digest;
}

// Two sources at the same place of two trees, as base/bench.py and bench.py are, must not both have
// used a file of one tree, if the other has a different one at that place.
void refuse_borrowed_files(const Job& a, const Job& b) {
  std::array roots{Path(a.listing->path).lexically_normal(),
                   Path(b.listing->path).lexically_normal()};
  while (roots[0] != roots[1] && roots[0].filename() == roots[1].filename())
    roots = {roots[0].parent_path(), roots[1].parent_path()};
  // One tree may lie in the other.
  if (roots[0].native().size() < roots[1].native().size()) std::swap(roots[0], roots[1]);
  for (const std::string& file : a.files) {
    const std::size_t owner = place_below(roots[0], file) ? 0 : 1;
    const auto place = place_below(roots.at(owner), file);
    if (!place || !b.files.contains(file)) continue;
    if (const Path twin = roots.at(1 - owner) / *place; are_unlike_files(twin, file)) {
      throw Error(
          "both sides used {}, and neither {}, which differs; open a file by its source's own "
          "folder, and give each side its modules or libraries with --env-a and --env-b",
          file, twin.string());
    }
  }
}

// Copies of two commits must not both have used a file of the checkout that one has otherwise.
void refuse_files_of_checkout(const Job& own, const Job& other, const Path& checkout) {
  for (const std::string& file : own.files) {
    const auto place = place_below(checkout, file);
    if (!place || !other.files.contains(file) || place_below(own.target->folder, file)) continue;
    if (are_unlike_files(own.target->folder / *place, file))
      throw Error(
          "both commits used {} of the checkout, and not their own; name it by a relative path",
          file);
  }
}

// Scripts that its environment has installed, such as pytest, come with an interpreter.
Environment variables_of(const SideOptions& side, const Caller& caller) {
  Environment variables = side.variables;
  if (!side.python) return variables;
  Path python = *side.python;
  if (std::error_code absent; is_directory(python, absent)) python /= "bin/python";
  if (python.has_parent_path()) {
    python = absolute(python);  // not its target: a link is all that makes a virtual environment
    if (access(python.c_str(), X_OK) != 0)
      throw Error("cannot run the interpreter {}: {}", python.string(), system_error_text());
    variables.emplace("PATH", python.parent_path().string() + ":" +
                                  variable(caller.environment, "PATH").value_or("/usr/bin:/bin"));
  }
  variables["KERF_PYTHON"] = python;
  return variables;
}

std::vector<Target> targets_of(const SideOptions& side, Survey& survey, DriverOptions drivers,
                               const Selection& selection, std::span<const Listing> listings) {
  if (!side.icd) return survey.devices({drivers.icds}, drivers.required, selection, listings);
  drivers.required.emplace_back();  // any device, even for executables alone
  try {
    return survey.devices({{*side.icd}, false}, drivers.required, selection, listings);
  } catch (const Error& error) {
    throw Error("under the driver {}: {}", *side.icd, error.what());
  }
}

// So that a side's first shader has a device. None if the sides have no back end in common, as then
// the kernels of one are to be held against the shaders of the other.
std::optional<std::set<std::string>> backends_of_both(std::span<const Listing> one,
                                                      std::span<const Listing> other) {
  std::set<std::string> all = backends_for(one);
  std::set<std::string> shared = backends_for(other);
  if (all.empty() || shared.empty()) return std::set<std::string>();
  all.merge(shared);  // which leaves those that both have
  return shared.empty() ? std::nullopt : std::optional(all);
}

// An executable's benchmarks run on the host, and would find the installed drivers on every side.
void show_driver_to_host(std::vector<Target>& targets, const Path& scratch) {
  const Target& own = targets.front();
  Target& host = targets.back();
  host.environment = own.environment;
  find_backend_names(own.driver.backend)
      ->show_only(own.driver, own.device, scratch, host.environment);
  host.device.driver_version = own.device.driver_version;
}

// A program's kernels share its runs, and so count as a few cases however many they are.
std::int64_t count_for_budget(std::span<const JobGroup> groups) {
  constexpr std::int64_t most_of_program = 16;
  std::map<std::pair<const Target*, std::string>, std::int64_t> counts;
  for (const JobGroup& group : groups) {
    const Case& definition = group.jobs.back()->result.definition;
    ++counts[{group.jobs.back()->target, whole_of(definition).value_or(definition.name)}];
  }
  std::int64_t sum = 0;
  for (const auto& entry : counts) sum += std::min(entry.second, most_of_program);
  return sum;
}

}  // namespace

AbSession::AbSession(const Caller& caller, std::span<const SideOptions> sides,
                     const MeasuringOptions& options, Run& run)
    : caller_(caller),
      options_(options),
      policy_(load_policy(options.policy, caller.observer)),
      measure_(options.measure),
      sides_(sides.size()) {
  measure_.notes_files = true;
  check_measuring(options.measure);
  Selection selection = run.selection = options.selection;
  run.selection.sources.clear();
  for (const SideOptions& side : sides) {
    for (const std::string& source : side.sources)
      run.selection.sources.push_back(storable_source(source, caller.environment));
  }
  Survey survey(caller, options.measure.timeout, run.faults);
  // Two programs face each other, whatever their names.
  if (std::ranges::all_of(sides, [](const SideOptions& side) {
        return side.sources.size() == 1 && is_command_source(side.sources[0]);
      }))
    survey.program_name = program_name_in(sides[1].sources[0]);
  const auto turn_to = [&](const SideOptions& side) {
    survey.environment = variables_of(side, caller);
    survey.environment.insert(caller.environment.begin(), caller.environment.end());
    survey.folder = side.folder;
    survey.checkout = side.checkout;
    selection.sources = side.sources;
    selection.backends = side.backends.empty() ? run.selection.backends : side.backends;
  };
  for (std::size_t at = 0; at < sides.size(); ++at) {
    turn_to(sides[at]);
    sides_[at].listings = survey.cases(selection);
  }
  survey.shared_backends = backends_of_both(sides_[0].listings, sides_[1].listings);
  for (std::size_t at = 0; at < sides.size(); ++at) {
    const SideOptions& side = sides[at];
    SidePlan& own = sides_[at];
    turn_to(side);
    own.checkout = side.checkout;
    own.targets = targets_of(side, survey, options.drivers, selection, own.listings);
    run.context.merge(Context(survey.machine()));
    for (Target& target : own.targets) target.folder = side.folder;
    if (side.icd && own.targets.back().is_host && !own.targets.front().is_host)
      show_driver_to_host(own.targets, own.scratch.emplace().path());
  }
  if (sides[0].folder.empty()) refuse_shadowed_files(sides_[0].listings, sides_[1].listings);
  if (sides[1].folder.empty()) refuse_shadowed_files(sides_[1].listings, sides_[0].listings);
  selection.backends.clear();  // each side's targets are chosen
  // The first side keeps the devices that all have, and then gives the others its order.
  for (SidePlan& other : std::span(sides_).subspan(1)) pair_up(sides_[0].targets, other.targets);
  for (SidePlan& other : std::span(sides_).subspan(1)) pair_up(other.targets, sides_[0].targets);
  for (std::size_t at = 0; at < sides.size(); ++at) plan_side(at, sides[at], selection);
  note_too_large(caller, sides_[1].plan);
}

void AbSession::plan_side(std::size_t position, const SideOptions& side,
                          const Selection& selection) {
  SidePlan& own = sides_[position];
  own.plan = plan_on_idle_machine(caller_, own.targets, own.listings, selection, measure_,
                                  options_.concurrent);
  for (Job& job : own.plan.jobs) {
    Context& context = job.result.context;
    job.result.side = side_at(position);
    if (side.icd) context[icd_key] = *side.icd;
    if (side.python) context["interpreter"] = *side.python;
    for (const auto& [name, value] : side.variables)
      context[std::string(variable_prefix) + name] = storable_value(name, value);
  }
}

bool AbSession::has_same_devices() const {
  return std::ranges::all_of(sides_, [&](const SidePlan& each) {
    return each.targets.front().device.id == sides_[0].targets.front().device.id;
  });
}

AbSession::Jobs AbSession::fresh_jobs() const {
  Jobs jobs;
  for (const SidePlan& side : sides_) jobs.push_back(side.plan.jobs);
  return jobs;
}

// One for each case on each device, with the jobs in the order of their sides.
std::vector<JobGroup> AbSession::groups_of(Jobs& jobs, const Renames& names) const {
  std::vector<JobGroup> groups;
  std::map<std::pair<std::ptrdiff_t, std::string>, std::size_t> positions;
  for (std::size_t side = jobs.size(); side-- > 0;) {
    for (Job& job : jobs[side]) {
      const auto [position, fresh] = positions.try_emplace(
          {job.target - sides_[side].targets.data(), names.at(job.result.definition.name)},
          groups.size());
      std::vector<Job*>& group = (fresh ? groups.emplace_back() : groups[position->second]).jobs;
      group.insert(group.begin(), &job);
    }
  }
  return groups;
}

Outcome AbSession::measure_drivers(const Observer& observer, const Path& reproducers) const {
  Jobs jobs = fresh_jobs();
  std::vector<JobGroup> groups = groups_of(jobs, pairing_names(jobs, {}));
  std::map<const Result*, std::vector<const Result*>> peers;
  for (JobGroup& group : groups) {
    group.are_peers = true;
    std::vector<const Result*>& own = peers[&group.jobs[0]->result];
    for (const Job* job : group.jobs) own.push_back(&job->result);
  }
  const std::size_t verdicts = count_verdicts(groups.size(), sides_.size());
  WorkerPools pools(measure_, worker_processes(caller_));
  compare_sides(pools, observer, groups,
                {.fewest = options_.launches.value_or(fewest_pairs),
                 .most = options_.launches.value_or(most_pairs),
                 .is_open =
                     [&](const Sides& sides) {
                       return needs_more_turns(peers.at(sides.a), verdicts, policy_);
                     },
                 .budget = options_.budget,
                 .share_for_more = 0.75});  // which keeps it within twice a plain run
  pools.dismiss_idle_workers();
  Outcome outcome{.run = {.spent = pools.spent()}, .results = std::vector<Result>()};
  for (const JobGroup& group : groups) {
    for (const Job* job : group.jobs) outcome.results->push_back(job->result);
  }
  Qualification& found = outcome.qualification.emplace(qualify(*outcome.results, {}, policy_));
  outcome.comparisons = found.comparisons();
  write_reproducers(caller_, groups, measure_, reproducers, found);
  return outcome;
}

Outcome AbSession::measure(const Observer& observer, const Renames& renames) const {
  Jobs jobs = fresh_jobs();
  const auto names = pairing_names(jobs, renames);
  std::vector<JobGroup> groups = groups_of(jobs, names);
  std::vector<JobGroup*> added;
  std::vector<JobGroup> paired;
  for (JobGroup& group : groups) {
    if (group.jobs.size() == 2) paired.push_back(group);
    if (sides_of(group).a == nullptr) added.push_back(&group);
  }
  WorkerPools pools(measure_, worker_processes(caller_));
  // A new case has nothing to be held against, but it must still work.
  measure_in_rounds(pools, observer, added, {.launches = 1});
  compare_sides(pools, observer, paired,
                {.fewest = options_.launches.value_or(fewest_pairs),
                 .most = options_.launches.value_or(most_pairs),
                 .is_open = while_inconclusive(policy_, groups.size()),
                 .budget = options_.budget.value_or(
                     std::chrono::seconds(4) * std::max<std::int64_t>(count_for_budget(paired), 4)),
                 .looks_changed = has_signs_of_change(policy_, groups.size())});

  for (const JobGroup& group : paired) {
    refuse_borrowed_files(*group.jobs[0], *group.jobs[1]);
    for (const std::size_t side : {0U, 1U}) {
      if (!sides_[side].checkout.empty())
        refuse_files_of_checkout(*group.jobs[side], *group.jobs[1 - side], sides_[side].checkout);
    }
  }

  Outcome outcome{.run = {.spent = pools.spent()},
                  .results = std::vector<Result>(),
                  .comparisons = std::vector<Comparison>()};
  auto measured = paired.begin();
  for (JobGroup& group : groups) {
    if (group.jobs.size() == 2) group = *measured++;
    // A kernel that has been replaced shows in its program's time.
    if (const Case& own = group.jobs[0]->result.definition;
        sides_of(group).b == nullptr && has_tag(own, kernel_tag) && names.contains(*whole_of(own)))
      continue;
    for (Comparison& each : judge_sides(sides_of(group), groups.size(), policy_))
      outcome.comparisons->push_back(std::move(each));
    if (sides_of(group).b == nullptr) continue;  // never measured
    for (const Job* job : group.jobs) outcome.results->push_back(job->result);
  }
  return outcome;
}

}  // namespace kerf::session
