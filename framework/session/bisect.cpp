#include "session/bisect.hpp"

#include <algorithm>
#include <list>
#include <set>
#include <string>
#include <utility>

#include "base/error.hpp"
#include "base/git/repository.hpp"
#include "base/limits.hpp"
#include "base/program_cases.hpp"
#include "base/spelling.hpp"
#include "base/suite_path.hpp"
#include "base/system/files.hpp"
#include "base/system/supervision.hpp"
#include "base/text.hpp"
#include "report/table.hpp"
#include "report/verdict_wording.hpp"
#include "results/history/series.hpp"
#include "session/ab_session.hpp"
#include "session/bisect_state.hpp"
#include "session/inputs.hpp"
#include "session/recorder.hpp"
#include "sources/kind.hpp"

namespace kerf::session {
namespace {

// A range's two ends and its middle, and one to build the next middle in.
constexpr int most_copies = 4;

// A folder of the checkout in LD_LIBRARY_PATH would give both sides the checkout's libraries, so
// the copy's own goes before it.
Environment own_libraries(const Environment& environment, const Path& root, const Path& copy) {
  const auto given = variable(environment, "LD_LIBRARY_PATH");
  if (!given) return {};
  std::vector<std::string> folders;
  for (const std::string& folder : split(*given, ':')) {
    std::error_code unreadable;
    if (const auto place = place_below(root, std::filesystem::weakly_canonical(folder, unreadable));
        place && !folder.empty() && !unreadable)
      folders.push_back(copy / *place);
    folders.push_back(folder);
  }
  return {{"LD_LIBRARY_PATH", join(folders, ":")}};
}

Path packages_of(const Path& copy) { return copy.string() + "-installed/site-packages"; }

bool has_case_files(const Path& source) {
  return is_python_path(source.string()) || !python_kind.files_in_folder(source).empty();
}

// Builds commits, each in a fresh copy of the repository. A copy stays where it was built, as a
// plugin may find its libraries by absolute paths. Only the few that were used last are kept.
class BuiltCopies {
 public:
  // `git` is at the repository's root. `folder` is for this object alone.
  BuiltCopies(const Repository& git, const BisectOptions& options, const Path& folder)
      : git_(git), options_(options) {
    for (const std::string& source : options.selection.sources) {
      if (is_command_source(source)) {
        commands_.push_back(source);
        continue;
      }
      const auto place = place_below(git.folder, source);
      if (!place) {
        throw Error("{} is outside the repository; give each SOURCE relative to its root, {}",
                    source, git.folder);
      }
      sources_.push_back(*place);
    }
    for (int number = 0; number < most_copies; ++number)
      copies_.push_back({folder / std::to_string(number)});
  }

  // The commit as one side of a comparison, with those of the sources that it has. It is good
  // through the next call too. Throws Error if the commit does not build, or has no source,
  // or with `needs_all` lacks one.
  SideOptions side(const std::string& commit, bool needs_all = false) {
    auto copy = std::ranges::find(copies_, commit, &Copy::commit);
    if (copy == copies_.end()) {
      copy = copies_.begin();
      copy->commit.clear();
      build(commit, copy->folder);
    }
    SideOptions side{.sources = commands_,
                     .variables = own_libraries(git_.caller.environment, git_.folder, copy->folder),
                     .folder = copy->folder,
                     .checkout = git_.folder};
    for (const std::string& source : sources_) {
      std::error_code absent;
      const Path path = canonical(copy->folder / source, absent);
      if (absent && needs_all) throw Error("after the build, there is no {}", source);
      if (absent) continue;
      if (!place_below(copy->folder, path))
        throw Error("{} leads out of the copy, to {}, which all commits share", source,
                    path.string());
      side.sources.push_back(path);
      if (!has_case_files(path)) continue;
      // Its worker then imports the copy's modules and packages in place of anyone else's.
      side.variables["KERF_CHECKOUT"] = git_.folder;
      const auto given = variable(git_.caller.environment, "PYTHONPATH");
      side.variables["PYTHONPATH"] =
          packages_of(copy->folder).string() + (given ? ":" + *given : "");
    }
    if (side.sources.empty())
      throw Error("after the build, there is no {}", join(sources_, " or "));
    copy->commit = commit;
    copies_.splice(copies_.end(), copies_, copy);
    return side;
  }

