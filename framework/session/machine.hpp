// The uses that look at this machine and at sources, and measure nothing.
#pragma once

#include "base/advice.hpp"
#include "session/options.hpp"

namespace kerf::session {

struct ListOptions {
  Selection selection{.cache = CacheMode::warm};
  DriverOptions drivers;
  Nanoseconds timeout = MeasureOptions().timeout;
};

std::vector<Device> devices(const Caller& caller, const ListOptions& options);

struct FoundCases {
  std::vector<Case> cases;
  std::vector<Fault> faults;
};

FoundCases list(const Caller& caller, const ListOptions& options);

struct Diagnosis {
  std::vector<Advice> advice;
  bool has_device = false;
};

struct DoctorOptions {
  std::vector<std::string> icds;
  Nanoseconds timeout = MeasureOptions().timeout;
  bool concurrent = false;
};

Diagnosis doctor(const Caller& caller, const DoctorOptions& options);

// Starts a plugin in a new folder, and returns the shell commands that build and run it.
std::string new_plugin(const Caller& caller, const std::string& folder);

}  // namespace kerf::session
