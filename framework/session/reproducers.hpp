// The folders that show a vendor what a driver has slowed or broken. For this folder's own use.
#pragma once

#include <span>

#include "base/qualification.hpp"
#include "base/system/caller.hpp"
#include "runner/job.hpp"

namespace kerf::session {

// For the worst findings. Each case runs once more, under the capture layer and the driver that
// is good for it; `groups` have its jobs. One that cannot be written costs only a warning.
void write_reproducers(const Caller& caller, std::span<const JobGroup> groups,
                       const MeasureOptions& options, const Path& folder, Qualification& found);

}  // namespace kerf::session
