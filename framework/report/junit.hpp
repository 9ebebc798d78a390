// JUnit's XML, as the test tabs of GitLab, Jenkins and GitHub's actions read it.
#pragma once

#include <optional>
#include <span>
#include <string>

namespace kerf {

struct JunitTest {
  enum class Outcome { passed, skipped, failure, error };  // a later one is worse

  std::string suite;
  std::string name;
  Outcome outcome = Outcome::passed;
  std::string type;     // of a failure or an error
  std::string message;  // one line, unless it passed
  std::string details;
  std::optional<double> time_ns;
};

// Suites are in the order of their names. Any bytes stay text.
std::string junit_xml(std::span<const JunitTest> tests);

}  // namespace kerf
