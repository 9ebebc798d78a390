// Reads a YAML suite. docs/suites.md gives the keys.
#pragma once

#include <string>
#include <string_view>

#include "sources/suite/parse/model.hpp"

namespace kerf::suite {

// Both throw Error with the file, the line and the key. Each kernel's first case is worked out, so
// that most mistakes show before anything is measured.
SuiteFile read_suite_file(const std::string& path);
SuiteFile read_suite_text(std::string_view text, const std::string& path);

}  // namespace kerf::suite
