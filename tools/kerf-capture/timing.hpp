// The layer's part in `kerf run --command`.
#pragma once

#include "objects.hpp"
#include "sources/command/tally/tally.hpp"

namespace kerf::capture {

// Adds every command to the tally, and shows the program only the device that the tally names.
void watch_times(cl_icd_dispatch& table, tally::Writer& writer);

}  // namespace kerf::capture
