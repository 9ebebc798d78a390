// A run's verdicts or results in JUnit's XML, as the test tabs of GitLab, Jenkins and GitHub's
// actions read it.
#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "base/device.hpp"
#include "base/spelling.hpp"
#include "base/text.hpp"
#include "report/run_document.hpp"
#include "report/text.hpp"
#include "report/verdict_wording.hpp"

namespace kerf {
namespace {

enum class TestOutcome { passed, skipped, failure, error };  // a later one is worse

struct JunitTest {
  std::string suite;
  std::string name;
  TestOutcome outcome = TestOutcome::passed;
  std::string type;     // of a failure or an error
  std::string message;  // one line, unless it passed
  std::string details;
  std::optional<double> time_ns;
};

// XML has no way to write control characters, U+FFFE or U+FFFF, so they are spelled out.
std::string xml_line(std::string_view text) {
  constexpr std::pair<std::string_view, std::string_view> replacements[]{
      {"&", "&amp;"},
      {"<", "&lt;"},
      {">", "&gt;"},
      {"\"", "&quot;"},
      {"\xef\xbf\xbe", R"(\xef\xbf\xbe)"},
      {"\xef\xbf\xbf", R"(\xef\xbf\xbf)"}};
  std::string line = printable(text);
  for (const auto& [from, to] : replacements) boost::replace_all(line, from, to);
  return line;
}

std::string xml_lines(std::string_view text) {
  std::vector<std::string> lines = split(text, '\n');
  for (std::string& line : lines) line = xml_line(line);
  return join(lines, "\n");
}

// Jenkins' schema allows `skipped` on a suite, but not on the root.
std::string counts_of(std::span<const JunitTest> tests, bool is_root) {
  const auto count = [&](TestOutcome of) {
    return std::ranges::count(tests, of, &JunitTest::outcome);
  };
  return fmt::format(R"(tests="{}" failures="{}" errors="{}"{})", tests.size(),
                     count(TestOutcome::failure), count(TestOutcome::error),
                     is_root ? "" : fmt::format(R"( skipped="{}")", count(TestOutcome::skipped)));
}

std::string test_xml(const JunitTest& test) {
  std::string xml =
      fmt::format("    <testcase classname=\"{}\" name=\"{}\" time=\"{:.9f}\">\n",
                  xml_line(test.suite), xml_line(test.name), test.time_ns.value_or(0) / 1e9);
  if (test.outcome >= TestOutcome::failure) {
    xml += fmt::format("      <{0} type=\"{1}\" message=\"{2}\">{3}</{0}>\n",
                       test.outcome == TestOutcome::error ? "error" : "failure",
                       xml_line(test.type), xml_line(test.message), xml_lines(test.details));
  } else {
    if (test.outcome == TestOutcome::skipped)
      xml += fmt::format("      <skipped message=\"{}\"/>\n", xml_line(test.message));
    if (!test.details.empty())
      xml += fmt::format("      <system-out>{}</system-out>\n", xml_lines(test.details));
  }
  return xml + "    </testcase>\n";
}

// Suites are in the order of their names. Any bytes stay text.
std::string junit_xml(std::span<const JunitTest> tests) {
  std::map<std::string, std::vector<JunitTest>> suites;
  for (const JunitTest& test : tests) suites[test.suite].push_back(test);
  std::string xml = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n";
  xml += fmt::format("<testsuites name=\"kerf\" {}>\n", counts_of(tests, true));
  for (const auto& [name, members] : suites) {
    xml += fmt::format("  <testsuite name=\"{}\" {}>\n", xml_line(name), counts_of(members, false));
    for (const JunitTest& test : members) xml += test_xml(test);
    xml += "  </testsuite>\n";
  }
  return without_log_commands(xml + "</testsuites>\n", Escape::xml);
}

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

TestOutcome outcome_of(const Comparison& each) {
  if (each.is_lost()) return TestOutcome::error;
  if (each.is_red()) return TestOutcome::failure;
  const bool would_fail = each.verdict == Verdict::regression || each.verdict == Verdict::broken ||
                          each.verdict == Verdict::missing;
  // A test tab hides all that passed, and shows what was skipped with its reason.
  return would_fail || each.suspect ? TestOutcome::skipped : TestOutcome::passed;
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
      worsen(test, TestOutcome::error, to_string(result.status), result.message);
    } else if (result.status == Status::skipped) {
      worsen(test, TestOutcome::skipped, "", result.message);
    } else {
      test.details = trimmed(time_cell(test.time_ns) + "\n" + result.message);
    }
  }

  // The verdicts decide, and leave out only cases that have always been skipped.
  void complete(const Run& run, const Result& result) {
    if (result.side == Side::a || result.status == Status::ok) return;
    JunitTest& test = at(result, "");
    if (is_broken(result.status)) test.details += broken_details(run, result);
    worsen(test, TestOutcome::skipped, "", result.message);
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
  static void worsen(JunitTest& test, TestOutcome outcome, const std::string& type,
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
    tests.push_back({"faults of the run", fault.subject, TestOutcome::error,
                     to_string(fault.status), first_line(fault.message), fault.message});
  }
  return junit_xml(tests);
}

}  // namespace kerf
