#include "sources/survey.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "base/error.hpp"
#include "base/program_cases.hpp"
#include "base/text.hpp"
#include "sources/imports/subjects.hpp"
#include "worker/device/backends.hpp"

namespace kerf {
namespace {

bool has_cases(std::span<const Listing> listings, bool on_devices) {
  return std::ranges::any_of(listings, [&](const Listing& listing) {
    return listing.needs_device == on_devices && !listing.cases.empty();
  });
}

void refuse_repeated_names(const std::vector<Listing>& listings) {
  std::map<std::string, const Listing*> owners;
  for (const Listing& listing : listings) {
    for (const Case& definition : listing.cases) {
      if (const auto [owner, fresh] = owners.emplace(definition.name, &listing); !fresh) {
        if (has_tag(definition, program_tag)) {
          throw Error(
              "two commands run a program named {}; put them into a suite, with an axis or a "
              "`name` "
              "each, or compare them with `kerf ab`",
              definition.name);
        }
        throw Error(
            "the case {} is registered twice, by {} and by {}; rename one, or compare two builds "
            "with `kerf ab`",
            definition.name, owner->second->path, listing.path);
      }
    }
  }
}

}  // namespace

Target host_target(const Environment& environment) {
  const std::string name =
      variable(environment, "KERF_MACHINE").value_or(machine_name(this_machine()));
  return {
      .environment = environment, .device = named_device(name, DeviceType::cpu), .is_host = true};
}

Survey::Survey(const Caller& caller, Nanoseconds timeout, std::vector<Fault>& faults)
    : environment(caller.environment), caller_(caller), timeout_(timeout), faults_(faults) {
  caller_.observer.warn = [this, warn = caller.observer.warn](const std::string& text) {
    if (warnings_.insert(text).second) warn(text);
  };
}

void Survey::report(const Fault& fault) {
  if (std::find(faults_.begin(), faults_.end(), fault) != faults_.end()) return;
  (fault.fails_run ? caller_.observer.note
                   : caller_.observer.warn)(fault.subject + ": " + fault.message);
  faults_.push_back(fault);
}

std::vector<Listing> Survey::all_cases(const Selection& selection, bool generated,
                                       Catalogues* catalogues) {
  const ListRequest request{caller_,
                            selection.params,
                            worker_environment(environment),
                            start_up_time(timeout_),
                            generated,
                            folder,
                            {},
                            winning_cases(selection),
                            nullptr,
                            checkout,
                            program_name};
  std::vector<Listing> listings;
  unlisted_ = 0;
  for (Listing& listing : find_source_files(caller_, selection.sources)) {
    const SourceKind& kind = kind_of(listing);
    try {
      if (catalogues != nullptr) {
        catalogues->emplace(listing.path, kind.describe(listing, request));
      } else {
        kind.list(listing, request);
      }
      listings.push_back(std::move(listing));
    } catch (const WorkerFault& fault) {
      report(fault_of(
          kind.subject(listing.path.empty() ? program_name_in(listing.source) : listing.path),
          fault, true));
      ++unlisted_;
    }
  }
  refuse_repeated_names(listings);
  return listings;
}

std::vector<Listing> Survey::cases(const Selection& selection, bool generated) {
  std::vector<Listing> listings = all_cases(selection, generated);
  for (const std::string& name : winning_cases(selection)) {
    const auto has_it = [&](const Listing& each) {
      return std::ranges::count(each.cases, name, &Case::name) > 0;
    };
    if (std::ranges::none_of(listings, has_it))
      caller_.observer.warn(fmt::format("no source has the winner {}; tune it again", name));
  }
  try {
    return select_cases(std::move(listings), selection);
  } catch (const Error&) {
    if (unlisted_ == 0) throw;
    throw Error("no selected case is left, as {} could not be listed{}",
                counted(unlisted_, "source"),
                selection.params.empty() ? "" : "; check the values of --param");
  }
}

std::vector<Target> Survey::devices(const DescribeMachine& drivers,
                                    const std::vector<std::string>& required,
                                    const Selection& selection, std::span<const Listing> listings) {
  const bool has_host_cases = has_cases(listings, false);
  const bool has_device_cases = has_cases(listings, true);
  const std::set<std::string> usable = shared_backends.value_or(backends_for(listings));
  std::vector<DriverReport> reports;
  if (!has_host_cases || has_device_cases || !required.empty()) {
    const bool has_chosen =
        !selection.backends.empty() || !selection.devices.empty() || !drivers.driver_files.empty();
    const auto backends =
        has_chosen ? selection.backends : std::vector(usable.begin(), usable.end());
    MachineReport found =
        probe_machine(worker_processes(caller_), drivers, backends, worker_environment(environment),
                      timeout_, std::ranges::none_of(listings, &Listing::has_user_code));
    machine_ = std::move(found.context);
    reports = std::move(found.drivers);
    const auto has_none = [](const DriverReport& each) { return each.targets.empty(); };
    if (!has_chosen && backends.size() == 1 && std::ranges::all_of(reports, has_none)) {
      throw Error(
          "no device has {}, which these cases need; `kerf doctor` says why, and what to do",
          find_backend_names(backends.front())->title);
    }
  }
  for (const DriverReport& each : reports) {
    if (each.fault && !each.is_bad_guess()) report(*each.fault);
    if (!each.why_unusable.empty()) {
      report({"back end " + each.driver.backend, Status::failed, each.why_unusable, false});
    }
    if (!each.fault && each.targets.empty() && each.driver.origin == Driver::Origin::asked_for) {
      caller_.observer.warn(fmt::format("driver {} adds no device", each.driver.file));
    }
  }
  if (!has_host_cases) return select_targets(reports, selection, required, usable);

  // The host must not hide that the plugins have no device.
  if (has_device_cases && selection.devices.empty()) select_targets(reports, selection, {});
  reports.push_back({.targets = {host_target(environment)}});
  std::vector<Target> targets = select_targets(reports, selection, required, usable);
  if (!targets.back().is_host) {
    const std::string host = device_name(reports.back().targets.front().device.id);
    if (!has_device_cases)
      throw Error("--device or --backend leaves out {}, where executables run", host);
    caller_.observer.note(
        fmt::format("leaving out the executables, as their device {} is not selected", host));
  }
  return targets;
}

void refuse_shadowed_files(std::span<const Listing> side, std::span<const Listing> other_side) {
  for (const Listing& listing : side) {
    const auto is_same = [&](const Listing& other) { return other.path == listing.path; };
    if (std::ranges::any_of(other_side, is_same)) continue;
    const auto shadows = kind_of(listing).shadowed_files(listing);
    if (shadows.empty()) continue;
    throw Error(
        "the sides might time the same thing: {}; run kerf from a folder that has no such file, "
        "such as the one above both sides",
        shadows.front());
  }
}

}  // namespace kerf
