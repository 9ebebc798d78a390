// Where and when a run happens.
#pragma once

#include "base/run.hpp"

namespace kerf {

// Fills in the time, kerf's version, and a key if none is given. Unless a worker has reported its
// machine, the run is on this one.
void add_provenance(Run& run);

}  // namespace kerf
