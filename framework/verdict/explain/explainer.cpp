#include "verdict/explain/explainer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <string>

#include "base/context.hpp"
#include "base/error.hpp"
#include "base/git/repository.hpp"
#include "base/suite_path.hpp"
#include "base/system/supervision.hpp"
#include "base/text.hpp"
#include "results/history/pins.hpp"
#include "results/store/reader.hpp"
#include "verdict/explain/changed_places.hpp"
#include "worker/compile/code_texts.hpp"

namespace kerf {
namespace {

// Throws Error if the program `diff` cannot be run.
std::string file_diff(const Caller& caller, const EmbeddedHeader& before,
                      const EmbeddedHeader& after) {
  constexpr std::size_t most_bytes = std::size_t{32} << 20;
  if (before.text == after.text) return {};
  const TemporaryFolder folder;
  Command command{.arguments = {"diff", "--unified=2", "--text"},
                  .environment = caller.environment,
                  .cancellation = caller.cancellation};
  for (const EmbeddedHeader* side : {&before, &after}) {
    const Path path = folder.path() / (side == &before ? "a" : "b");
    write_file(path,
               side->text.empty() || side->text.ends_with('\n') ? side->text : side->text + '\n');
    const std::string label = Path(side->name).filename();
    command.arguments.insert(command.arguments.end(), {"--label=" + printable(label), path});
  }
  const Ending ending = supervise(command, std::chrono::seconds(20), most_bytes);
  if (!ending.exit || ending.exit->code > 1) throw Error("diff failed: {}", ending.err);
  return ending.out;
}

// Files face those of the same name, and the others face each other in their order.
std::vector<FileVersions> facing(CodeTexts::Files before, CodeTexts::Files after) {
  std::vector<FileVersions> files;
  std::erase_if(after, [&](const EmbeddedHeader& fresh) {
    const auto old = std::ranges::find(before, fresh.name, &EmbeddedHeader::name);
    if (old == before.end()) return false;
    files.push_back({*old, fresh});
    before.erase(old);
    return true;
  });
  const std::size_t count = std::max(before.size(), after.size());
  for (auto* side : {&before, &after}) side->resize(count, {"(none)"});
  for (std::size_t at = 0; at < count; ++at) files.push_back({before[at], after[at]});
  return files;
}

// A long one is cut.
std::string one_diff(const std::vector<std::string>& diffs) {
  constexpr std::size_t most_lines = 400;
  const std::string all = join(diffs, "");
  std::vector<std::string> lines = split(valid_utf8(all), '\n');
  if (lines.size() <= most_lines + 1) return valid_utf8(all);
  const std::size_t rest = lines.size() - 1 - most_lines;
  lines.resize(most_lines);
  return fmt::format("{}\n... and {} more\n", join(lines, "\n"), counted(rest, "line"));
}

std::vector<std::string> kernels_in(const Explanation& found) {
  std::vector<std::string> kernels;
  kernels.reserve(found.figures.size());
  for (const KernelFigure& figure : found.figures) kernels.push_back(figure.kernel);
  return kernels;
}

std::string in_files(std::vector<FileVersions> files, const Explanation& found) {
  constexpr std::size_t most_bytes = 200;
  // A suite has other cases too, and the context tells better what became of this one.
  if (!found.code_changes.empty())
    std::erase_if(files, [](const FileVersions& each) { return is_suite_path(each.after.name); });
  const std::string places = join(changed_places(files, kernels_in(found)), ", or in ");
  return places.empty() ? "" : "the source, in " + shortened(places, most_bytes);
}

std::string from_to(const std::string& what, const ContextChange& change) {
  const auto shown = [](const std::string& value) {
    return value.empty() ? "(unset)" : shortened(value, 60);
  };
  return fmt::format("{}, from {} to {}", what, shown(change.before), shown(change.after));
}

// `in_source` is the part of the source whose change can have reached the timed kernels, if any.
std::string in_code(const Explanation& found, const std::string& in_source) {
  if (!in_source.empty()) return in_source;
  if (!found.code_changes.empty()) {
    const ContextChange& change = found.code_changes.front();
    return from_to("the " + join(split(change.key, '_'), " "), change);
  }
  return found.changed_files.empty() ? "" : "the file " + found.changed_files.front();
}

std::string in_driver(const Explanation& found) {
  std::vector<std::string> parts;
  for (const ContextChange& change : found.driver_changes) {
    parts.push_back(from_to(change.key.starts_with("env.")
                                ? "the driver's setting " + change.key.substr(4)
                            : change.key == driver_build_key ? "the driver's library"
                            : change.key == "compiler"       ? "the compiler"
                                                             : "the driver's version",
                            change));
  }
  return join(parts, ", and in ");
}

std::string in_machine(const Explanation& found) {
  for (const MetricChange& moved : found.comparison.moved) {
    const auto figures = [&] {
      return fmt::format("from {:.0f} to {:.0f}", moved.before, moved.after);
    };
    if (moved.name == own::gpu_other_processes.name)
      return "the number of other processes on the GPU, " + figures();
    if (moved.name == own::gpu_clock.name) return "the GPU's clock, " + figures() + " MHz";
  }
  const auto& others = found.other_changes;
  return others.empty() ? "" : from_to("the run's " + others.front().key, others.front());
}

// A verdict from pairs has shown where the cause lies, and leads.
std::string likeliest_cause(const Explanation& found, const std::string& in_source) {
  if (!found.base_run) return "There is no earlier result to hold it against.";
  const Comparison& judged = found.comparison;
  const std::string code = in_code(found, in_source);
  const std::string driver = in_driver(found);
  const std::string machine = in_machine(found);
  std::vector<std::string> changes{code, driver, machine};
  if (judged.cause == Cause::code) changes = {code.empty() ? "the build" : code};
  if (judged.cause == Cause::driver) changes = {driver};
  if (judged.cause == Cause::machine) changes = {machine};
  std::erase(changes, "");
  if (changes.empty() && judged.cause == Cause::environment)
    return "Neither the build nor the machine is slower, so look at what else the case reads, such "
           "as files, variables and libraries.";
  if (changes.empty() && judged.cause == Cause::machine)
    return "The likeliest cause is the machine: the build is not slower than the old one.";
  if (changes.empty() && !found.source_diff.empty())
    return "The source changed only in comments, layout or code that the timed kernels do not use.";
  if (changes.empty() && !found.commits.empty())
    return "Nothing that kerf knows of changed but the commit, so look at the host's code.";
  if (changes.empty()) return "Nothing that kerf knows of changed.";
  if (judged.verdict == Verdict::unchanged && !judged.cause)
    return fmt::format("Its time is unchanged, despite a change in {}.", changes.front());
  const bool has_second_cause = !judged.cause && !code.empty() && !driver.empty();
  return fmt::format("The likeliest cause is a change in {}{}.", changes.front(),
                     has_second_cause ? "; but there is also one in " + driver : "");
}

void sort_changes(std::vector<ContextChange> changes, Explanation& found) {
  for (ContextChange& change : changes) {
    const std::string& key = change.key;
    if (key == source_hash_key || key.starts_with(output_key)) continue;
    const bool is_driver = is_driver_change(change);
    const bool is_code =
        std::ranges::count(split("build_options grid scalars reset python instances", ' '), key) >
        0;
    (is_driver ? found.driver_changes
     : is_code ? found.code_changes
               : found.other_changes)
        .push_back(std::move(change));
  }
}

// A kernel's time follows from its share.
void add_figures(const Result& result, std::optional<double> KernelFigure::*side,
                 std::vector<KernelFigure>& figures) {
  const std::vector<Metric> metrics = median_metrics(result);
  const auto sum = std::ranges::find(metrics, own::command_sum.name, &Metric::name);
  const auto device_ns = sum != metrics.end() ? sum->value : medians_of(result).device_ns;
  for (Metric metric : metrics) {
    const OwnMetric* kind = find_own_metric(metric.name);
    if (kind != nullptr && kind->least_step == own::never) continue;
    std::string kernel;
    if (kind != nullptr && kind->per_kernel) {
      kernel = metric.name.substr(kind->name.size() + 1);
      metric.name = kind->name;
    }
    if (metric.name == own::share.name) {
      if (!device_ns) continue;
      metric = {time_metric, "ns", Better::lower, *device_ns * metric.value / 100};
    }
    auto known = std::ranges::find_if(figures, [&](const KernelFigure& each) {
      return each.kernel == kernel && each.name == metric.name;
    });
    if (known == figures.end()) known = figures.insert(known, {kernel, metric.name, metric.unit});
    (*known).*side = metric.value;
  }
}

bool is_text(const std::string& bytes) {
  constexpr std::size_t most_bytes = std::size_t{1} << 20;
  return bytes.size() <= most_bytes && valid_utf8(bytes) == bytes;
}

struct Stored {
  Run run;
  Result result;
};

class Explainer {
 public:
  Explainer(const Caller& caller, Database& database, const HistoryIndex& index,
            const BuildFolder& builds)
      : caller_(caller),
        database_(database),
        index_(index),
        builds_(builds),
        texts_{CodeTexts::beside_builds(builds_.path()), CodeTexts(caller.environment)} {}

