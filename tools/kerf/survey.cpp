#include "survey.hpp"

#include <algorithm>
#include <utility>

#include "console.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "suite_warnings.hpp"

namespace kerf {
namespace {

void report(const Fault& fault, std::vector<Fault>& faults) {
  if (std::find(faults.begin(), faults.end(), fault) != faults.end()) return;
  (fault.fails_run ? note : warn)(fmt::format("{}: {}", fault.subject, fault.message));
  faults.push_back(fault);
}

bool has_cases(std::span<const Listing> listings, bool of_executables) {
  return std::any_of(listings.begin(), listings.end(), [&](const Listing& listing) {
    return listing.executable.has_value() == of_executables && !listing.cases.empty();
  });
}

}  // namespace

std::vector<Driver> all_drivers(const std::vector<std::string>& icds,
                                const Environment& environment) {
  std::vector<Driver> drivers = installed_drivers(environment);
  auto next = drivers.begin();
  for (const std::string& icd : icds) next = drivers.insert(next, driver_from(icd)) + 1;
  return drivers;
}

std::vector<Target> survey_devices(std::vector<Driver> drivers,
                                   const std::vector<std::string>& required,
                                   const Selection& selection, const Environment& environment,
                                   Nanoseconds timeout, std::vector<Fault>& faults,
                                   std::span<const Listing> listings) {
  const bool has_executables = has_cases(listings, true);
  const bool has_plugins = has_cases(listings, false);
  if (has_executables && !has_plugins && required.empty()) drivers.clear();
  std::erase_if(drivers,
                [&](const Driver& each) { return !wants_backend(selection, each.backend); });
  auto reports = probe_drivers(drivers, worker_environment(environment), timeout);
  for (const DriverReport& each : reports) {
    if (each.fault && !each.is_bad_guess()) report(*each.fault, faults);
    if (!each.lack.empty()) {
      report({"back end " + each.driver.backend, Status::failed, each.lack, false}, faults);
    }
    if (!each.fault && each.targets.empty() && each.driver.origin == Driver::Origin::asked_for) {
      warn(fmt::format("driver {} adds no device", each.driver.file));
    }
  }
  if (!has_executables) return select_targets(reports, selection, required);

  // The host must not hide that the plugins have no device.
  if (has_plugins && selection.devices.empty()) select_targets(reports, selection, {});
  reports.push_back({.targets = {host_target(environment)}});
  std::vector<Target> targets = select_targets(reports, selection, required);
  if (!targets.back().is_host()) {
    const std::string host = device_name(reports.back().targets.front().device.id);
    if (!has_plugins)
      throw Error("--device or --backend leaves out {}, where executables run", host);
    note(fmt::format("leaving out the executables, as their device {} is not selected", host));
  }
  return targets;
}

std::vector<Listing> survey_cases(const Selection& selection, const Environment& environment,
                                  Nanoseconds timeout, std::vector<Fault>& faults) {
  Catalogue catalogue = list_cases(find_plugins(selection.sources), selection.params,
                                   worker_environment(environment), timeout);
  for (const Fault& fault : catalogue.faults) report(fault, faults);
  warn_of_suites(catalogue.listings);
  try {
    return select_cases(std::move(catalogue.listings), selection);
  } catch (const Error&) {
    if (catalogue.faults.empty()) throw;
    throw Error("no selected case is left, as {} could not be listed{}",
                counted(catalogue.faults.size(), "source"),
                selection.params.empty() ? "" : "; check the values of --param");
  }
}

void note_too_large(const Plan& plan) {
  if (plan.too_large == 0) return;
  note(fmt::format("leaving out {} on CPU devices; --large runs them",
                   counted(plan.too_large, "large case")));
}

void refuse_if_all_skipped(std::span<const Result> results, std::vector<std::string> required) {
  required.insert(required.begin(), "");  // matches every device
  for (const std::string& text : required) {
    const Result* skipped = nullptr;
    bool measured = false;
    for (const Result& result : results) {
      if (!matches(result.device, text)) continue;
      measured = measured || result.status != Status::skipped;
      if (skipped == nullptr) skipped = &result;
    }
    if (measured || skipped == nullptr) continue;
    throw Error("every case was skipped{}, so nothing was measured; {}: {}",
                text.empty() ? "" : " on the required device", subject(*skipped), skipped->message);
  }
}

bool any_fails_run(const std::vector<Fault>& faults) {
  return std::any_of(faults.begin(), faults.end(),
                     [](const Fault& fault) { return fault.fails_run; });
}

}  // namespace kerf
