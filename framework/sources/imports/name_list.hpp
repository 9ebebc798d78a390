// After 1.9.5, an executable whose main shows JSON or CSV also lists its benchmarks in that format.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace kerf {

// None if `printed` is in neither format. Other lines may stand around the list.
std::vector<std::string> names_in_reporters_list(std::string_view printed);

}  // namespace kerf
