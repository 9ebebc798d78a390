// For a kind of source inside kerf, which knows more of a launch than the C table can carry.
#pragma once

#include <kerf/abi.h>

#include "base/tuning_settings.hpp"
#include "worker/measure/outputs.hpp"

namespace kerf {

// Before `measure`. They take the place of the output buffers, whose types the host does not know.
void set_outputs(kerf_state& state, CaseOutputs outputs);

// A part of LaunchSettings, whose header has names that the SDK has too.
struct LaunchPurpose {
  bool once;
  bool is_first;
  TuningSettings tuning;
};
LaunchPurpose purpose_of(const kerf_state& state);

void add_warning(kerf_state& state, const std::string& text);
// An empty text is left out.
void add_context(kerf_state& state, const std::string& key, const std::string& text);

}  // namespace kerf
