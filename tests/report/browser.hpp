// Headless Chromium, driven over a pipe by its DevTools protocol.
#pragma once

#include <optional>
#include <string>

#include "support/sandbox.hpp"

namespace kerf::test {

// KERF_TEST_BROWSER, or else Chromium or Chrome in /usr/bin.
std::optional<std::string> find_browser();

// Every failure is thrown, and so fails the test.
class Browser {
 public:
  Browser(const std::string& program, const Path& profile);

  // Loads the address afresh, and waits until it is drawn.
  void open(const std::string& address);

  // The value of a JavaScript expression, once the page has reacted to what came before.
  Json evaluate(const std::string& expression);

  Json call(const std::string& method, const Json& params = Json::object());

  // Uncaught exceptions, errors in the log, and requests for anything but the page.
  const Words& complaints() const { return complaints_; }

 private:
  Json receive();

  Link link_;
  Process process_;
  std::string session_;
  std::string received_;
  int calls_ = 0;
  bool loaded_ = false;
  Words complaints_;
};

}  // namespace kerf::test
