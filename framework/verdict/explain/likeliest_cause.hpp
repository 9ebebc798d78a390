// Says in one sentence which of an explanation's findings matters most.
#pragma once

#include <string>

#include "base/explanation.hpp"

namespace kerf {

// A verdict from pairs has shown where the cause lies, and leads. `has_other_source` holds even
// where there is no diff to show.
std::string likeliest_cause(const Explanation& found, bool has_other_source);

}  // namespace kerf