 private:
  struct Copy {
    Path folder;
    std::string commit;  // empty unless it is built there
  };

  // From nothing, so that no file which an earlier commit built can pass for this one's.
  void build(const std::string& commit, const Path& folder) const {
    const Caller& caller = git_.caller;
    caller.observer.note("building " + short_commit(commit));
    remove_all(folder);
    copy_commit(git_, commit, folder);
    Environment environment = environment_for_copies(git_);
    for (const auto& [name, value] : own_libraries(environment, git_.folder, folder))
      environment[name] = value;
    remove_all(packages_of(folder));
    create_directories(packages_of(folder));
    run("the build", {.arguments = {"/bin/sh", "-c", options_.build},
                      .environment = environment,
                      .folder = folder});
    if (std::ranges::none_of(sources_, [&](auto& each) { return has_case_files(folder / each); }))
      return;
    // What this build has installed, the next one will replace.
    const std::string python = variable(environment, "KERF_PYTHON").value_or("python3");
    run("copying its packages",
        {.arguments = {python, "-P", "-m", "kerf._installed", packages_of(folder)},
         .environment = environment,
         .folder = folder});
  }

  void run(const char* what, Command command) const {
    command.cancellation = git_.caller.cancellation;
    const Ending ending = supervise(command, options_.build_timeout, limits::output_tail_bytes);
    if (ending.is_clean()) return;
    const std::string cause = ending.exit ? describe(*ending.exit)
                                          : "took longer than the --build-timeout of " +
                                                format_time(options_.build_timeout);
    throw Error("{}", trimmed(fmt::format("{} {}\n{}", what, cause, ending.output())));
  }

  const Repository& git_;
  const BisectOptions& options_;
  std::vector<std::string> commands_;
  std::vector<std::string> sources_;  // relative to the root
  std::list<Copy> copies_;            // the next to be replaced comes first
};

std::vector<std::string> commits_to_search(const Repository& git, const BisectOptions& options) {
  const char* hint = "; in a shallow clone, run `git fetch --unshallow`";
  const auto commit_of = [&](const char* option, const std::string& name) {
    if (const auto found = find_commit(git, name)) return *found;
    throw Error("{} '{}' is no commit of {}{}", option, name, git.folder, hint);
  };
  const std::string good = commit_of("--good", options.good);
  std::vector<std::string> line = line_of_commits(git, good, commit_of("--bad", options.bad));
  if (line.empty()) throw Error("--good and --bad have no ancestor in common{}", hint);
  if (line.size() == 1)
    throw Error("--bad must come after --good; give the older commit as --good");
  if (line.front() != good) {
    git.caller.observer.note(
        fmt::format("--good is on another branch, so {}, where the two fork, stands for it",
                    short_commit(line.front())));
  }
  return line;
}

std::string state_key(const Repository& git, std::span<const std::string> line,
                      const BisectOptions& options) {
  const MeasureOptions& measure = options.measure;
  const PolicyOptions& policy = options.policy;
  std::vector<std::string> parts{
      std::string(kerf_version()),
      git.folder,
      line.front(),
      line.back(),
      options.build,
      join(options.drivers.icds, "\n"),
      read_if_present(policy.file.value_or("kerf.yaml")).value_or(""),
      fmt::format("{} {} {} {} {}", options.build_timeout.count(), options.launches.value_or(0),
                  options.budget.value_or(Nanoseconds()).count(), policy.threshold.value_or(-1),
                  policy.enqueue_threshold.value_or(-1)),
      fmt::format("{} {} {} {} {} {} {} {} {}", measure.timeout.count(), measure.slice.time.count(),
                  measure.slice.most_samples, measure.launch.warm_up.count(),
                  measure.launch.fixed_warm_up, measure.launch.counters, measure.launch.guard_zones,
                  measure.drop_throttled, measure.isolate)};
  for (const Param& option : to_options(options.selection))
    parts.push_back(option.name + "=" + option.value);
  return join(parts, std::string(1, '\0'));
}

bool is_same_case(const Comparison& one, const Comparison& other) {
  return one.case_name == other.case_name && one.device_name == other.device_name &&
         one.driver_version == other.driver_version;
}

// Each case's time, and any other metric that is red where the time is not.
std::vector<BisectedFigure> figures_to_follow(const std::vector<Comparison>& ends) {
  std::vector<BisectedFigure> figures;
  for (const Comparison& each : ends) {
    const auto is_red_time = [&](const Comparison& other) {
      return is_same_case(each, other) && other.metric == time_metric && other.is_red();
    };
    if (each.metric == time_metric || (each.is_red() && std::ranges::none_of(ends, is_red_time)))
      figures.push_back({each});
  }
  return figures;
}

class BisectSession {
 public:
  BisectSession(const Repository& git, const BisectOptions& options)
      : git_(git),
        caller_(git.caller),
        measuring_(options),
        renames_(renames_for(caller_, options.policy, options.database)),
        line_(commits_to_search(git, options)),
        state_(caller_, state_key(git, line_, options)),
        copies_(git, options, state_.copies()),
        found_{line_.front(), line_.back()} {}

