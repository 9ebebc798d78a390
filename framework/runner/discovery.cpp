#include "runner/discovery.hpp"

#include <algorithm>
#include <map>
#include <memory>
#include <set>
#include <utility>

#include "core/error.hpp"
#include "core/suite_path.hpp"
#include "formats/benchmark_subjects.hpp"
#include "formats/machine_name.hpp"
#include "runner/plugin_file.hpp"
#include "runner/program_file.hpp"
#include "runner/worker.hpp"
#include "system/files.hpp"

namespace kerf {
namespace {

Fault fault_of(std::string subject, const WorkerFault& fault, bool fails_run) {
  const std::string printed = fault.output.empty() ? "" : "\n" + fault.output;
  return {std::move(subject), fault.status, fault.what() + printed, fails_run};
}

std::unique_ptr<Worker> start_probe(const Driver& driver, const Environment& environment) {
  auto worker = std::make_unique<Worker>(WorkerOptions{environment});
  worker->post(ListDevices{driver.backend, driver.library});
  return worker;
}

DriverReport finish_probe(Worker& worker, const Driver& driver, const Environment& environment,
                          Nanoseconds timeout) {
  DriverReport report{driver};
  try {
    Allowance allowance{start_up_time(timeout)};
    const auto list = worker.await_a<DeviceList>(allowance);
    worker.dismiss();
    for (const Device& device : list.devices)
      report.targets.push_back({driver, environment, device});
    report.lack = list.lack;
  } catch (const WorkerFault& fault) {
    report.fault =
        fault_of("driver " + (driver.file.ends_with(".icd") ? driver.file : driver.library), fault,
                 driver.origin == Driver::Origin::asked_for);
  }
  return report;
}

Fault listing_fault(const PluginFile& file, bool executable, const WorkerFault& cause) {
  if (is_suite_path(file.path)) {
    return fault_of("suite " + Path(file.path).filename().string(), cause, true);
  }
  Fault fault = fault_of((executable ? "executable " : "plugin ") + file.path, cause, true);
  if (fault.message.starts_with("it cannot be loaded as a plugin") && !file.path.ends_with(".so")) {
    fault.message +=
        "\nnor is it a Google Benchmark executable; for a file of results, see `kerf import`";
  }
  return fault;
}

Listing list_file(const PluginFile& file, bool executable,
                  const std::vector<ParamOverride>& overrides, const Environment& environment,
                  Nanoseconds timeout) {
  Listing listing{file.source, {file.path, overrides}, file_version(file.path)};
  if (executable) {
    listing.executable = Executable{file.path};
    listing.cases = list_benchmarks(*listing.executable, environment, timeout);
  } else {
    Allowance allowance{timeout};
    listing.cases = Worker({environment}).ask_for<CaseList>(listing.plugin, allowance).cases;
    listing.can_share_worker = keeps_to_itself(file.path);
  }
  return listing;
}

}  // namespace

Target host_target(const Environment& environment) {
  const std::string name =
      variable(environment, "KERF_MACHINE").value_or(machine_name(this_machine()));
  return {.environment = environment, .device = named_device(name, DeviceType::cpu)};
}

Nanoseconds start_up_time(Nanoseconds timeout) {
  return std::max<Nanoseconds>(timeout, std::chrono::seconds(5));
}

std::vector<DriverReport> probe_drivers(const std::vector<Driver>& drivers,
                                        const Environment& environment, Nanoseconds timeout) {
  std::vector<DriverReport> reports;
  std::set<std::string> libraries;
  std::vector<std::pair<const Driver*, std::unique_ptr<Worker>>> probes;
  for (const Driver& driver : drivers) {
    if (libraries.insert(driver.library).second) {
      probes.emplace_back(&driver, start_probe(driver, environment));
    }
  }
  std::set<std::pair<std::string, std::string>> seen;
  for (const auto& probe : probes) {
    const Driver& driver = *probe.first;
    DriverReport report = finish_probe(*probe.second, driver, environment, timeout);
    const bool hung = report.fault && report.fault->status == Status::timeout;
    if (report.targets.empty() && !hung && driver.library.starts_with('/')) {
      const Environment wider = with_library_folders(environment, driver.library);
      DriverReport retry = finish_probe(*start_probe(driver, wider), driver, wider, timeout);
      if (!retry.targets.empty()) report = std::move(retry);
    }
    report.repeats = std::erase_if(report.targets, [&](const Target& target) {
      return !seen.emplace(device_name(target.device.id), target.device.driver_version).second;
    });
    reports.push_back(std::move(report));
  }
  return reports;
}

Catalogue list_cases(const std::vector<PluginFile>& plugins,
                     const std::vector<ParamOverride>& overrides, const Environment& environment,
                     Nanoseconds timeout) {
  Catalogue catalogue;
  std::map<std::string, const PluginFile*> owners;
  for (const PluginFile& plugin : plugins) {
    const bool executable = is_program(plugin.path);
    try {
      catalogue.listings.push_back(
          list_file(plugin, executable, overrides, environment, start_up_time(timeout)));
    } catch (const WorkerFault& fault) {
      catalogue.faults.push_back(listing_fault(plugin, executable, fault));
      continue;
    }
    for (const Case& definition : catalogue.listings.back().cases) {
      if (const auto [owner, fresh] = owners.emplace(definition.name, &plugin); !fresh) {
        throw Error(
            "the case {} is registered twice, by {} and by {}; rename one, or compare two builds "
            "with `kerf ab`",
            definition.name, owner->second->path, plugin.path);
      }
    }
  }
  return catalogue;
}

}  // namespace kerf
