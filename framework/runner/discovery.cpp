#include "runner/discovery.hpp"

#include <algorithm>
#include <memory>
#include <set>
#include <utility>

namespace kerf {
namespace {

std::unique_ptr<Worker> start_probe(const StartWorker& start, const Driver& driver,
                                    const Environment& environment) {
  auto worker = start({environment});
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

Fault fault_of(std::string subject, const WorkerFault& fault, bool fails_run) {
  const std::string printed = fault.output.empty() ? "" : "\n" + fault.output;
  return {std::move(subject), fault.status, fault.what() + printed, fails_run, fault.failure};
}

Nanoseconds start_up_time(Nanoseconds timeout) {
  return std::max<Nanoseconds>(timeout, std::chrono::seconds(5));
}

std::vector<DriverReport> probe_drivers(const StartWorker& start,
                                        const std::vector<Driver>& drivers,
                                        const Environment& environment, Nanoseconds timeout) {
  std::vector<DriverReport> reports;
  std::set<std::string> libraries;
  std::vector<std::pair<const Driver*, std::unique_ptr<Worker>>> probes;
  for (const Driver& driver : drivers) {
    if (libraries.insert(driver.library).second) {
      probes.emplace_back(&driver, start_probe(start, driver, environment));
    }
  }
  std::set<std::pair<std::string, std::string>> seen;
  for (const auto& probe : probes) {
    const Driver& driver = *probe.first;
    DriverReport report = finish_probe(*probe.second, driver, environment, timeout);
    const bool hung = report.fault && report.fault->status == Status::timeout;
    if (report.targets.empty() && !hung && driver.library.starts_with('/')) {
      const Environment wider = with_library_folders(environment, driver.library);
      DriverReport retry = finish_probe(*start_probe(start, driver, wider), driver, wider, timeout);
      if (!retry.targets.empty()) report = std::move(retry);
    }
    report.repeats = std::erase_if(report.targets, [&](const Target& target) {
      return !seen.emplace(device_name(target.device.id), target.device.driver_version).second;
    });
    reports.push_back(std::move(report));
  }
  return reports;
}

}  // namespace kerf
