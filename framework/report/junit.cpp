#include "report/junit.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <string_view>
#include <utility>
#include <vector>

#include "base/log_commands.hpp"
#include "base/text.hpp"

namespace kerf {
namespace {

using JunitTests = std::vector<const JunitTest*>;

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
  for (const auto& [from, to] : replacements) {
    for (auto at = line.find(from); at != std::string::npos; at = line.find(from, at + to.size()))
      line.replace(at, from.size(), to);
  }
  return line;
}

std::string xml_lines(std::string_view text) {
  std::vector<std::string> lines = split(text, '\n');
  for (std::string& line : lines) line = xml_line(line);
  return join(lines, "\n");
}

// Jenkins' schema allows `skipped` on a suite, but not on the root.
std::string counts_of(const JunitTests& tests, bool is_root) {
  const auto count = [&](JunitTest::Outcome outcome) {
    return std::ranges::count_if(tests,
                                 [&](const JunitTest* test) { return test->outcome == outcome; });
  };
  return fmt::format(
      R"(tests="{}" failures="{}" errors="{}"{})", tests.size(), count(JunitTest::Outcome::failure),
      count(JunitTest::Outcome::error),
      is_root ? "" : fmt::format(R"( skipped="{}")", count(JunitTest::Outcome::skipped)));
}

std::string test_xml(const JunitTest& test) {
  std::string xml =
      fmt::format("    <testcase classname=\"{}\" name=\"{}\" time=\"{:.9f}\">\n",
                  xml_line(test.suite), xml_line(test.name), test.time_ns.value_or(0) / 1e9);
  if (test.outcome >= JunitTest::Outcome::failure) {
    xml += fmt::format("      <{0} type=\"{1}\" message=\"{2}\">{3}</{0}>\n",
                       test.outcome == JunitTest::Outcome::error ? "error" : "failure",
                       xml_line(test.type), xml_line(test.message), xml_lines(test.details));
  } else {
    if (test.outcome == JunitTest::Outcome::skipped)
      xml += fmt::format("      <skipped message=\"{}\"/>\n", xml_line(test.message));
    if (!test.details.empty())
      xml += fmt::format("      <system-out>{}</system-out>\n", xml_lines(test.details));
  }
  return xml + "    </testcase>\n";
}

}  // namespace

std::string junit_xml(std::span<const JunitTest> tests) {
  JunitTests all;
  std::map<std::string, JunitTests> suites;
  for (const JunitTest& test : tests) {
    all.push_back(&test);
    suites[test.suite].push_back(&test);
  }
  std::string xml = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n";
  xml += fmt::format("<testsuites name=\"kerf\" {}>\n", counts_of(all, true));
  for (const auto& [name, members] : suites) {
    xml += fmt::format("  <testsuite name=\"{}\" {}>\n", xml_line(name), counts_of(members, false));
    for (const JunitTest* test : members) xml += test_xml(*test);
    xml += "  </testsuite>\n";
  }
  return without_log_commands(xml + "</testsuites>\n", Escape::xml);
}

}  // namespace kerf