  Explanation explain(const Comparison& comparison, RunId run, bool with_assembly) {
    Explanation found{.comparison = comparison, .run = index_.run(run)};
    std::string in_source;
    if (const auto [base, result] = sides_of(comparison, run); base != 0 && result != 0) {
      const Stored old = stored(base);
      const Stored fresh = stored(result);
      found.base_run = old.run;
      const auto changes = context_changes(old.run, old.result, fresh.run, fresh.result);
      if (std::ranges::count(changes, source_hash_key, &ContextChange::key) > 0)
        in_source = "the kernel source";
      sort_changes(changes, found);
      add_commits(old.run, fresh.run, found);
      add_figures(old.result, &KernelFigure::before, found.figures);
      add_figures(fresh.result, &KernelFigure::after, found.figures);
      std::ranges::stable_sort(found.figures, {}, [](const KernelFigure& each) {
        return std::tuple(each.kernel.empty(), each.kernel, each.name != time_metric);
      });
      try {
        const std::vector<FileVersions> files = add_code(old, fresh, found);
        if (!found.source_diff.empty()) in_source = in_files(files, found);
        if (with_assembly) add_assembly(old.result, fresh.result, found);
      } catch (const Error& error) {
        found.notes.push_back(fmt::format("The code cannot be compared: {}.", error.what()));
      }
    }
    found.summary = comparison.verdict == Verdict::missing ? "It has no result in this run."
                                                           : likeliest_cause(found, in_source);
    return found;
  }

