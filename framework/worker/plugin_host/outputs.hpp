// For a kind of source inside kerf, which knows more of its arrays than the C table can carry.
#pragma once

#include <kerf/abi.h>

#include "worker/measure/outputs.hpp"

namespace kerf {

// Before `measure`. They take the place of the output buffers, whose types the host does not know.
void set_outputs(kerf_state& state, CaseOutputs outputs);

}  // namespace kerf
