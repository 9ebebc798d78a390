#include "runner/discovery.hpp"

#include <algorithm>
#include <memory>
#include <set>
#include <utility>

#include "base/error.hpp"
#include "base/system/files.hpp"
#include "base/system/machine.hpp"
#include "base/text.hpp"
#include "runner/secrets.hpp"
#include "worker/device/backends.hpp"

namespace kerf {
namespace {

// With the library's folder and its parent first in LD_LIBRARY_PATH. A driver from a package
// manager such as conda may need libraries that lie there.
Environment with_library_folders(Environment environment, const std::string& library) {
  const Path folder = Path(library).parent_path();
  std::vector<std::string> folders{folder, folder.parent_path()};
  if (const auto given = variable(environment, "LD_LIBRARY_PATH")) folders.push_back(*given);
  environment["LD_LIBRARY_PATH"] = join(folders, ":");
  return environment;
}

MachineFacts ask_for_machine(Worker& worker, const DescribeMachine& order, Nanoseconds timeout) {
  try {
    Allowance allowance{start_up_time(timeout)};
    return worker.ask_for<MachineFacts>(order, allowance);
  } catch (const WorkerFault& fault) {
    throw Error("{}", fault_of({}, fault, true).message);
  }
}

using Probe = std::shared_ptr<ListingWorker>;

Probe start_probe(Probe probe, const Driver& driver) {
  probe->worker->post(ListDevices{driver.backend, driver.library, probe->uses_one_queue});
  return probe;
}

DriverReport finish_probe(const Probe& probe, const Driver& driver, Nanoseconds timeout) {
  DriverReport report{driver};
  try {
    Allowance allowance{start_up_time(timeout)};
    const auto list = probe->worker->await_a<DeviceList>(allowance);
    // A worker that waits on a card would pass for a neighbour of the others.
    const bool can_wait = !find_backend_names(driver.backend)->listing_uses_cards;
    const auto keeps = [&](const Device& each) { return can_wait && each.type == DeviceType::gpu; };
    for (const Device& device : list.devices)
      report.targets.push_back({.driver = driver,
                                .environment = probe->environment,
                                .device = device,
                                .listed_by = keeps(device) ? probe : nullptr,
                                .driver_build = list.driver_build});
    if (std::ranges::none_of(list.devices, keeps)) probe->worker->dismiss();
    report.why_unusable = list.why_unusable;
  } catch (const WorkerFault& fault) {
    report.fault =
        fault_of("driver " + (driver.file.ends_with(".icd") ? driver.file : driver.library), fault,
                 driver.origin == Driver::Origin::asked_for);
  }
  return report;
}

}  // namespace

Fault fault_of(std::string subject, const WorkerFault& fault, bool fails_run) {
  const std::string printed = fault.output.empty() ? "" : "\n" + fault.output;
  return {std::move(subject), fault.status, fault.what() + printed, fails_run, fault.failure};
}

Nanoseconds start_up_time(Nanoseconds timeout) {
  return std::max<Nanoseconds>(timeout, std::chrono::seconds(5));
}

MachineReport probe_machine(const StartWorker& start, const DescribeMachine& order,
                            const std::vector<std::string>& backends,
                            const Environment& environment, Nanoseconds timeout,
                            bool uses_one_queue) {
  const auto new_probe = [&](const Environment& own) {
    auto probe =
        std::make_shared<ListingWorker>(ListingWorker{make_scratch_file(), own, uses_one_queue});
    probe->worker = start({.environment = own, .run_cache = probe->run_cache.get()});
    return probe;
  };
  const Probe first = new_probe(environment);  // it goes on to probe the first driver
  const MachineFacts machine = ask_for_machine(*first->worker, order, timeout);
  MachineReport found{machine.context, machine.noise};
  std::set<std::string> libraries;
  std::vector<std::pair<const Driver*, Probe>> probes;
  for (const Driver& driver : machine.drivers) {
    if (!wants_backend({.backends = backends}, driver.backend)) continue;
    if (!libraries.insert(driver.library).second) continue;
    probes.emplace_back(&driver,
                        start_probe(probes.empty() ? first : new_probe(environment), driver));
  }
  std::set<std::pair<std::string, std::string>> seen;
  for (const auto& probe : probes) {
    const Driver& driver = *probe.first;
    DriverReport report = finish_probe(probe.second, driver, timeout);
    const bool hung = report.fault && report.fault->status == Status::timeout;
    if (report.targets.empty() && !hung && driver.library.starts_with('/')) {
      const Environment wider = with_library_folders(environment, driver.library);
      DriverReport retry = finish_probe(start_probe(new_probe(wider), driver), driver, timeout);
      if (!retry.targets.empty()) report = std::move(retry);
    }
    report.repeats = std::erase_if(report.targets, [&](const Target& target) {
      return !seen.emplace(device_name(target.device.id), target.device.driver_version).second;
    });
    found.drivers.push_back(std::move(report));
  }
  return found;
}

Environment worker_environment(Environment environment) {
  // JAX would take three quarters of a card, and leave too little to the other side of a pair.
  environment.emplace("XLA_PYTHON_CLIENT_PREALLOCATE", "false");
  // Pinned threads keep times from depending on where the scheduler happened to put them.
  // But a driver pins them to the machine's first cores, whichever ones the user has chosen.
  if (has_chosen_cores()) return environment;
  for (const BackendNames& backend : backend_names) {
    for (const DriverVariables& each : backend.variables) {
      if (!each.pinning.empty()) environment.emplace(each.pinning, "1");
    }
  }
  return environment;
}

Context driver_variables(const Environment& environment, const std::string& family) {
  Context context;
  for (const BackendNames& backend : backend_names) {
    const auto own = std::ranges::find(backend.variables, family, &DriverVariables::family);
    if (own == backend.variables.end()) continue;
    for (const std::string& prefix : split(own->prefixes, ' ')) {
      for (const auto& [name, value] : environment) {
        if (name.starts_with(prefix)) context["env." + name] = storable_value(name, value);
      }
    }
  }
  return context;
}

}  // namespace kerf
