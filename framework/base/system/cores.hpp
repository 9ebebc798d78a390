// The processor cores on which the calling thread may run.
#pragma once

namespace kerf {

// Whether it is kept to fewer than it could have, as by `taskset`. The limits of a container do not
// count, since no thread can leave them.
bool has_chosen_cores();

}  // namespace kerf
