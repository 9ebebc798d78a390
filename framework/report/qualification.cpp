#include "report/qualification.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "base/context.hpp"
#include "base/program_cases.hpp"
#include "base/quantity.hpp"
#include "base/spelling.hpp"
#include "base/text.hpp"
#include "report/verdict_wording.hpp"

namespace kerf {
namespace {

using Verdicts = std::vector<const DriverVerdict*>;

bool works(const std::optional<Result>& result) { return result && result->status == Status::ok; }

bool has_several_devices(const Qualification& found) {
  return std::ranges::any_of(found.cases, [&](const QualifiedCase& each) {
    return each.device_name != found.cases.front().device_name;
  });
}

// "a", "a and b", or "a, b, c and 2 more".
std::string some_of(std::vector<std::string> names) {
  constexpr std::size_t most = 3;
  if (const std::size_t count = names.size(); count > most) {
    names.resize(most);
    names.push_back(fmt::format("{} more", count - most));
  }
  if (names.size() < 2) return join(names, "");
  const std::string last = names.back();
  names.pop_back();
  return join(names, ", ") + " and " + last;
}

const char* fault_in(const std::optional<Result>& result) {
  if (!result || result->status == Status::skipped) return "cannot run";
  switch (result->status) {
    case Status::ok:
      return "has no time that can be compared for";
    case Status::wrong:
      return "gives wrong results in";
    case Status::crashed:
      return "crashes in";
    case Status::timeout:
      return "hangs in";
    default:
      return result->message.find("kernel build") != std::string::npos ? "cannot build"
                                                                       : "fails in";
  }
}

// How the sentences on one driver come about.
class Adviser {
 public:
  Adviser(const Qualification& found, std::size_t driver) : found_(found), driver_(driver) {
    for (const QualifiedCase& own : found.cases) {
      for (const DriverVerdict& each : own.verdicts) {
        if (each.to != driver) continue;
        if (!each.muted) sort_in(own, each);
        const bool is_worse =
            each.verdict == Verdict::regression || each.verdict == Verdict::broken;
        if (each.muted && is_worse && each.metric == time_metric) muted_.push_back(own.name);
      }
      for (const DriverVerdict& each : own.steps) {
        if (each.to == driver && each.from > 0 && each.is_red()) slower_than_last_.push_back(&each);
      }
    }
  }

  DriverAdvice advice() const {
    constexpr double worrying = 1.2;
    const std::string& name = found_.drivers[driver_].name;
    const DriverVerdict* doubt = worst_of(unclear_);
    const Counsel counsel = !faults_.empty() || !slower_.empty() || times_.empty() ? Counsel::hold
                            : doubt != nullptr && doubt->worsening() > worrying
                                ? Counsel::measure_again
                                : Counsel::take;
    std::vector<std::string> said{
        counsel == Counsel::measure_again
            ? fmt::format("Before you take {}, measure it again with a larger --budget: {} read "
                          "{}, which may be noise.",
                          name, doubt->case_name, change_cell(*doubt))
            : fmt::format("{} {}.", counsel == Counsel::hold ? "Hold" : "Take", name)};
    for (const auto& [fault, cases] : faults_)
      said.push_back(fmt::format("It {} {}.", fault, some_of(cases)));
    said.push_back(on_times());
    if (!slower_than_last_.empty()) said.push_back(on_slower(slower_than_last_));
    if (!muted_.empty())
      said.push_back(
          fmt::format("It slows or breaks {}, which the policy mutes.", some_of(muted_)));
    if (!mended_.empty()) said.push_back(fmt::format("It mends {}.", some_of(mended_)));
    if (!never_working_.empty())
      said.push_back(fmt::format("No driver so far runs {}.", some_of(never_working_)));
    if (counsel != Counsel::hold)
      said.push_back(unseen_text(std::vector<Comparison>(times_.begin(), times_.end())));
    std::erase(said, "");
    return {counsel, printable(join(said, " "))};
  }

 private:
  void sort_in(const QualifiedCase& own, const DriverVerdict& each) {
    const std::optional<Result>& base = own.results[each.from];
    const std::optional<Result>& result = own.results[driver_];
    const bool was_broken = base && is_broken(base->status);
    if (each.is_lost())
      (was_broken
           ? never_working_
           : faults_[each.metric == calls_metric ? "launches no kernel of" : fault_in(result)])
          .push_back(own.name);
    if (each.is_red()) slower_.push_back(&each);
    if (each.metric != time_metric) return;
    if (works(result) && own.results[0] && is_broken(own.results[0]->status))
      mended_.push_back(own.name);
    if (!each.ratio) return;
    times_.push_back(each);
    if (each.verdict == Verdict::inconclusive) unclear_.push_back(&each);
  }

