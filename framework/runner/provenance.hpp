// Where and when a run happens: the host and the time.
#pragma once

#include <string>

#include "base/run.hpp"

namespace kerf {

std::string new_run_key();

// Fills in the time, the host's context, and a key if none is given.
void add_provenance(Run& run);

}  // namespace kerf
