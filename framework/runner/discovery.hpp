// Asks a worker for its machine and drivers, and then a worker of its own for each driver's
// devices, so that one that crashes or hangs costs only itself.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/device.hpp"
#include "base/quantity.hpp"
#include "base/run.hpp"
#include "base/system/descriptor.hpp"
#include "runner/worker.hpp"

namespace kerf {

// The worker that has listed a GPU. It may go on to open it, which spares a second start of the
// driver.
struct ListingWorker {
  Descriptor run_cache;
  Environment environment;
  bool uses_one_queue = false;
  std::unique_ptr<Worker> worker;  // null once a pool has taken it
};

// A device, and all that a worker needs to reach it.
struct Target {
  Driver driver;
  Environment environment;
  Device device;

  bool is_host = false;  // this machine as a whole, for the cases that need no device
  std::string folder;    // where its workers start, if not in the working folder
  std::shared_ptr<ListingWorker> listed_by;  // may be null
  std::string driver_build;
};

Fault fault_of(std::string subject, const WorkerFault& fault, bool fails_run);

struct DriverReport {
  Driver driver;
  std::vector<Target> targets;
  std::optional<Fault> fault;
  std::string why_unusable;  // the driver has a device, but its back end misses something else
  std::size_t repeats = 0;   // devices left out, as an earlier driver has them

  // The guessed library is simply not there, which is worth no warning.
  bool is_bad_guess() const {
    return driver.origin == Driver::Origin::guessed && fault && fault->status == Status::failed;
  }
};

struct MachineReport {
  Context context;
  std::vector<Advice> noise;
  std::vector<DriverReport> drivers;
};

// Only the drivers of `backends` are loaded, or all if it is empty. A device that an earlier driver
// has listed under the same version is left out. Throws Error if a driver's file is unusable.
MachineReport probe_machine(const StartWorker& start, const DescribeMachine& order,
                            const std::vector<std::string>& backends,
                            const Environment& environment, Nanoseconds timeout,
                            bool uses_one_queue = false);

// kerf's defaults, under what the user has set.
Environment worker_environment(Environment environment);

// The variables that steer drivers of this family, as context.
Context driver_variables(const Environment& environment, const std::string& family);

// Starting a driver or loading a plugin gets `timeout`, but a few seconds at least.
Nanoseconds start_up_time(Nanoseconds timeout);

}  // namespace kerf