  static const DriverVerdict* worst_of(const Verdicts& verdicts) {
    const auto rank = [](const DriverVerdict* each) {
      return std::pair(each->metric == time_metric, each->worsening());
    };
    return verdicts.empty() ? nullptr : std::ranges::max(verdicts, {}, rank);
  }

  std::string on_slower(const Verdicts& verdicts) const {
    std::set<std::pair<std::string, std::string>> cases;
    for (const DriverVerdict* each : verdicts) cases.emplace(each->case_name, each->device_name);
    const DriverVerdict& worst = *worst_of(verdicts);
    return fmt::format("It is slower than {} in {} of {}, {}{}{}: {} ({}).",
                       found_.drivers[worst.from].name, cases.size(),
                       counted(times_.size(), "case"), cases.size() > 1 ? "most of all in " : "",
                       worst.metric == time_metric ? "" : "the " + worst.metric + " of ",
                       worst.case_name, change_cell(worst), interval_cell(worst));
  }

  std::string on_times() const {
    if (times_.empty()) return "No case has a time to compare under it.";
    double sum = 0;
    for (const Comparison& each : times_) sum += std::log(*each.ratio);
    const auto faster = std::ranges::count(times_, Verdict::improvement, &Comparison::verdict);
    const bool has_one_base =
        std::ranges::count(times_, times_.front().from, &DriverVerdict::from) == std::ssize(times_);
    std::string text =
        slower_.empty()
            ? fmt::format("No case of the {} compared is shown to be slower than under {}.",
                          times_.size(),
                          has_one_base ? found_.drivers[times_.front().from].name
                                       : "the first driver that runs it")
            : on_slower(slower_);
    if (faster > 0) text += fmt::format(" It is faster in {}.", faster);
    if (times_.size() > 1 && (faster > 0 || !slower_.empty())) {
      text += fmt::format(" The geometric mean of the ratios is {}.",
                          format_number(std::exp(sum / static_cast<double>(times_.size()))));
    }
    return text;
  }

