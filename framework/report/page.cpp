#include "report/page.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <cmath>
#include <cstddef>
#include <iterator>
#include <map>
#include <string_view>
#include <utility>

#include "base/quantity.hpp"
#include "base/spelling.hpp"
#include "chart_library.js.hpp"
#include "page.css.hpp"
#include "page.html.hpp"
#include "page.js.hpp"
#include "report/explanations.hpp"
#include "report/json_values.hpp"
#include "report/qualification.hpp"
#include "report/table.hpp"
#include "report/text.hpp"
#include "report/verdict_wording.hpp"

namespace kerf {
namespace {

// Drops the members that say nothing, and the digits that the page never shows.
void compact(Json& value) {
  if (value.is_number_float()) {
    value = or_null(parse_number<double>(fmt::format("{:.6g}", value.get<double>())));
  } else if (value.is_array()) {
    for (Json& element : value) compact(element);
  } else if (value.is_object()) {
    for (auto member = value.begin(); member != value.end();) {
      compact(*member);
      const bool is_void = member->is_string() ? member->get_ref<const std::string&>().empty()
                                               : member->empty() || *member == false;
      member = is_void ? value.erase(member) : std::next(member);
    }
  }
}

// Whole multiples of a unit that leaves the smallest time four digits.
Json of_times(const std::vector<double>& times) {
  if (times.empty()) return {};
  double least = 0;
  for (const double time : times) {
    if (time > 0 && (least == 0 || time < least)) least = time;
  }
  const double most = *std::max_element(times.begin(), times.end());
  const double unit =
      least > 0 ? std::pow(10, std::floor(std::log10(std::max(least, most / 1e12))) - 3) : 1;
  return {{"unit", unit},
          {"counts", array_of(times, [&](double time) { return std::llround(time / unit); })}};
}

Json of_line(const SeriesHistory& series, const PlotLine& line) {
  const auto of_driver = [](const DriverPeriod& period) {
    return Json{{"first", period.first}, {"version", period.version}};
  };
  const auto of_band = [](const NoiseBand& band) {
    return Json::array({band.first, band.last, band.first_level, band.last_level, band.factor});
  };
  const bool is_all = line.points.size() == series.points.size();
  return {{"clock", to_string(series.points[line.points.front()].clock)},
          {"points", is_all ? Json() : Json(line.points)},
          {"drivers", array_of(line.drivers, of_driver)},
          {"bands", array_of(line.bands, of_band)}};
}

Json of_history(const SeriesHistory& series) {
  const auto& points = series.points;
  Json object = of_series_without_points(series);
  for (std::size_t step = 0; step < series.changes.size(); ++step) {
    Json& change = object["changes"][step];
    change.erase("context_changes");
    change["also"] = changes_text(series.changes[step].context);
  }
  std::vector<double> times;
  Json run_steps = Json::array();
  RunId previous = 0;
  for (const SeriesPoint& point : points) {
    times.push_back(point.time_ns);
    run_steps.push_back(point.run - std::exchange(previous, point.run));
  }
  object["times"] = of_times(times);
  object["run_steps"] = std::move(run_steps);
  object["lines"] =
      array_of(series.lines, [&](const PlotLine& line) { return of_line(series, line); });
  object["broken"] = array_of(series.broken, [](const BrokenNight& night) {
    return Json{{"run", night.run}, {"status", to_string(night.status)}};
  });
  object["result"] = points.back().result;
  if (points.size() > 1) object["base_result"] = points[points.size() - 2].result;
  return object;
}

Json of_sampled(const std::pair<const ResultId, SampledResult>& entry) {
  const SampledResult& result = entry.second;
  return {{"id", entry.first},
          {"run", result.run},
          {"clock", to_string(result.clock)},
          {"message", result.message},
          {"output", result.output},
          {"launches", array_of(result.launches, [](const SampledLaunch& launch) {
             return Json::array({launch.median_ns, launch.taken, launch.confirmation ? 1 : 0,
                                 of_times(launch.samples_ns)});
           })}};
}

void add_verdicts_to(Json& data, std::span<const Comparison> comparisons) {
  const ComparisonRows rows = worst_first(comparisons);
  Json shared = Json::array();
  std::map<const Comparison*, std::string> notes;
  for (const auto& [title, own] : by_device(rows)) {
    const std::vector<ContextChange> changes = shared_changes(own);
    if (!changes.empty()) shared.push_back({{"device", title}, {"text", changes_text(changes)}});
    for (const Comparison* each : own) notes[each] = remarks_cell(*each, changes);
  }
  data["also_changed"] = std::move(shared);
  data["tally"] = tally_of(comparisons);
  data["unseen"] = unseen_text(comparisons);
  data["bisect_advice"] = bisect_advice;
  data["comparisons"] = array_of(rows, [&](const Comparison* each) {
    Json object = of_comparison(*each);
    for (const char* unshown :
         {"message", "context_changes", "metric_changes", "detectable", "basis"})
      object.erase(unshown);
    object.update({{"note", notes.at(each)},
                   {"bisect", bisect_command(*each)},
                   {"stands_out", stands_out(*each)},
                   {"result", each->result},
                   {"base_result", each->base_result}});
    return object;
  });
}

// The JSON that page/data.js unpacks. A year of 2,000 series has about six bytes a point.
std::string page_data(const Overview& overview) {
  Json data{{"kerf_version", overview.kerf_version},
            {"run", overview.run.id},
            {"testbed", overview.run.testbed},
            {"heading", overview.heading}};
  data["faults"] = array_of(overview.run.faults, of_fault);
  data["runs"] = array_of(overview.runs, [](const Run& run) {
    return Json{{"id", run.id},
                {"title", run_title(run)},
                {"started_at", run.started_at},
                {"commit", run.commit.value_or("")}};
  });
  for (const Run& run : overview.runs) {
    if (run.context.contains(commit_pages_key))
      data["commit_pages"] = run.context.at(commit_pages_key);
  }
  if (const auto& found = overview.drivers) {
    Json& tried = data["tried_drivers"] = {{"heading", overview.drivers_heading}};
    for (std::size_t driver = 1; driver < found->drivers.size(); ++driver) {
      const auto [counsel, sentences] = advice_on(*found, driver);
      tried["advice"].push_back({{"counsel", to_string(counsel)}, {"text", sentences}});
    }
    if (const Table findings = findings_table(*found); findings.rows().size() > 1)
      tried["findings"] = findings.text();
  }
  add_verdicts_to(data, overview.comparisons);
  data["explanations"] = array_of(overview.explanations, [](Explanation each) {
    each.source_diff.clear();
    return Json{{"result", each.comparison.result},
                {"summary", each.summary},
                {"diff", each.own_diff},
                {"details", explanation_details(each)}};
  });
  data["series"] = array_of(overview.histories, of_history);
  data["sampled"] = array_of(overview.sampled, of_sampled);
  data["matrices"] = array_of(overview.matrices, of_matrix);
  data["searches"] = array_of(overview.tunings, of_search);
  for (Json& search : data["searches"]) {
    for (Json& each : search["evaluations"]) {
      for (const char* unshown : {"case", "message"}) each.erase(unshown);
    }
  }
  compact(data);
  return dump_line(data);
}

}  // namespace

std::string report_page(const Overview& overview) {
  // In JSON a '<' can only be part of a string. Without any, no name can end the script element.
  const std::string data = boost::replace_all_copy(page_data(overview), "<", "\\u003c");

  // In the order in which page.html has them. What is filled in is never searched for a slot.
  const std::pair<std::string_view, std::string_view> slots[]{
      {"/* page.css */", embedded::page_css},
      {"/* data */", data},
      {"/* Chart.js */", embedded::chart_library_js},
      {"/* scripts */", embedded::page_js}};
  std::string page;
  std::string_view rest = embedded::page_html;
  for (const auto& [slot, filling] : slots) {
    const std::size_t at = rest.find(slot);
    page.append(rest.substr(0, at)).append(filling);
    rest.remove_prefix(at + slot.size());
  }
  return page.append(rest);
}

}  // namespace kerf
