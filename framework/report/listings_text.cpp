// The tables that only list: devices, cases, runs, and what `doctor` and `noise` found.
#include <fmt/core.h>

#include "base/spelling.hpp"
#include "base/text.hpp"
#include "report/table.hpp"
#include "report/text.hpp"

namespace kerf {
namespace {

std::string minute_of(const Run& run) {
  std::string minute = run.started_at.substr(0, 16);
  if (minute.size() > 10) minute[10] = ' ';
  return minute;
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

std::string runs_text(std::span<const Run> runs, const std::map<RunId, StatusCounts>& counts) {
  if (runs.empty()) return "no runs\n";
  Table table(
      {">id", "started (UTC)", "kind", "label", "branch", "commit", "testbed", "results", "note"});
  for (const Run& run : runs) {
    std::vector<std::string> tally;
    if (const auto found = counts.find(run.id); found != counts.end()) {
      for (const auto& [status, count] : found->second) {
        tally.push_back(fmt::format("{} {}", count, to_string(status)));
      }
    }
    const bool trial = !run.in_history && run.kind != RunKind::ab;
    table.add({std::to_string(run.id), minute_of(run), to_string(run.kind), run.label.value_or(""),
               run.branch.value_or(""), short_commit(run.commit), run.testbed, join(tally, ", "),
               !run.complete ? "incomplete"
               : trial       ? "not in history"
                             : ""});
  }
  return table.text();
}

std::string run_title(const Run& run) {
  std::vector<std::string> parts{run.label.value_or(""), run.branch.value_or(""),
                                 short_commit(run.commit), minute_of(run) + " UTC",
                                 run.complete ? "" : "incomplete"};
  std::erase(parts, "");
  return printable(fmt::format("run {} ({})", run.id, join(parts, ", ")));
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

}  // namespace kerf
