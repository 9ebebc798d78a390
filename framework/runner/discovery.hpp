// Asks a worker of its own for each driver's devices and each plugin's cases, so that one that
// crashes or hangs costs only itself.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/case.hpp"
#include "core/device.hpp"
#include "core/quantity.hpp"
#include "core/run.hpp"
#include "runner/drivers.hpp"
#include "runner/executable.hpp"
#include "runner/sources.hpp"
#include "system/environment.hpp"
#include "wire/messages.hpp"

namespace kerf {

// A device, and all that a worker needs to reach it.
struct Target {
  Driver driver;
  Environment environment;
  Device device;

  // This machine as a whole, on which Google Benchmark executables run, and nothing else.
  bool is_host() const { return device.id.backend == import_backend; }
};

// Named as an import from this machine is, or by KERF_MACHINE, so that both have one history.
Target host_target(const Environment& environment);

struct DriverReport {
  Driver driver;
  std::vector<Target> targets;
  std::optional<Fault> fault;
  std::string lack;         // the driver has a device, but its back end misses something else
  std::size_t repeats = 0;  // devices left out, as an earlier driver has them

  // The guessed library is simply not there, which is worth no warning.
  bool is_bad_guess() const {
    return driver.origin == Driver::Origin::guessed && fault && fault->status == Status::failed;
  }
};

// A device that an earlier driver has listed under the same version is left out.
std::vector<DriverReport> probe_drivers(const std::vector<Driver>& drivers,
                                        const Environment& environment, Nanoseconds timeout);

struct Listing {
  std::string source;
  ListCases plugin;
  std::string version;  // of the file, when it was listed
  std::vector<Case> cases;
  bool can_share_worker = false;         // with other plugins that can
  std::optional<Executable> executable;  // if the file is that, and no plugin
};

struct Catalogue {
  std::vector<Listing> listings;
  std::vector<Fault> faults;
};

// Throws Error if two plugins have a case of the same name.
Catalogue list_cases(const std::vector<PluginFile>& plugins,
                     const std::vector<ParamOverride>& overrides, const Environment& environment,
                     Nanoseconds timeout);

// Starting a driver or loading a plugin gets `timeout`, but a few seconds at least.
Nanoseconds start_up_time(Nanoseconds timeout);

}  // namespace kerf
