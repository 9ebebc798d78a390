#include "report/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/order_statistics.hpp"
#include "base/quantity.hpp"
#include "base/spelling.hpp"
#include "base/text.hpp"
#include "report/verdict_wording.hpp"

namespace kerf {
namespace {

std::string minute_of(const Run& run) {
  std::string minute = run.started_at.substr(0, 16);
  if (minute.size() > 10) minute[10] = ' ';
  return minute;
}

// The last three are guesses.
const char* likeliest_reason(const CapturedKernel& each, double replay_ns) {
  if (each.scalars_vary) return "the program's launches had other scalars too";
  if (each.dispatches <= 2) return "the program ran it too seldom to be warm";
  if (replay_ns >= each.program_low_ns && replay_ns <= each.program_high_ns)
    return "the program's own launches vary as much";
  if (each.is_on_cpu) return "the CPU may have had other work";
  return replay_ns < each.program_low_ns
             ? "the replay runs alone, and may have warmer caches"
             : "the program's earlier kernels may have warmed the caches";
}

// Shorter kernels are not expected to agree, as the driver's own delays weigh too much in them.
std::string why_times_differ(const CapturedKernel& each) {
  constexpr double shortest_ns = 100e3;
  if (!each.replay_ns || !(each.program_ns >= shortest_ns) ||
      std::abs(*each.replay_ns / *each.program_ns - 1) <= 0.1)
    return {};
  return fmt::format("{}: {}", format_change(*each.replay_ns / *each.program_ns),
                     likeliest_reason(each, *each.replay_ns));
}

// If most of a device's cases are slower, takes them out of `rows` and gives one row for all.
std::optional<std::vector<std::string>> fold_slowdown(ComparisonRows& rows) {
  const auto is_slower = [](const Comparison* each) {
    return each->metric == time_metric && each->is_red();
  };
  std::vector<double> ratios;
  std::size_t judged = 0;
  for (const Comparison* each : rows) {
    if (each->metric == time_metric && each->ratio) ++judged;
    if (is_slower(each)) ratios.push_back(*each->ratio);
  }
  if (ratios.size() < 4 || 2 * ratios.size() <= judged) return std::nullopt;
  const Comparison& worst = **std::ranges::find_if(rows, is_slower);
  const bool has_one_cause = std::ranges::all_of(
      rows, [&](const Comparison* each) { return !is_slower(each) || each->cause == worst.cause; });
  if (!has_one_cause || worst.cause == Cause::code) return std::nullopt;
  const std::string cause = worst.cause ? fmt::format("cause: {}; ", to_string(*worst.cause)) : "";
  std::erase_if(rows, is_slower);
  return {{fmt::format("{} of {} cases", ratios.size(), judged), time_metric, "", "",
           format_change(median(ratios)), "", to_string(Verdict::regression),
           cause + fmt::format(
                       "the device slowed down as a whole, by {} to {}; --all lists the cases",
                       format_change(quantile(ratios, 0)), format_change(quantile(ratios, 1)))}};
}

// Of rows that have the worst first. It keeps more of those that have changed or broken, and
// returns how many it has taken out.
std::size_t fold_kernels(ComparisonRows& rows) {
  ComparisonRows kept;
  std::size_t kernels = 0;
  for (const Comparison* each : rows) {
    const std::size_t most = each->has_changed() || each->is_lost() ? 100 : 20;
    if (!each->is_kernel || ++kernels <= most) kept.push_back(each);
  }
  return std::exchange(rows, kept).size() - kept.size();
}

std::string device_text(const std::string& title, ComparisonRows rows, bool every_row) {
  std::string text = fmt::format("\n{}\n", printable(title));
  const std::vector<ContextChange> shared = shared_changes(rows);
  if (!shared.empty()) text += fmt::format("also changed: {}\n", printable(changes_text(shared)));

  Table table({"case", "metric", ">base", ">new", ">change", "interval", "verdict", "note"});
  std::size_t folded_kernels = 0;
  if (!every_row) {
    if (const auto folded = fold_slowdown(rows)) table.add(*folded);
    std::erase_if(rows, [](const Comparison* each) { return !stands_out(*each); });
    folded_kernels = fold_kernels(rows);
  }
  for (const Comparison* each : rows) {
    table.add({each->case_name, each->metric, value_cell(*each, each->base),
               value_cell(*each, each->value), change_cell(*each), interval_cell(*each),
               verdict_cell(*each), remarks_cell(*each, shared)});
  }
  if (folded_kernels > 0)
    table.add(
        {counted(folded_kernels, "more kernel"), "", "", "", "", "", "", "--format json has all"});
  return text + table.text();
}

std::string sparkline(const std::vector<SeriesPoint>& points) {
  constexpr std::array bars{"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  const std::size_t width = std::min<std::size_t>(points.size(), 40);
  std::vector<double> levels;
  for (std::size_t bar = 0; bar < width; ++bar) {
    std::vector<double> times;
    for (std::size_t at = bar * points.size() / width; at < (bar + 1) * points.size() / width;
         ++at) {
      times.push_back(points[at].time_ns);
    }
    levels.push_back(median(times));
  }
  // At least 10% from floor to ceiling, or a flat series would look as wild as any other.
  const double low = quantile(levels, 0);
  const double range = std::max(quantile(levels, 1) - low, 0.1 * low);
  std::string line;
  for (const double level : levels) {
    line += bars.at(range > 0 ? std::lround((level - low) / range * 7) : 0);
  }
  return line;
}

std::vector<std::string> events_of(const SeriesHistory& series) {
  std::vector<std::string> events;
  for (const SeriesChange& change : series.changes) {
    std::string event =
        fmt::format("step of {} at run {}", format_change(change.ratio), change.run);
    if (change.commit_before && change.commit_after) {
      event += change.commit_before == change.commit_after
                   ? ", on the same commit"
                   : fmt::format(", commits {}..{}", short_commit(change.commit_before),
                                 short_commit(change.commit_after));
    }
    if (!change.context.empty()) event += "; also changed: " + changes_text(change.context);
    events.push_back(event);
  }
  if (const auto& drift = series.drift) {
    events.push_back(fmt::format("drift of {} from run {} to run {}", format_change(drift->ratio),
                                 drift->first_run, drift->last_run));
  }
  for (const AcceptedChange& accepted : series.accepted) {
    events.push_back(fmt::format("accepted at run {}: {}", accepted.run, accepted.reason));
  }
  return events;
}

}  // namespace

std::string devices_text(std::span<const Device> devices) {
  Table table({"device", "type", "driver", "version", "reported as"});
  for (const Device& device : devices) {
    table.add({device_name(device.id), to_string(device.type), device.driver_name,
               device.driver_version,
               device.reported_name == device.id.model ? "" : device.reported_name});
  }
  return table.text();
}

std::string cases_text(std::span<const Case> cases) {
  Table table({"case", "tags"});
  for (const Case& definition : cases) table.add({definition.name, join(definition.tags, ", ")});
  return table.text();
}

std::string runs_text(std::span<const Run> runs, std::map<RunId, StatusCounts> counts) {
  if (runs.empty()) return "no runs\n";
  Table table({">id", "started (UTC)", "kind", "label", "branch", "commit", "host", "testbed",
               "results", "note"});
  for (const Run& run : runs) {
    std::vector<std::string> tally;
    for (const auto& [status, count] : counts[run.id])
      tally.push_back(fmt::format("{} {}", count, to_string(status)));
    std::vector<std::string> notes;
    if (run.withdrawn)
      notes.push_back(run.withdrawn->empty() ? "withdrawn" : "withdrawn: " + *run.withdrawn);
    if (!run.complete) notes.emplace_back("incomplete");
    if (!run.in_history && run.kind != RunKind::ab) notes.emplace_back("not in history");
    if (run.context.contains(uncommitted_key)) notes.emplace_back("uncommitted changes");
    table.add({std::to_string(run.id), minute_of(run), to_string(run.kind), run.label.value_or(""),
               run.branch.value_or(""), short_commit(run.commit),
               std::string(value_in(run.context, host_key)), run.testbed, join(tally, ", "),
               join(notes, "; ")});
  }
  return table.text();
}

std::string run_title(const Run& run) {
  std::vector<std::string> parts{
      run.label.value_or(""),  run.branch.value_or(""),          short_commit(run.commit),
      minute_of(run) + " UTC", run.complete ? "" : "incomplete", run.withdrawn ? "withdrawn" : ""};
  std::erase(parts, "");
  return printable(fmt::format("run {} ({})", run.id, join(parts, ", ")));
}

std::string ab_heading(const Run& run, const std::optional<Qualification>& drivers) {
  if (!drivers || drivers->cases.empty()) return run_title(run) + ": side b against side a\n";
  return fmt::format("{}: {} drivers in turns, against {} on {}\n", run_title(run),
                     drivers->drivers.size(), printable(drivers->drivers[0].name),
                     printable(drivers->cases[0].device_name));
}

std::string advice_text(std::span<const Advice> advice) {
  std::string text;
  std::string topic;
  for (const Advice& each : advice) {
    if (each.topic != topic) text += fmt::format("{}{}\n", topic.empty() ? "" : "\n", each.topic);
    topic = each.topic;
    text += fmt::format("  {} {}\n", each.remedy.empty() ? "ok" : "!!", printable(each.subject));
    text += indented(each.finding, "       ");
    text += indented(each.remedy, "       remedy: ");
  }
  return text;
}

std::string noise_text(const NoiseReport& report) {
  Table table({"case", "device", "metric", ">false alarms", ">smallest change it can reveal"});
  for (const CaseNoise& each : report.cases) {
    table.add({each.case_name, each.device_name, each.metric,
               fmt::format("{} of {}", each.false_alarms, report.trials),
               each.detectable ? format_change(*each.detectable) : "unknown"});
  }
  return table.text() +
         fmt::format(
             "\n{} of {} of a build with itself ended red: a false-alarm rate of {:.0f}%\n",
             report.red_trials, counted(report.trials, "comparison"),
             100.0 * static_cast<double>(report.red_trials) / static_cast<double>(report.trials));
}

std::string captured_text(std::span<const CapturedKernel> kernels) {
  constexpr std::array states{"not recorded", "not tried", "verified", "unchecked", "in failed/"};
  Table table(
      {">share", "kernel", "grid", ">launches", ">in the program", ">replayed", "replay", "note"});
  for (const CapturedKernel& each : kernels) {
    std::vector<std::string> notes{each.remark, why_times_differ(each)};
    std::erase(notes, "");
    table.add({fmt::format("{:.1f}%", 100 * each.share), each.name, each.grid,
               std::to_string(each.dispatches), time_cell(each.program_ns),
               time_cell(each.replay_ns), states.at(static_cast<std::size_t>(each.replay)),
               join(notes, "; ")});
  }
  return table.text();
}

std::string what_dominates(const Times& medians) {
  const double wall = medians.wall_ns.value_or(0);
  const double enqueue = medians.enqueue_ns.value_or(0);
  if (!medians.device_ns)
    return fmt::format(
        "The device's part is unknown: the host spends {} in the call, of {} in all.",
        format_time(enqueue), format_time(wall));
  const double device = std::min(*medians.device_ns, *medians.span_ns);
  const double waiting = wall - device - enqueue;
  const auto of_wall = [&](double part) {
    return fmt::format("{} of {}", format_time(part), format_time(wall));
  };
  if (device >= enqueue && device >= waiting)
    return fmt::format("The device dominates: it works for {}.", of_wall(device));
  if (enqueue >= waiting) {
    return fmt::format("The host's enqueue dominates: it takes {}, and the device works for {}.",
                       of_wall(enqueue), format_time(device));
  }
  return fmt::format(
      "Waiting dominates: for {} the host has done its part and the device runs no command.",
      of_wall(waiting));
}

std::string comparisons_text(std::span<const Comparison> comparisons, bool every_row) {
  std::string text;
  for (const auto& [title, rows] : by_device(worst_first(comparisons)))
    text += device_text(title, rows, every_row);
  if (const auto commands = bisect_commands(comparisons); !commands.empty())
    text += fmt::format("\n{}\n  {}\n", bisect_advice, join(commands, "\n  "));
  if (const std::string unseen = unseen_text(comparisons); !unseen.empty())
    text += "\n" + unseen + "\n";
  return text + fmt::format("\n{}\n", tally_of(comparisons));
}

std::string failing_faults_text(const Run& run) {
  std::vector<std::string> subjects;
  for (const Fault& fault : run.faults) {
    if (fault.fails_run) subjects.push_back(printable(fault.subject));
  }
  return subjects.empty() ? ""
                          : fmt::format("the run fails, as it lacks {}\n", join(subjects, ", "));
}

std::string history_text(std::span<const SeriesHistory> histories) {
  if (histories.empty()) return "no history yet\n";
  std::map<std::string, std::vector<const SeriesHistory*>> devices;
  for (const SeriesHistory& series : histories) {
    devices[series.device_name + (series.testbed.empty() ? "" : ", testbed " + series.testbed)]
        .push_back(&series);
  }
  std::vector<std::string> sections;
  for (const auto& [title, members] : devices) {
    Table table({"case", ">runs", ">first", ">latest", "history"});
    std::string events;
    for (const SeriesHistory* series : members) {
      const auto& points = series->points;
      table.add({series->case_name, std::to_string(points.size()),
                 time_cell(points.front().time_ns), time_cell(points.back().time_ns),
                 sparkline(points)});
      for (const std::string& event : events_of(*series)) {
        events += printable(fmt::format("{}: {}", series->case_name, event)) + "\n";
      }
    }
    sections.push_back(fmt::format("{}\n{}{}{}", printable(title), table.text(),
                                   events.empty() ? "" : "\n", events));
  }
  return join(sections, "\n");
}

}  // namespace kerf
