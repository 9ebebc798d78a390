#include "runner/discovery.hpp"

#include <algorithm>
#include <map>
#include <memory>
#include <set>
#include <utility>

#include "core/error.hpp"
#include "core/suite_path.hpp"
#include "runner/plugin_file.hpp"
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

}  // namespace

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
    const ListCases order{plugin.path, overrides};
    try {
      Allowance allowance{start_up_time(timeout)};
      catalogue.listings.push_back({plugin.source, order, file_version(plugin.path),
                                    Worker({environment}).ask_for<CaseList>(order, allowance).cases,
                                    keeps_to_itself(plugin.path)});
    } catch (const WorkerFault& fault) {
      catalogue.faults.push_back(fault_of(is_suite_path(plugin.path)
                                              ? "suite " + Path(plugin.path).filename().string()
                                              : "plugin " + plugin.path,
                                          fault, true));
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
