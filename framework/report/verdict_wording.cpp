#include "report/verdict_wording.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <set>
#include <tuple>

#include "base/context.hpp"
#include "base/device.hpp"
#include "base/order_statistics.hpp"
#include "base/policy.hpp"
#include "base/program_cases.hpp"
#include "base/quantity.hpp"
#include "base/spelling.hpp"
#include "base/text.hpp"
#include "report/table.hpp"

namespace kerf {
namespace {

constexpr std::array verdict_order{Verdict::broken,      Verdict::missing,      Verdict::regression,
                                   Verdict::improvement, Verdict::inconclusive, Verdict::added,
                                   Verdict::unchanged};

// Two or three launches can give a bound of 10^20, which says nothing.
bool is_informative(double ratio) { return ratio > 1e-4 && ratio < 1e4; }

bool is_unclear(const Comparison& each) {
  return each.verdict == Verdict::inconclusive && each.ratio && !each.cause && !each.suspect;
}

bool has_commit_range(const Comparison& each) {
  return each.commits.last_good && each.commits.first_bad &&
         each.commits.last_good != each.commits.first_bad;
}

std::string commits_text(const Comparison& each) {
  if (!has_commit_range(each)) return "";
  return fmt::format("last good {}, first bad {}", short_commit(each.commits.last_good),
                     short_commit(each.commits.first_bad));
}

const char* sentence_for(Reason::Kind kind) {
  using enum Reason::Kind;
  switch (kind) {
    case broken:
      return "{}: {}";
    case now_skipped:
      return "it was ok, and is now skipped: {}";
    case base_not_ok:
      return "its base is {}";
    case side_a_broken:
      return "side a is {}: {}";
    case only_on_side_a:
      return "only side a has it; if it has a new name, give that under `renames` in the policy";
    case only_in_base_run:
      return "it is in run {}, but not in run {}";
    case vanished:
      return "last seen in run {}; see `kerf accept`, with --rename if it has a new name";
    case figure_lost:
      return "the program no longer reports it";
    case other_unit:
      return "not compared: its unit was '{}', and is now '{}'";
    case no_kernel:
      return "the program no longer launches any kernel";
    case shard_absent:
      return "last seen in run {}; this run lacks a shard";
    case other_clock:
      return "not compared: the base is {} time, and this is {} time";
    case clock_not_accepted:
      return "see `kerf accept`";
    case zero_time:
      return "not compared: a time is zero";
    case baseline_starts:
      return "its baseline starts here, as accepted: {}";
    case gain_pending:
      return "it becomes the base once it has lasted for {} nights";
    case suspect:
      return "the next night confirms or clears it";
    case lasting_suspect:
      return "slow for {} nights, but not yet beyond its past";
    case streak:
      return "{} nights in a row were {}% worse or more, and the bar is {}%";
    case not_accepted:
      return "flagged before, and not accepted";
    case direction_assumed:
      return "lower is taken to be better; a rule's `better` settles that";
    case by_wall_time:
      return "judged by the wall time, which the device time has not followed: that is {} times as "
             "long";
    case wall_time_improved:
      return "the wall time has improved";
    case pinned_build:
      return "the build is the pinned one";
    case old_build_as_slow:
      return "the old build is as slow tonight";
    case needs_no_pairs:
      return "the build is the pinned one, so it needs no pairs";
    case not_paired:
      return "history judges, as {}";
    case too_few_pairs:
      return "history judges, as the pairs are too few to clear the build";
    case old_side_has_moved:
      return "history judges, as the old build no longer reads as it did";
    case control_explains:
      return "kerf's control takes {} times as long too";
    case control_is_level:
      return "kerf's control takes {} times as long, which does not explain it; look at what else "
             "the case reads, such as files, variables and libraries";
    case no_control:
      return "no control shows that the machine is slower";
    case earlier_settings_faster:
      return "tonight's build is faster under the driver's earlier settings";
    case driver_changed:
      return "the driver or its settings have changed";
    case slow_machine:
      return "{}% slower than its history";
    case lasting_slow_machine:
      return "it has been slow for {} nights";
    case neighbour:
      return "another process was using the GPU";
    case gpu_clock:
      return "the GPU's clock went from {} to {} MHz";
    case worded:
      break;
  }
  return "{}";
}

}  // namespace

std::string message_of(const Comparison& each) {
  std::vector<std::string> sentences;
  for (Reason reason : each.reasons) {
    reason.details.resize(3);
    sentences.push_back(fmt::format(fmt::runtime(sentence_for(reason.kind)), reason.details[0],
                                    reason.details[1], reason.details[2]));
  }
  return join(sentences, "; ");
}

bool stands_out(const Comparison& each) {
  return each.metric == time_metric || each.is_figure || each.is_lost() || each.has_changed() ||
         each.suspect;
}

ComparisonRows worst_first(std::span<const Comparison> comparisons) {
  const auto rank = [](const Comparison* each) {
    // Where higher is better, a regression has a ratio below 1.
    return std::tuple(
        !each->is_red() && !each->is_lost(),
        std::find(verdict_order.begin(), verdict_order.end(), each->verdict),
        each->has_changed() || each->suspect ? -std::abs(std::log(*each->ratio)) : 0.0);
  };
  ComparisonRows rows;
  for (const Comparison& each : comparisons) rows.push_back(&each);
  std::ranges::stable_sort(rows, {}, rank);
  return rows;
}

std::map<std::string, ComparisonRows> by_device(const ComparisonRows& rows) {
  std::map<std::string, ComparisonRows> devices;
  for (const Comparison* each : rows)
    devices[device_title(each->device_name, each->driver_version)].push_back(each);
  return devices;
}

std::vector<ContextChange> shared_changes(const ComparisonRows& rows) {
  std::optional<std::vector<ContextChange>> shared;
  for (const Comparison* each : rows) {
    if (!each->ratio && each->changes.empty()) continue;
    if (!shared) shared = each->changes;
    std::erase_if(*shared, [&](const ContextChange& change) {
      return std::count(each->changes.begin(), each->changes.end(), change) == 0;
    });
  }
  return shared.value_or(std::vector<ContextChange>());
}

std::string changes_text(std::span<const ContextChange> changes) {
  const auto shown = [](const std::string& value) {
    return value.empty() ? "(unset)" : shortened(value, 60);
  };
  std::vector<std::string> parts;
  for (const ContextChange& change : changes) {
    if (change.key == source_hash_key) {
      parts.insert(parts.begin(), "the kernel source (source_hash)");
    } else {
      parts.push_back(
          fmt::format("{} {} → {}", change.key, shown(change.before), shown(change.after)));
    }
  }
  return join(parts, "; ");
}

std::string value_cell(const Comparison& each, const std::optional<double>& value) {
  return value ? format_value(*value, each.unit) : "";
}

std::string change_cell(const Comparison& each) {
  return each.ratio ? format_change(*each.ratio) : "";
}

std::string factor_cell(const Finding& finding) {
  if (!finding.ratio_low) return finding.ratio ? format_number(*finding.ratio) + "×" : "";
  return fmt::format("{}× ({} to {})", format_number(*finding.ratio),
                     format_number(*finding.ratio_low), format_number(*finding.ratio_high));
}

std::string interval_cell(const Comparison& each) {
  if (!each.ratio_low) return "";
  if (!is_informative(*each.ratio_high / *each.ratio_low)) return very_wide;
  return fmt::format("{} to {}", format_change(*each.ratio_low), format_change(*each.ratio_high));
}

std::string verdict_cell(const Comparison& each) {
  return to_string(each.verdict) + (each.suspect ? " (suspect)" : "") +
         (each.muted ? " (muted)" : "");
}

std::string remarks_cell(const Comparison& each, const std::vector<ContextChange>& shared) {
  std::vector<ContextChange> own = each.changes;
  std::erase_if(
      own, [&](const auto& change) { return std::count(shared.begin(), shared.end(), change); });
  std::vector<std::string> notes{each.cause ? "cause: " + to_string(*each.cause) : "",
                                 commits_text(each), first_line(message_of(each))};
  if (is_unclear(each) && !(each.detectable && is_informative(*each.detectable)))
    notes.emplace_back("too few launches to tell");
  notes.push_back(changes_text(own));
  for (const MetricChange& moved : each.moved) {
    if (!moved.exact && !each.has_changed()) continue;  // with no change to explain, it is noise
    notes.push_back(fmt::format("{} {} → {}", moved.name, format_value(moved.before, moved.unit),
                                format_value(moved.after, moved.unit)));
  }
  std::erase(notes, "");
  return join(notes, "; ");
}

std::string unseen_text(std::span<const Comparison> comparisons) {
  std::vector<double> limits;
  for (const Comparison& each : comparisons) {
    if (is_unclear(each) && stands_out(each) && each.detectable && is_informative(*each.detectable))
      limits.push_back(*each.detectable);
  }
  if (limits.empty()) return "";
  const auto percent = [](double factor) {
    return fmt::format("{:.{}f}%", 100 * (factor - 1), factor < 1.1 ? 1 : 0);
  };
  const std::string usual = percent(median(limits));
  const std::string most = percent(std::ranges::max(limits));
  return fmt::format(
      "In the {}, a slowdown of less than about {} was too small to see{}.",
      limits.size() == 1 ? "inconclusive case" : counted(limits.size(), "inconclusive case"), usual,
      usual == most ? "" : fmt::format(", and in the noisiest one of less than {}", most));
}

std::string bisect_command(const Comparison& each) {
  if (!each.is_red() || !has_commit_range(each) || each.commits.source.empty() ||
      each.cause.value_or(Cause::code) != Cause::code)
    return "";
  std::string flags;
  if (each.case_name.find(in_cold_mode({}).name) != std::string::npos) flags += " --cache cold";
  if (each.case_name.ends_with(in_sustained_mode({}).name)) flags += " --sustained";
  for (const auto& [name, value] : each.commits.options)
    flags += fmt::format(" --{} {}", name, shell_word(value));
  if (each.metric == time_metric && each.threshold != Policy().threshold)
    flags += fmt::format(" --threshold {:.10g}%", 100 * each.threshold);
  return printable(fmt::format(
      "kerf bisect {} --good {} --bad {} --filter {} --device {}{} --build COMMAND",
      typed_source(each.commits.source), shell_word(short_commit(each.commits.last_good)),
      shell_word(short_commit(each.commits.first_bad)), shell_word(exact_pattern(each.case_name)),
      shell_word(each.device_name), flags));
}

std::vector<std::string> bisect_commands(std::span<const Comparison> comparisons) {
  constexpr std::size_t most = 5;
  std::set<std::string> ranges;
  std::vector<std::string> commands;
  for (const Comparison* each : worst_first(comparisons)) {
    const std::string command = bisect_command(*each);
    if (!command.empty() && commands.size() < most &&
        ranges.insert(each->commits.source + " " + commits_text(*each)).second)
      commands.push_back(command);
  }
  return commands;
}

std::string tally_of(std::span<const Comparison> comparisons) {
  std::vector<std::string> tally;
  for (const Verdict verdict : verdict_order) {
    const auto count_of = [&](bool suspects) {
      return std::ranges::count_if(comparisons, [&](const Comparison& each) {
        return each.verdict == verdict && each.suspect == suspects && stands_out(each) &&
               !each.muted;
      });
    };
    if (const auto suspects = count_of(true); suspects > 0)
      tally.push_back(counted(suspects, "suspect"));
    const auto count = count_of(false);
    const bool is_noun = verdict == Verdict::regression || verdict == Verdict::improvement;
    if (count == 0) continue;
    tally.push_back(is_noun ? counted(count, to_string(verdict))
                            : fmt::format("{} {}", count, to_string(verdict)));
  }
  const auto muted = std::ranges::count_if(
      comparisons, [](const Comparison& each) { return each.muted && stands_out(each); });
  const auto by_machine = std::ranges::count_if(comparisons, &Comparison::is_slowed_by_machine);
  if (by_machine > 0) tally.push_back(fmt::format("{} of them slowed by the machine", by_machine));
  if (muted > 0) tally.push_back(fmt::format("{} muted", muted));
  return tally.empty() ? "nothing to compare" : join(tally, ", ");
}

}  // namespace kerf
