// A folder and an environment in which a test runs the real kerf, with PoCL as its only driver.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <functional>
#include <map>
#include <memory>
#include <nlohmann/json.hpp>
#include <ostream>
#include <string>
#include <vector>

#include "base/system/descriptor.hpp"
#include "base/system/environment.hpp"
#include "base/system/files.hpp"
#include "base/system/process.hpp"

namespace kerf::test {

using Json = nlohmann::json;
using Words = std::vector<std::string>;
using testing::AllOf;        // NOLINT(misc-unused-using-decls)
using testing::ElementsAre;  // NOLINT(misc-unused-using-decls)
using testing::HasSubstr;    // NOLINT(misc-unused-using-decls)
using testing::Not;          // NOLINT(misc-unused-using-decls)

struct Outcome {
  int code = 0;  // the negated signal, if it died of one
  std::string out;
  std::string err;
  Json json;  // null unless stdout is one JSON document

  // These throw, and so fail the test, if there is no such thing.
  const Json& list(const char* key) const;
  const Json& result(const std::string& case_name) const;
  const Json& comparison(const std::string& case_name, const std::string& metric = "time") const;
  std::string status(const std::string& case_name) const;
  std::string message(const std::string& case_name) const;
  std::string verdict(const std::string& case_name, const std::string& metric = "time") const;

  // The text under `key` in each element of a list.
  Words column(const char* list_key, const char* key) const;
};

std::ostream& operator<<(std::ostream& stream, const Outcome& outcome);

std::map<std::string, double> metrics_of(const Json& result);

// Whether kerf exited with 2, printed no result, and named the cause.
testing::AssertionResult refused(const Outcome& outcome, const std::string& cause);

class Running {
 public:
  Running(const Words& words, const Environment& environment, const Path& folder);
  void signal(int number) const;
  std::string err() const;
  Outcome finish();

 private:
  Descriptor out_;
  Descriptor err_;
  Process process_;
};

// Polls for up to a minute.
bool eventually(const std::function<bool()>& holds);

bool is_running(pid_t process);

class Sandbox : public testing::Test {
 protected:
  Sandbox();

  static std::string kerf_path();
  static std::string plugin(const std::string& name);

  // `variables` are added for this command alone.
  std::unique_ptr<Running> start(const Words& words, const Environment& variables = {}) const;
  Outcome execute(const Words& words, const Environment& variables = {}) const;
  Outcome kerf(Words words, const Environment& variables = {}) const;
  Outcome kerf_json(Words words, const Environment& variables = {}) const;

  // The command line of a quick `kerf run` or `kerf ab` in JSON; later options override its own.
  static Words quick(const char* subcommand, const Words& words);
  Outcome run(const Words& words, const Environment& variables = {}) const;

  // Runs kerf bound by file permissions, even for root.
  Outcome unprivileged(Words words) const;

  // The options that leave the fake driver's device alone.
  static Words on_fake(Words words);
  void use_installed_drivers();
  void set_variable(const std::string& name, const std::string& value) {
    environment_[name] = value;
  }

  // Rows, with their columns joined by '|'.
  Words sql(const std::string& statement, const std::string& file = "kerf.db") const;

  const Environment& environment() const { return environment_; }
  Path path(const std::string& name) const { return folder_.path() / name; }
  void write(const std::string& name, const std::string& text) const;
  std::string read(const std::string& name) const;

 private:
  TemporaryFolder folder_;
  Environment environment_;
};

}  // namespace kerf::test