 private:
  Stored stored(ResultId id) {
    return {index_.run(run_of_result(database_, id)), read_result(database_, id)};
  }

  std::pair<ResultId, ResultId> sides_of(const Comparison& comparison, RunId run) {
    std::pair sides{comparison.base_result, comparison.result};
    if (index_.run(run).kind == RunKind::ab) {
      for (const Result& each : read_results(database_, run)) {
        if (each.definition.name != comparison.case_name ||
            (each.side != Side::a && each.device.driver_version != comparison.driver_version))
          continue;
        ResultId& side = each.side == Side::a ? sides.first : sides.second;
        if (side == 0 || device_name(each.device.id) == comparison.device_name) side = each.id;
      }
    } else if (comparison.basis == Basis::pairs && comparison.cause != Cause::driver &&
               !read_pair_records(database_, sides.second)[OldSide::build].base_build.empty()) {
      // It was measured against the pinned build, which may be older than the last night.
      if (!pins_) pins_.emplace(database_, index_);
      const auto [its_run, result] = stored(sides.second);
      if (const KeptResult* pin = pins_->of(result, its_run)) sides.first = pin->result;
    }
    return sides;
  }

  std::vector<FileVersions> add_code(const Stored& old, const Stored& fresh, Explanation& found) {
    const auto sources = [&](const Result& result) {
      const auto kept = texts_[0].sources(result.context);
      return kept ? kept : texts_[1].sources(result.context);
    };
    auto before = sources(old.result);
    auto after = sources(fresh.result);
    const bool are_kept = before && after;
    if (!are_kept) before = after = CodeTexts::Files();
    add_build_files(old, fresh, *before, *after, found);
    std::vector<FileVersions> files = facing(*before, *after);
    std::vector<std::string> diffs;
    diffs.reserve(files.size());
    for (const auto& [was, is] : files) diffs.push_back(file_diff(caller_, was, is));
    found.source_diff = one_diff(diffs);
    if (!found.source_diff.empty())
      found.own_diff = one_diff(diffs_that_reach(diffs, files, kernels_in(found)));
    if (!are_kept && found.source_diff.empty() &&
        source_hash(old.result) != source_hash(fresh.result)) {
      found.notes.emplace_back(
          "One side's source is neither beside the kept builds nor in this machine's cache; "
          "`kerf run --compare` keeps it.");
    }
    return files;
  }

