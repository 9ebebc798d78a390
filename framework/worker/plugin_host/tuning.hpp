// What a plugin's launch does differently when it is for `kerf tune`.
#pragma once

#include "worker/plugin_host/state.hpp"

namespace kerf {

// Throws `skipped` if the launch was only to compile. A workload with no `verify` gets one, which
// holds its output buffers against those of the problem's first launch.
void adapt_for_tuning(kerf_state& state, Workload& workload);

}  // namespace kerf
