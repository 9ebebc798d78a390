#include "report/bisection.hpp"

#include <fmt/core.h>

#include "base/spelling.hpp"
#include "base/text.hpp"
#include "report/json_values.hpp"
#include "report/table.hpp"
#include "report/verdict_wording.hpp"

namespace kerf {
namespace {

std::string metric_cell(const Comparison& ends) {
  return ends.metric == time_metric ? "" : ends.metric;
}

Table ends_table(const Bisection& bisection) {
  Table table({"case", "device", "metric", "verdict", ">change", "note"});
  for (const auto& [ends, steps, unexplained] : bisection.figures) {
    const std::string rest =
        !unexplained    ? first_line(message_of(ends))
        : steps.empty() ? "no single commit changed it beyond the threshold and the noise"
                        : "the steps leave " + format_change(*unexplained) + " unexplained";
    table.add({ends.case_name, ends.device_name, metric_cell(ends), verdict_cell(ends),
               change_cell(ends), rest});
  }
  return table;
}

Table culprit_table(const Bisection& bisection) {
  Table table({"case", "device", "metric", ">step", ">commit", "subject"});
  for (const auto& [ends, steps, unexplained] : bisection.figures) {
    for (const auto& [commits, reading] : steps) {
      const std::string& first = commits.front();
      table.add({ends.case_name, ends.device_name, metric_cell(ends), format_change(reading.ratio),
                 short_commit(first), bisection.subjects.at(first)});
      for (const std::string& other : std::span(commits).subspan(1))
        table.add({"", "", "", "", "or " + short_commit(other), bisection.subjects.at(other)});
    }
  }
  return table;
}

Json of_figure(const Comparison& ends, const Json& more) {
  Json object{{"case", ends.case_name}, {"device", ends.device_name}, {"metric", ends.metric}};
  object.update(more);
  return object;
}

}  // namespace

Conclusion Bisection::conclusion() const {
  for (const BisectedFigure& figure : figures) {
    if (figure.ends.is_red()) return Conclusion::regression;
    for (const CommitStep& step : figure.steps) {
      if (step.reading.verdict == Verdict::regression && !figure.ends.muted)
        return Conclusion::regression;
    }
  }
  return Conclusion::fine;
}

std::string bisection_text(const Bisection& bisection) {
  const std::string culprits = culprit_table(bisection).text();
  Table skipped({"skipped", "why"});
  for (const auto& [commit, reason] : bisection.skipped)
    skipped.add({short_commit(commit), first_line(reason)});
  return fmt::format("{} against {}\n{}\n{}{}{}", short_commit(bisection.bad),
                     short_commit(bisection.good), ends_table(bisection).text(),
                     culprits.empty() ? "no commit is to blame\n" : culprits,
                     bisection.skipped.empty() ? "" : "\n", skipped.text());
}

std::string bisection_json(const Bisection& bisection) {
  Json culprits = Json::array();
  Json all_ends = Json::array();
  for (const auto& [ends, steps, unexplained] : bisection.figures) {
    all_ends.push_back(of_figure(ends, {{"verdict", to_string(ends.verdict)},
                                        {"ratio", or_null(ends.ratio)},
                                        {"unexplained", or_null(unexplained)},
                                        {"muted", ends.muted},
                                        {"message", message_of(ends)}}));
    for (const auto& [commits, reading] : steps) {
      culprits.push_back(of_figure(ends, {{"commits", commits},
                                          {"ratio", reading.ratio},
                                          {"verdict", to_string(reading.verdict)}}));
    }
  }
  return dump({{"good", bisection.good},
               {"bad", bisection.bad},
               {"culprits", culprits},
               {"ends", all_ends},
               {"skipped", array_of(bisection.skipped, [](const auto& entry) {
                  return Json{{"commit", entry.first}, {"reason", valid_utf8(entry.second)}};
                })}});
}

}  // namespace kerf
