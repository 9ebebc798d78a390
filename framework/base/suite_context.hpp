// The keys in a result's context through which a suite's case tells a report more than its times.
#pragma once

#include <string_view>

namespace kerf {

// The names of the parameters that are settings to choose among, separated by spaces.
inline constexpr const char* tuning_key = "tuning";

// Followed by an argument's name: the first values of that output.
inline constexpr std::string_view output_key = "output:";

}  // namespace kerf
