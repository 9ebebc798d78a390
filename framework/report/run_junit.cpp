// A run's verdicts or results as tests.
#include <fmt/core.h>

#include <map>
#include <tuple>
#include <utility>
#include <vector>

#include "base/device_title.hpp"
#include "base/spelling.hpp"
#include "base/text.hpp"
#include "report/junit.hpp"
#include "report/run_document.hpp"
#include "report/text.hpp"
#include "report/verdict_wording.hpp"

namespace kerf {
namespace {

// "time: regression, +25.0% (+20.1% to +30.2%), 100 µs → 125 µs"
std::string verdict_sentence(const Comparison& each) {
  std::vector<std::string> parts{verdict_cell(each), change_cell(each)};
  if (each.ratio_low) parts.back() += fmt::format(" ({})", interval_cell(each));
  parts.push_back(value_cell(each, each.value));
  if (each.base && each.value) parts.back().insert(0, value_cell(each, each.base) + " → ");
  parts.push_back(remarks_cell(each, {}));
  std::erase(parts, "");
  return fmt::format("{}: {}", each.metric, join(parts, ", "));
}

JunitTest::Outcome outcome_of(const Comparison& each) {
  if (each.is_lost()) return JunitTest::Outcome::error;
  if (each.is_red()) return JunitTest::Outcome::failure;
  const bool would_fail = each.verdict == Verdict::regression || each.verdict == Verdict::broken ||
                          each.verdict == Verdict::missing;
  // A test tab hides all that passed, and shows what was skipped with its reason.
  return would_fail || each.suspect ? JunitTest::Outcome::skipped : JunitTest::Outcome::passed;
}

// Gathers what is known of each case on each device into one test.
class TestList {
 public:
  void add(const Comparison& each) {
    JunitTest& test = at(each.device_name, each.driver_version, each.case_name);
    if (each.metric == time_metric) test.time_ns = each.value;
    test.details += verdict_sentence(each) + "\n";
    worsen(test, outcome_of(each), to_string(each.verdict), verdict_sentence(each));
  }

  // For a result that no verdict speaks for.
  void add(const Run& run, const Result& result) {
    const std::string side = result.side == Side::only ? "" : ", side " + to_string(result.side);
    JunitTest& test = at(result, side);
    test.time_ns = time_on(result.clock, medians_of(result));
    if (is_broken(result.status)) {
      test.details = broken_details(run, result);
      worsen(test, JunitTest::Outcome::error, to_string(result.status), result.message);
    } else if (result.status == Status::skipped) {
      worsen(test, JunitTest::Outcome::skipped, "", result.message);
    } else {
      test.details = trimmed(time_cell(test.time_ns) + "\n" + result.message);
    }
  }

  // The verdicts decide, and leave out only cases that have always been skipped.
  void complete(const Run& run, const Result& result) {
    if (result.side == Side::a || result.status == Status::ok) return;
    JunitTest& test = at(result, "");
    if (is_broken(result.status)) test.details += broken_details(run, result);
    worsen(test, JunitTest::Outcome::skipped, "", result.message);
  }

  // A test keeps its name through a driver upgrade, unless the version alone tells it from another.
  std::vector<JunitTest> tests() const {
    std::map<std::pair<std::string, std::string>, int> versions;
    for (const auto& [key, position] : positions_) ++versions[{std::get<0>(key), std::get<2>(key)}];
    std::vector<JunitTest> named = tests_;
    for (const auto& [key, position] : positions_) {
      const auto& [device, version, name] = key;
      if (versions[{device, name}] > 1) named[position].suite = device_title(device, version);
    }
    return named;
  }

 private:
  static void worsen(JunitTest& test, JunitTest::Outcome outcome, const std::string& type,
                     const std::string& message) {
    if (outcome <= test.outcome) return;
    test.outcome = outcome;
    test.type = type;
    test.message = first_line(message);
  }

  JunitTest& at(const std::string& device, const std::string& version, const std::string& name) {
    const auto [entry, added] = positions_.try_emplace({device, version, name}, tests_.size());
    if (added) tests_.push_back({.suite = device, .name = name});
    return tests_[entry->second];
  }

  JunitTest& at(const Result& result, const std::string& suffix) {
    return at(device_name(result.device.id), result.device.driver_version,
              result.definition.name + suffix);
  }

  std::map<std::tuple<std::string, std::string, std::string>, std::size_t> positions_;
  std::vector<JunitTest> tests_;
};

}  // namespace

std::string run_junit(const RunDocument& document) {
  const Run& run = *document.run;
  TestList list;
  for (const Comparison& each : document.comparisons.value_or(std::span<const Comparison>()))
    list.add(each);
  for (const Result& result : document.results.value_or(std::span<const Result>()))
    document.comparisons ? list.complete(run, result) : list.add(run, result);
  std::vector<JunitTest> tests = list.tests();
  for (const Fault& fault : run.faults) {
    if (!fault.fails_run) continue;
    tests.push_back({"faults of the run", fault.subject, JunitTest::Outcome::error,
                     to_string(fault.status), first_line(fault.message), fault.message});
  }
  return junit_xml(tests);
}

}  // namespace kerf
