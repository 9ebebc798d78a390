#include "report/explanations.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "report/json_values.hpp"
#include "report/text.hpp"
#include "report/verdict_wording.hpp"

namespace kerf {
namespace {

std::string heading_of(const Explanation& each) {
  const Comparison& judged = each.comparison;
  std::string heading =
      fmt::format("{} on {}: {}", judged.case_name, judged.device_name, verdict_cell(judged));
  if (judged.ratio) {
    heading += fmt::format(", {} → {} ({})", value_cell(judged, judged.base),
                           value_cell(judged, judged.value), change_cell(judged));
  }
  return heading;
}

std::string section(const char* title, const std::string& lines) {
  return lines.empty()
             ? ""
             : fmt::format("\n{}\n{}", title, indented(trimmed("|" + lines).substr(1), "  "));
}

std::string changes_lines(const std::vector<ContextChange>& changes) {
  std::string lines;
  for (const auto& [key, before, after] : changes) {
    lines += fmt::format("{}: {} → {}\n", key, before.empty() ? "(unset)" : before,
                         after.empty() ? "(unset)" : after);
  }
  return lines;
}

std::string figures_table(const std::vector<KernelFigure>& figures) {
  if (figures.empty()) return {};
  Table table({"kernel", "figure", ">before", ">after", ">change"});
  for (const auto& [kernel, name, unit, before, after] : figures) {
    const bool differs = before > 0.0 && after > 0.0 && before != after;
    table.add({kernel, name, before ? format_value(*before, unit) : "",
               after ? format_value(*after, unit) : "",
               differs ? format_change(*after / *before) : ""});
  }
  return table.text();
}

std::string untabbed(const std::string& diff) { return join(split(diff, '\t'), "    "); }

}  // namespace

std::string explanation_details(const Explanation& each) {
  if (!each.base_run) return {};
  const std::string sides = each.base_run->id == each.run.id
                                ? run_title(each.run) + ": side b against side a"
                                : run_title(each.run) + " against " + run_title(*each.base_run);
  return indented(sides, "") + section("source", untabbed(each.source_diff)) +
         section("options and arguments", changes_lines(each.code_changes)) +
         section("other changed files of the build", join(each.changed_files, "\n")) +
         section("driver", changes_lines(each.driver_changes)) +
         section("machine and run", changes_lines(each.other_changes)) +
         section("commits", join(each.commits, "\n")) +
         section("figures", figures_table(each.figures)) +
         section("assembly", untabbed(each.assembly_diff)) +
         section("notes", join(each.notes, "\n"));
}

std::string explanations_text(std::span<const Explanation> explanations) {
  std::vector<std::string> parts;
  for (const Explanation& each : explanations) {
    parts.push_back(fmt::format("{}\n{}\n{}", printable(each.summary), printable(heading_of(each)),
                                explanation_details(each)));
  }
  return join(parts, "\n\n");
}

std::string explanations_json(std::span<const Explanation> explanations) {
  Json document = Json::object();
  document["explanations"] = array_of(explanations, [](const Explanation& each) {
    const Json judged = of_comparison(each.comparison);
    Json object{{"summary", each.summary}};
    for (const char* key : {"case", "device", "metric", "verdict", "ratio", "cause"})
      object[key] = judged.at(key);
    object.update({{"run", each.run.id},
                   {"base_run", each.base_run ? Json(each.base_run->id) : Json()},
                   {"source_diff", each.source_diff},
                   {"changed_files", each.changed_files},
                   {"code_changes", of_changes(each.code_changes)},
                   {"driver_changes", of_changes(each.driver_changes)},
                   {"other_changes", of_changes(each.other_changes)},
                   {"commits", each.commits},
                   {"figures", array_of(each.figures,
                                        [](const KernelFigure& figure) {
                                          return Json{{"kernel", figure.kernel},
                                                      {"name", figure.name},
                                                      {"unit", figure.unit},
                                                      {"before", or_null(figure.before)},
                                                      {"after", or_null(figure.after)}};
                                        })},
                   {"assembly_diff", each.assembly_diff},
                   {"notes", each.notes}});
    return object;
  });
  return dump(document);
}

}  // namespace kerf