  void add_build_files(const Stored& old, const Stored& fresh, CodeTexts::Files& before,
                       CodeTexts::Files& after, Explanation& found) {
    const std::array hashes{read_build(database_, old.result.id),
                            read_build(database_, fresh.result.id)};
    if (hashes[0].empty() || hashes[1].empty() || hashes[0] == hashes[1]) return;
    try {
      const std::array builds{builds_.read(hashes[0]), builds_.read(hashes[1])};
      std::map<std::string, std::array<std::optional<std::string>, 2>> changed;
      for (const std::size_t side : {0U, 1U}) {
        for (const BuildFile& file : builds.at(side).files) {
          // All that the suite of `kerf exec` says is in the context too.
          const Path path = file.path;
          const bool is_generated = path.parent_path().filename() == "exec" &&
                                    path.extension() == ".yaml" &&
                                    path.stem().string().size() == 16;
          if (is_generated || builds.at(1 - side).has(file)) continue;
          changed[path.filename()].at(side) =
              file.kind == BuildFile::Kind::copied ? builds_.content(file.digest) : std::nullopt;
        }
      }
      for (const auto& [name, texts] : changed) {
        const auto is_it = [&name = name](const EmbeddedHeader& each) {
          return Path(each.name).filename() == name;
        };
        if (std::ranges::any_of(before, is_it) || std::ranges::any_of(after, is_it)) continue;
        // A source's other cases may have kernels and headers of their own, and a package's record
        // is a list.
        const bool has_diff =
            texts[0] && texts[1] && is_text(*texts[0]) && is_text(*texts[1]) && name != "RECORD" &&
            (before.empty() || is_suite_path(name) || fresh.result.context.contains("python"));
        if (!has_diff) found.changed_files.push_back(name);
        if (has_diff) before.push_back({name, *texts[0]});
        if (has_diff) after.push_back({name, *texts[1]});
      }
    } catch (const Error& error) {
      found.notes.push_back(fmt::format("A build cannot be compared: {}.", error.what()));
    }
  }

  void add_assembly(const Result& old, const Result& fresh, Explanation& found) const {
    const auto text_of = [&](const Result& result) {
      const auto kept = texts_[0].assembly(result.device, result.context);
      return kept ? kept : texts_[1].assembly(result.device, result.context);
    };
    const auto before = text_of(old);
    const auto after = text_of(fresh);
    if (before && after)
      found.assembly_diff =
          one_diff({file_diff(caller_, {"assembly", *before}, {"assembly", *after})});
    if (!found.assembly_diff.empty()) return;
    found.notes.emplace_back(
        before && after ? "The assembly is the same."
                        : "There is no assembly to compare: kerf has it only for "
                          "shaders, and for kernels that it builds under NVIDIA's drivers.");
  }

  void add_commits(const Run& old, const Run& fresh, Explanation& found) const {
    constexpr std::size_t most = 20;
    if (!old.commit || !fresh.commit || old.commit == fresh.commit) return;
    const Repository git{caller_};
    const auto first = find_commit(git, *old.commit);
    const auto last = find_commit(git, *fresh.commit);
    if (first && last) {
      const auto log = git.try_to_ask({"log", "--format=%h %s", *first + ".." + *last, "--"});
      found.commits = split(valid_utf8(log.value_or("")), '\n');
    }
    if (const std::size_t count = found.commits.size(); count > most) {
      found.commits.resize(most);
      found.commits.push_back(fmt::format("... and {} more", count - most));
    }
    if (found.commits.empty()) found.commits = {*old.commit + ".." + *fresh.commit};
  }

  const Caller& caller_;
  Database& database_;
  const HistoryIndex& index_;
  const BuildFolder& builds_;
  std::array<CodeTexts, 2> texts_;
  std::optional<Pins> pins_;
};

}  // namespace

std::vector<Explanation> explain_comparisons(const Caller& caller, Database& database,
                                             const HistoryIndex& index, const BuildFolder& builds,
                                             std::span<const Comparison* const> comparisons,
                                             RunId run, bool with_assembly) {
  Explainer explainer(caller, database, index, builds);
  std::vector<Explanation> explanations;
  for (const Comparison* each : comparisons)
    explanations.push_back(explainer.explain(*each, run, with_assembly));
  return explanations;
}

}  // namespace kerf