  Bisection search() {
    caller_.observer.note(fmt::format("searching {} after {}", counted(line_.size() - 1, "commit"),
                                      short_commit(line_.front())));
    found_.figures = figures_to_follow(compare_ends());
    leave_out_level_cases();
    for (BisectedFigure& figure : found_.figures) {
      if (figure.ends.ratio) follow(figure);
    }
    state_.forget();
    return found_;
  }

 private:
  static std::string pair_name(const std::string& before, const std::string& after,
                               std::size_t attempt) {
    return fmt::format("{} {} {}", before, after, attempt);
  }

  // A failure here is not recorded: its cause is as likely in the machine, and may be mended.
  const std::vector<Comparison>& compare_ends() {
    const std::string name = pair_name(found_.good, found_.bad, 0);
    if (const BisectRecord* known = state_.find(name)) return known->comparisons;
    const auto side_of = [&](const char* option, const std::string& commit) {
      try {
        return copies_.side(commit, commit == found_.bad);
      } catch (const Error& error) {
        throw Error("{} {}: {}", option, short_commit(commit), error.what());
      }
    };
    const SideOptions bad = side_of("--bad", found_.bad);
    std::vector<Comparison> ends = measure({side_of("--good", found_.good), bad});
    if (std::ranges::none_of(ends, [](const Comparison& each) { return each.ratio.has_value(); })) {
      throw Error("no case can be measured at both --good and --bad{}",
                  ends.empty() ? ", as all are skipped" : "; " + absence(ends.front()));
    }
    return state_.keep(name, {.comparisons = std::move(ends)}).comparisons;
  }

  static std::string absence(const Comparison& each) {
    return fmt::format("{} is {}{}", each.case_name, to_string(each.verdict),
                       each.reasons.empty() ? "" : " (" + first_line(message_of(each)) + ")");
  }

  // It only saves time, and so is not done where the selection could then be refused: a filter has
  // a limit, and --param needs a case that has it.
  void leave_out_level_cases() {
    constexpr std::size_t longest_filter = 2000;
    std::set<std::string> patterns;
    for (const BisectedFigure& figure : found_.figures) {
      const Comparison& ends = figure.ends;
      if (ends.ratio && may_hold_step({*ends.ratio, ends.verdict}, ends.threshold))
        patterns.insert(exact_pattern(ends.case_name));
    }
    const std::string filter = join({patterns.begin(), patterns.end()}, "|");
    if (filter.size() <= longest_filter && measuring_.selection.params.empty())
      measuring_.selection.filter = filter;
  }

