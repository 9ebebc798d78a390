// Finds the devices and cases that a command asks for, and warns of what could not be listed.
#pragma once

#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "base/run.hpp"
#include "runner/plan.hpp"
#include "sources/kind.hpp"

namespace kerf {

using Catalogues = std::map<std::string, Catalogue>;  // by the files' paths

class Survey {
 public:
  // What cannot be listed is added to `faults`.
  Survey(const Caller& caller, Nanoseconds timeout, std::vector<Fault>& faults);
  Survey(const Survey&) = delete;
  Survey& operator=(const Survey&) = delete;

  Environment environment;  // of the workers: the caller's, unless it is changed
  std::string folder;       // where those that list cases start, if not here
  std::string checkout;     // these two as in ListRequest
  std::string program_name;
  // In place of backends_for the listings, where other sides must get the same devices.
  std::optional<std::set<std::string>> shared_backends;

  // Both throw Error if nothing is left. `generated` says that kerf wrote the sources.
  std::vector<Listing> cases(const Selection& selection, bool generated = false);

  // Of its sources, under its overrides, and with none filtered out but what `winners` spares.
  // With `catalogues`, the listings have no cases, and those tell of their families for as long as
  // the survey lasts.
  std::vector<Listing> all_cases(const Selection& selection, bool generated = false,
                                 Catalogues* catalogues = nullptr);

  // If some of `listings` need no device, the host is the last target. If none does, no driver is
  // loaded.
  std::vector<Target> devices(const DescribeMachine& drivers,
                              const std::vector<std::string>& required, const Selection& selection,
                              std::span<const Listing> listings = {});

  // As a worker has reported it to `devices`, for the run's context; empty if none was asked.
  const Context& machine() const { return machine_; }

 private:
  void report(const Fault& fault);

  Caller caller_;
  Nanoseconds timeout_;
  std::vector<Fault>& faults_;
  Context machine_;
  std::size_t unlisted_ = 0;
  std::set<std::string> warnings_;  // the two sides of a comparison may list one file
};

// Named as an import from this machine is, or by KERF_MACHINE, so that both have one history.
Target host_target(const Environment& environment);

// Throws Error if a source that only one side has would take a file from the working folder in
// place of its own, as the sides might then time the same thing.
void refuse_shadowed_files(std::span<const Listing> side, std::span<const Listing> other_side);

}  // namespace kerf