  const Qualification& found_;
  std::size_t driver_;
  std::map<std::string, std::vector<std::string>> faults_;  // with their cases
  std::vector<std::string> muted_;
  std::vector<std::string> mended_;
  std::vector<std::string> never_working_;
  std::vector<DriverVerdict> times_;
  Verdicts slower_;
  Verdicts slower_than_last_;
  Verdicts unclear_;
};

std::string cell_under(const QualifiedCase& own, std::size_t driver) {
  const std::optional<Result>& result = own.results[driver];
  if (!works(result)) return result ? to_string(result->status) : "not run";
  const DriverVerdict* time = own.time_under(driver);
  if (time == nullptr || !time->ratio)
    return time_cell(time_on(result->clock, medians_of(*result)));
  return interval_cell(*time) == very_wide ? factor_cell({.ratio = time->ratio})
                                           : factor_cell(*time);
}

bool has_finding(const QualifiedCase& own) {
  return !own.steps.empty() || std::ranges::any_of(own.verdicts, [](const Comparison& each) {
    return each.has_changed() || each.is_lost();
  });
}

std::string times_text(const Qualification& found, bool every_row) {
  constexpr std::size_t most_rows = 40;
  std::vector<std::string> headings{"case", "device"};
  for (const QualifiedDriver& each : found.drivers) headings.push_back(printable(each.name));
  Table table(headings);
  const bool names_devices = has_several_devices(found);
  std::size_t left_out = 0;
  for (const QualifiedCase& own : found.cases) {
    if (!every_row && found.cases.size() > most_rows && !has_finding(own)) {
      ++left_out;
      continue;
    }
    std::vector<std::string> cells{own.name, names_devices ? own.device_name : ""};
    for (std::size_t driver = 0; driver < found.drivers.size(); ++driver)
      cells.push_back(cell_under(own, driver));
    table.add(cells);
  }
  return table.text() + (left_out == 0
                             ? ""
                             : fmt::format("and {} with no change found, which --all lists\n",
                                           counted(left_out, "case")));
}

}  // namespace

DriverAdvice advice_on(const Qualification& found, std::size_t driver) {
  return Adviser(found, driver).advice();
}

Table findings_table(const Qualification& found) {
  std::vector<std::pair<const QualifiedCase*, const DriverVerdict*>> rows;
  for (const QualifiedCase& own : found.cases) {
    for (const DriverVerdict& each : own.steps) rows.emplace_back(&own, &each);
    for (const DriverVerdict& each : own.verdicts) {
      // A change that no one step shows lies somewhere between the two.
      const auto explains = [&](const DriverVerdict& other) {
        return &other != &each && other.metric == each.metric && other.verdict == each.verdict &&
               other.to <= each.to;
      };
      if (each.is_lost() || (each.has_changed() && std::ranges::none_of(own.steps, explains) &&
                             std::ranges::none_of(own.verdicts, explains)))
        rows.emplace_back(&own, &each);
    }
  }
  std::ranges::stable_sort(rows, {}, [](const auto& row) {
    return std::tuple(!row.second->is_lost(), row.second->metric != time_metric,
                      -row.second->worsening());
  });
  Table table({"finding", "case", "device", "metric", "from", "to", ">change", "interval", "note"});
  const bool names_devices = has_several_devices(found);
  for (const auto& [own, each] : rows) {
    table.add({verdict_cell(*each), own->name, names_devices ? own->device_name : "",
               each->metric == time_metric ? "" : each->metric, found.drivers[each->from].name,
               found.drivers[each->to].name, change_cell(*each), interval_cell(*each),
               first_line(message_of(*each))});
  }
  return table;
}

std::string qualification_text(const Qualification& found, const std::string& broken,
                               bool every_row) {
  const Table findings = findings_table(found);
  std::string text = "\n" + (findings.rows().size() > 1 ? findings.text() : "no change found\n");
  text += broken + "\nRatios are times over the first in their row, so below 1 is faster.\n";
  text += times_text(found, every_row);
  std::string folders;
  for (const QualifiedCase& own : found.cases) folders += indented(own.reproducer, "  ");
  if (!folders.empty()) text += "\nFor the vendor, with your kernels and their data:\n" + folders;
  for (std::size_t driver = 1; driver < found.drivers.size(); ++driver)
    text += "\n" + advice_on(found, driver).sentences + "\n";
  return text;
}

std::string reproducer_readme(const Qualification& found, const QualifiedCase& own,
                              const DriverVerdict& verdict) {
  Table table({"driver", "device", "settings", "status", ">time", "kernels"});
  std::string messages;
  for (const std::size_t driver : {verdict.from, verdict.to}) {
    const Result& result = own.results[driver].value();
    std::vector<std::string> settings;
    for (const auto& [name, value] : driver_settings(result))
      settings.push_back(fmt::format("{}={}", name, value));
    std::vector<std::string> shares;
    for (const Metric& metric : median_metrics(result)) {
      if (find_own_metric(metric.name) == &own::share)
        shares.push_back(fmt::format("{} {:.0f}%", metric.name.substr(own::share.name.size() + 1),
                                     metric.value));
    }
    table.add({result.device.driver_name + " " + found.drivers[driver].name,
               result.device.reported_name, join(settings, " "), to_string(result.status),
               time_cell(time_on(result.clock, medians_of(result))), join(shares, ", ")});
    if (result.status != Status::ok) messages += "\n" + indented(result.message, "    ");
  }
  const std::string& from = found.drivers[verdict.from].name;
  const std::string& to = found.drivers[verdict.to].name;
  const std::string finding =
      verdict.ratio ? fmt::format(
                          "Under driver {}, {} takes {} times as long as under {}. The interval is "
                          "{}, from {} of fresh processes that took turns.",
                          to, own.name, format_number(*verdict.ratio), from, interval_cell(verdict),
                          counted(verdict.evidence, "pair"))
                    : fmt::format("Driver {} {} {}, which works under {}.", to,
                                  fault_in(own.results[verdict.to]), own.name, from);
  return fmt::format(
      "{}\n\n{}{}\n"
      "To see it, build reproduce.c, and run it in this folder under each driver:\n\n"
      "    cc reproduce.c -o reproduce -lOpenCL\n"
      "    OCL_ICD_VENDORS=/path/to/driver.icd ./reproduce\n\n"
      "It runs each kernel of dispatches.h on its recorded arguments, and prints its median time.\n"
      "It also compares the outputs with those that driver {} gave.\n",
      printable(finding), indented(trimmed(table.text()), "    "), messages, printable(from));
}

}  // namespace kerf
