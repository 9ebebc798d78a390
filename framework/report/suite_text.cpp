#include "report/suite_text.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/spelling.hpp"
#include "base/suite_context.hpp"
#include "base/text.hpp"
#include "report/table.hpp"
#include "report/tunings.hpp"
#include "report/views/best_settings.hpp"

namespace kerf {
namespace {

std::string setting_cell(const Result& result) { return setting_text(setting_of(result)); }

std::string lead_cell(const BestSetting& best) {
  constexpr std::size_t most_named = 3;
  if (best.rivals.empty()) {
    return fmt::format("clear: the next is {}", format_change(best.next_time_ns / best.time_ns));
  }
  std::vector<std::string> named;
  for (const Result* rival :
       std::span(best.rivals).first(std::min(best.rivals.size(), most_named))) {
    named.push_back(setting_cell(*rival));
  }
  if (best.rivals.size() > most_named)
    named.push_back(fmt::format("{} more", best.rivals.size() - most_named));
  return "not told apart from " + join(named, ", ");
}

}  // namespace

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

std::string sweep_text(std::span<const Result> results) {
  std::vector<std::string> varied;
  for (const Result& result : results) {
    const Case& first = results.front().definition;
    if (result.definition.family != first.family || result.side != Side::only) return {};
    for (const Param& param : result.definition.params) {
      if (std::ranges::count(first.params, param) == 0 &&
          std::ranges::count(varied, param.name) == 0)
        varied.push_back(param.name);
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
  headings.reserve(varied.size() + 2);
  for (const std::string& name : varied) headings.push_back(">" + printable(name));
  headings.insert(headings.end(), {"device", ">median"});
  Table table(headings);
  for (const Result& result : results) {
    std::vector<std::string> cells;
    cells.reserve(headings.size());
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

std::string best_settings_text(std::span<const Result> results) {
  const std::vector<BestSetting> all = best_settings(results);
  Table table({"problem", "device", "best setting", ">median", "lead"});
  for (const BestSetting& best : all) {
    table.add({best.problem, device_name(best.fastest->device.id), setting_cell(*best.fastest),
               time_cell(best.time_ns), lead_cell(best)});
  }
  return all.empty() ? "" : "\n" + table.text();
}

}  // namespace kerf
