// All that the library takes from the program that calls it, so that it touches no global state.
#pragma once

#include <exception>
#include <functional>
#include <string>

#include "base/observer.hpp"
#include "base/system/environment.hpp"

namespace kerf {

struct Cancelled : std::exception {
  const char* what() const noexcept override { return "interrupted"; }
};

// Every long wait asks it, from any thread, and stops where that loses nothing.
struct Cancellation {
  std::function<bool()> is_requested = [] { return false; };

  void check() const {
    if (is_requested()) throw Cancelled();
  }
};

struct Caller {
  std::string prefix;       // the folder that holds bin/kerf-worker and lib/kerf/plugins
  Environment environment;  // of every process that the library starts
  Observer observer;
  Cancellation cancellation;
};

}  // namespace kerf