  void follow(BisectedFigure& figure) {
    const Comparison& ends = figure.ends;
    const PairReading whole{*ends.ratio, ends.verdict};
    const CommitProbe probe{[&](const std::string& before, const std::string& after,
                                std::size_t attempt) { return read(ends, before, after, attempt); },
                            [&](const std::string& parent, const std::string& commit) {
                              return merged_line(git_, parent, commit);
                            }};
    figure.steps = find_commit_steps(line_, whole, ends.threshold, probe);
    figure.unexplained = unexplained_ratio(whole, figure.steps, ends.threshold);
    for (const CommitStep& step : figure.steps) {
      for (const std::string& commit : step.commits) {
        found_.subjects[commit] =
            git_.ask({"log", "-1", "--no-show-signature", "--format=%s", commit, "--"});
      }
    }
  }

  std::optional<PairReading> read(const Comparison& figure, const std::string& before,
                                  const std::string& after, std::size_t attempt) {
    const std::string name = pair_name(before, after, attempt);
    const BisectRecord* record = state_.find(name);
    if (record == nullptr) {
      const auto first = try_to_build(before);
      const auto second = first ? try_to_build(after) : std::nullopt;
      if (!first || !second) return std::nullopt;
      caller_.observer.note(
          fmt::format("measuring {} against {}", short_commit(after), short_commit(before)));
      record = &state_.keep(name, try_to_measure({*first, *second}));
    }
    std::string problem = record->problem;
    bool is_new = false;
    for (const Comparison& each : record->comparisons) {
      if (!is_same_case(each, figure)) continue;
      if (each.ratio && each.metric == figure.metric) {
        caller_.observer.note(fmt::format("{} from {} to {}: {}, {}", figure.case_name,
                                          short_commit(before), short_commit(after),
                                          format_change(*each.ratio), to_string(each.verdict)));
        return PairReading{*each.ratio, each.verdict};
      }
      if (!each.ratio) problem = absence(each);
      is_new = each.verdict == Verdict::added;
    }
    skip(is_new ? before : after,
         problem.empty() ? fmt::format("{} has no {}", figure.case_name, figure.metric) : problem);
    return std::nullopt;
  }

  std::optional<SideOptions> try_to_build(const std::string& commit) {
    try {
      if (state_.find(commit) == nullptr) return copies_.side(commit);
    } catch (const Error& error) {
      state_.keep(commit, {error.what()});
    }
    skip(commit, state_.find(commit)->problem);
    return std::nullopt;
  }

  void skip(const std::string& commit, const std::string& reason) {
    if (found_.skipped.emplace(commit, reason).second)
      caller_.observer.note(
          fmt::format("skipping {}: {}", short_commit(commit), first_line(reason)));
  }

  // A commit may have no such case yet, or a plugin that does not load.
  BisectRecord try_to_measure(const std::array<SideOptions, 2>& sides) const {
    try {
      return {.comparisons = measure(sides)};
    } catch (const Error& error) {
      return {error.what()};
    }
  }

  std::vector<Comparison> measure(const std::array<SideOptions, 2>& sides) const {
    Run run;
    MeasuringOptions options = measuring_;
    options.selection.filter = with_other_names(options.selection.filter, renames_);
    const AbSession session(caller_, sides, options, run);
    Recorder recorder(caller_, nullptr, run, measuring_.concurrent);
    std::vector<Comparison> found = *session.measure(recorder.observer(), renames_).comparisons;
    for (Comparison& each : found) each.case_name = current_name(each.case_name, renames_);
    return found;
  }

  const Repository& git_;
  const Caller& caller_;
  MeasuringOptions measuring_;
  Renames renames_;
  std::vector<std::string> line_;
  BisectState state_;
  BuiltCopies copies_;
  Bisection found_;
};

}  // namespace

Bisection bisect(const Caller& caller, const BisectOptions& options) {
  if (options.selection.sources.empty() || options.good.empty() || options.bad.empty() ||
      options.build.empty()) {
    throw Error(
        "bisect needs a SOURCE or --command, --good, --bad and --build; if there is nothing to "
        "build, give `--build true`");
  }
  // A mistake in these must not wait for two builds.
  check_measuring(options.measure);
  load_policy(options.policy);
  const Repository git{
      caller, Repository{caller, options.repository}.ask({"rev-parse", "--show-toplevel"})};
  return BisectSession(git, options).search();
}

}  // namespace kerf::session
