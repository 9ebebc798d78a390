// What the library tells as it goes. It prints nothing itself.
#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <string>

#include "base/result.hpp"

namespace kerf {

// One thread at a time calls these, though not always the caller's.
struct Observer {
  std::function<void(const std::string&)> note = [](const std::string&) {};
  std::function<void(const std::string&)> warn = [](const std::string&) {};
  // Before a launch. `left` counts it, and the others as far as they are planned.
  std::function<void(const Result& next, std::size_t left)> starting = [](const Result&,
                                                                          std::size_t) {};
  // After one. If there are samples, they are those of the result's last launch.
  std::function<void(const Result&, std::span<const Times> samples)> changed =
      [](const Result&, std::span<const Times>) {};
  // Runs `changes`, which tells of many results with no launch in between: they may be stored as
  // one.
  std::function<void(const std::function<void()>& changes)> together =
      [](const std::function<void()>& changes) { changes(); };
  // Before each step of long work that measures nothing, such as ("reading file", 0, 9000).
  std::function<void(const std::string& step, std::size_t done, std::size_t total)> working =
      [](const std::string&, std::size_t, std::size_t) {};
  // Before each evaluation of a search, with words on the best so far. `left` counts it.
  std::function<void(const std::string& standing, std::size_t done, std::size_t left)> searching =
      [](const std::string&, std::size_t, std::size_t) {};
};

}  // namespace kerf
