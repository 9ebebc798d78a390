// Finds the devices and cases that a command asks for, and warns of what could not be listed.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/run.hpp"
#include "core/selection.hpp"
#include "runner/discovery.hpp"
#include "runner/plan.hpp"
#include "system/environment.hpp"

namespace kerf {

// Those of --icd first, then the installed ones.
std::vector<Driver> all_drivers(const std::vector<std::string>& icds,
                                const Environment& environment);

// Both add to `faults`, and throw Error if nothing is left. If executables are among `listings`,
// the host is the last target; if nothing else is, no driver is needed.
std::vector<Target> survey_devices(std::vector<Driver> drivers,
                                   const std::vector<std::string>& required,
                                   const Selection& selection, const Environment& environment,
                                   Nanoseconds timeout, std::vector<Fault>& faults,
                                   std::span<const Listing> listings = {});
std::vector<Listing> survey_cases(const Selection& selection, const Environment& environment,
                                  Nanoseconds timeout, std::vector<Fault>& faults);

void note_too_large(const Plan& plan);

// A run that measured nothing, at all or on a required device, must not pass for one that found
// nothing wrong.
void refuse_if_all_skipped(std::span<const Result> results, std::vector<std::string> required);

bool any_fails_run(const std::vector<Fault>& faults);

}  // namespace kerf
