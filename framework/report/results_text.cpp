// A run's results as tables.
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/add_absent.hpp"
#include "base/bound.hpp"
#include "base/compared_cases.hpp"
#include "base/device.hpp"
#include "base/metrics.hpp"
#include "base/program_cases.hpp"
#include "base/quantity.hpp"
#include "base/spelling.hpp"
#include "base/suite_path.hpp"
#include "base/text.hpp"
#include "report/kernel_rows.hpp"
#include "report/speedups.hpp"
#include "report/table.hpp"
#include "report/text.hpp"
#include "report/tunings.hpp"
#include "report/views/best_settings.hpp"

namespace kerf {
namespace {

std::string setting_cell(const Result& result) { return setting_text(setting_of(result)); }

std::string lead_cell(const BestSetting& best) {
  constexpr std::size_t most_named = 3;
  if (best.rivals.empty())
    return "clear: the next is " + format_change(best.next_time_ns / best.time_ns);
  std::vector<std::string> named;
  for (std::size_t at = 0; at < std::min(best.rivals.size(), most_named); ++at)
    named.push_back(setting_cell(*best.rivals[at]));
  if (best.rivals.size() > most_named)
    named.push_back(fmt::format("{} more", best.rivals.size() - most_named));
  return "not told apart from " + join(named, ", ");
}

std::string rate_cell(const std::optional<double>& amount, const std::optional<double>& time_ns) {
  const auto rate = per_nanosecond(amount, time_ns);
  return rate ? format_number(*rate) : "";
}

std::string note_cell(const Run& run, const Result& result) {
  if (result.status == Status::skipped) return result.message;
  if (result.status != Status::ok) return "";
  std::vector<std::string> notes;
  if (run.kind != RunKind::imported) {
    if (!result.verified && !whole_of(result.definition)) notes.emplace_back("unverified");
    if (!is_device_time(result.clock)) notes.push_back(to_string(result.clock) + " time");
  }
  if (!result.message.empty()) notes.emplace_back("warning");
  if (const std::size_t throttled = total(result, &Launch::throttled); throttled > 0) {
    notes.push_back(
        fmt::format("{} of {} samples throttled", throttled, total(result, &Launch::samples)));
  }
  for (const Metric& metric : median_metrics(result)) {
    if (find_own_metric(metric.name) != nullptr) continue;
    notes.push_back(metric.name + " " + format_value(metric.value, metric.unit));
  }
  return join(notes, ", ");
}

std::vector<std::string> row_of(const Run& run, const Result& result) {
  const Times medians = medians_of(result);
  const auto time = time_on(result.clock, medians);
  const auto share = spread(result);
  const auto of_peak = share_of_peak(result);
  const auto bound = bound_of(result);
  return {result.definition.name,
          to_string(result.side),
          to_string(result.status),
          time_cell(time),
          share ? fmt::format("±{:.1f}%", *share * 100) : "",
          time_cell(medians.wall_ns),
          time_cell(medians.enqueue_ns),
          rate_cell(result.bytes, time),
          of_peak ? fmt::format("{:.0f}%", *of_peak * 100) : "",
          rate_cell(result.flops, time),
          bound ? fmt::format("{} {:.0f}%", to_string(bound->limit), bound->share * 100) : "",
          note_cell(run, result)};
}

// Nothing if it is unknown.
std::string time_spent_text(const TimeSpent& spent) {
  if (spent == TimeSpent{}) return {};
  std::vector<std::string> parts;
  for (const auto& [name, time] : each_activity) {
    if (spent.*time == Nanoseconds{}) continue;
    std::string part = fmt::format("{} {}", name, format_time(spent.*time));
    std::replace(part.begin(), part.end(), '_', '-');
    parts.push_back(part);
  }
  return fmt::format("\ntime spent: {}\n", join(parts, ", "));
}

// The first values of outputs. Cases that agree on them are shown once.
std::string outputs_text(std::span<const Result> results) {
  std::vector<std::pair<std::string, std::vector<const Result*>>> distinct;
  for (const Result& result : results) {
    std::string lines;
    for (const auto& [key, values] : result.context) {
      if (!key.starts_with(output_key)) continue;
      lines += indented(key.substr(output_key.size()) + " = " + values, "  ");
    }
    if (lines.empty()) continue;
    auto same =
        std::ranges::find_if(distinct, [&](const auto& each) { return each.first == lines; });
    if (same == distinct.end()) same = distinct.insert(same, {lines, {}});
    same->second.push_back(&result);
  }
  std::string text;
  for (const auto& [lines, owners] : distinct) {
    const std::string others =
        owners.size() == 1 ? "" : ", and of " + counted(owners.size() - 1, "other");
    text +=
        fmt::format("\noutputs of {}{}\n{}", printable(subject(*owners.front())), others, lines);
  }
  return text;
}

std::string best_settings_text(std::span<const Result> results) {
  const std::vector<BestSetting> all = best_settings(results);
  Table table({"problem", "device", "best setting", ">median", "lead"});
  for (const BestSetting& best : all) {
    table.add({best.problem, device_name(best.fastest->device.id), setting_cell(*best.fastest),
               time_cell(best.time_ns), lead_cell(best)});
  }
  return all.empty() ? "" : "\n" + table.text();
}

}  // namespace

std::string sweep_text(std::span<const Result> results) {
  std::vector<std::string> varied;
  for (const Result& result : results) {
    const Case& first = results.front().definition;
    if (is_from_program(result.definition) || has_tag(result.definition, function_tag) ||
        result.definition.family != first.family || result.side != Side::only)
      return {};
    for (const Param& param : result.definition.params) {
      if (std::ranges::count(first.params, param) == 0) add_absent(varied, {param.name});
    }
  }
  // One parameter is easy to follow in the cases' names.
  if (varied.size() < 2) return {};
  std::ranges::stable_sort(varied, {}, [&](const std::string& name) {
    const std::vector<Param>& params = results.front().definition.params;
    return std::ranges::find(params, name, &Param::name) - params.begin();
  });
  const bool has_devices = std::ranges::any_of(
      results, [&](const Result& each) { return each.device != results.front().device; });
  std::vector<std::string> headings;
  for (const std::string& name : varied) headings.push_back(">" + printable(name));
  headings.insert(headings.end(), {"device", ">median"});
  Table table(headings);
  for (const Result& result : results) {
    std::vector<std::string> cells;
    for (const std::string& name : varied) {
      const Param* param = find_param(result.definition.params, name);
      cells.push_back(param == nullptr ? "" : param->value);
    }
    cells.push_back(has_devices ? device_name(result.device.id) : "");
    cells.push_back(result.status == Status::ok
                        ? time_cell(time_on(result.clock, medians_of(result)))
                        : to_string(result.status));
    table.add(cells);
  }
  return "\n" + table.text();
}

std::vector<std::pair<std::string, Table>> result_tables(const Run& run,
                                                         std::span<const Result> results) {
  std::vector<Device> devices;
  for (const Result& result : results) add_absent(devices, {result.device});
  std::vector<std::pair<std::string, Table>> tables;
  for (const Device& device : devices) {
    Table table({"case", "side", "status", ">median", ">spread", ">wall", ">enqueue", ">GB/s",
                 ">of peak", ">GFLOP/s", "bound", "note"});
    const KernelRows kernels(results, device);
    // A file for one back end has a skipped row for each of its cases on the other.
    constexpr std::size_t most_skipped_alike = 3;
    std::map<std::string, std::size_t> skipped;
    for (const Result& result : results) {
      if (result.device == device && result.status == Status::skipped) ++skipped[result.message];
    }
    std::erase_if(skipped, [&](const auto& entry) { return entry.second <= most_skipped_alike; });
    for (const Result& result : results) {
      if (result.device == device &&
          !(result.status == Status::skipped && skipped.contains(result.message)) &&
          (!has_tag(result.definition, function_tag) || result.side != Side::only))
        kernels.add_row(table, row_of(run, result), result);
    }
    for (const auto& [reason, count] : skipped)
      table.add({counted(count, "case"), "", "skipped", "", "", "", "", "", "", "", "", reason});
    const std::string title = device_title(device_name(device.id), device.driver_version);
    if (table.rows().size() > 1) tables.emplace_back(title, std::move(table));
    if (const auto rows = speedup_rows(results, device); !rows.empty())
      tables.emplace_back(title, speedup_table(rows));
  }
  return tables;
}

std::string results_heading(const Run& run) {
  return run.id == 0 ? "one iteration of each case, not stored" : run_title(run);
}

std::string results_text(const Run& run, std::span<const Result> results) {
  std::string text = results_heading(run) + "\n";
  for (const auto& [title, table] : result_tables(run, results))
    text += fmt::format("\n{}\n{}", printable(title), table.text());
  text += outputs_text(results) + sweep_text(results) + best_settings_text(results);
  if (const auto cached = std::ranges::count_if(results, sits_in_cache); cached > 0) {
    text +=
        fmt::format("\nthe data of {} stay in the cache; --cache cold measures with an empty one\n",
                    counted(cached, "case"));
  }
  return text + broken_text(run, results) + time_spent_text(run.spent);
}

std::string metrics_text(std::span<const Result> results) {
  Table table({"case", "device", "side", "metric", ">median"});
  for (const Result& result : results) {
    for (const Metric& metric : median_metrics(result)) {
      table.add({result.definition.name, device_name(result.device.id), to_string(result.side),
                 metric.name, format_value(metric.value, metric.unit)});
    }
  }
  return table.text();
}

std::string broken_details(const Run& run, const Result& result) {
  std::string text = fmt::format("{}: {}\n{}", printable(subject(result)), to_string(result.status),
                                 indented(result.message, "  "));
  if (!result.output.empty())
    text += "  its output ended with:\n" + indented(result.output, "  | ");
  if (run.kind != RunKind::imported) text += indented(once_command(run, result), "  to debug it: ");
  return text;
}

std::string broken_text(const Run& run, std::span<const Result> results) {
  std::string text;
  constexpr std::size_t most_alike = 5;
  std::map<std::string, std::size_t> alike;
  for (const Result& result : results) {
    if (!is_broken(result.status)) continue;
    const std::string cause = to_string(result.status) + "\n" + indented(result.message, "  ");
    if (!result.output.empty() || ++alike[cause] <= most_alike)
      text += "\n" + broken_details(run, result);
  }
  for (const auto& [cause, count] : alike) {
    if (count > most_alike)
      text += fmt::format("\n{}: {}", counted(count - most_alike, "more case"), cause);
  }
  for (const Fault& fault : run.faults) {
    if (!fault.fails_run) continue;
    text += fmt::format("\n{}: {}\n{}", printable(fault.subject), to_string(fault.status),
                        indented(fault.message, "  "));
  }
  return text;
}

std::vector<std::string> result_warnings(std::span<const Result> results) {
  std::map<std::pair<std::string, std::string>, std::vector<const Result*>> shared;
  for (const Result& result : results) {
    if (result.status != Status::ok || result.message.empty()) continue;
    shared[{device_name(result.device.id), result.message}].push_back(&result);
  }
  std::vector<std::string> warnings;
  for (const Result& result : results) {
    for (const auto& [key, effect] :
         {std::pair{no_records_key, "timed by events, which add about 2 µs"},
          {no_counters_key, "no hardware counters"}}) {
      if (const auto reason = result.context.find(key); reason != result.context.end())
        add_absent(warnings, {fmt::format("{}: {}: {}", device_name(result.device.id), effect,
                                          reason->second)});
    }
  }
  for (const auto& [key, owners] : shared) {
    const std::string who =
        owners.size() == 1 ? owners.front()->definition.name : counted(owners.size(), "case");
    warnings.push_back(fmt::format("{} on {}: {}", printable(who), key.first, key.second));
  }
  return warnings;
}

std::string once_command(const Run& run, const Result& result) {
  std::vector<std::string> words;
  const auto add = [&](const char* option, const std::string& value) {
    words.insert(words.end(), {option, value});
  };
  add("--filter", exact_pattern(result.definition.name));
  if (is_cold(result.definition)) add("--cache", "cold");
  if (is_sustained(result.definition)) words.emplace_back("--sustained");
  add("--device", device_name(result.device.id));
  for (const ParamOverride& change : run.selection.params) {
    if (const Param* param = find_param(result.definition.params, change.name)) {
      add("--param", fmt::format("{}={}", param->name, param->value));
    }
  }
  if (const auto icd = result.context.find("icd"); icd != result.context.end())
    add("--icd", icd->second);
  if (result.context.contains("guard_zones")) words.emplace_back("--check");
  for (std::string& word : words) word = shell_word(word);
  if (result.source != built_in_source) words.insert(words.begin(), typed_source(result.source));
  return "kerf run --once " + join(words, " ");
}

}  // namespace kerf
