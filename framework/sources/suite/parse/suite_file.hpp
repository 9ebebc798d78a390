// Reads and writes YAML suites. docs/suites.md gives the keys.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "sources/suite/parse/model.hpp"

namespace kerf::suite {

// Both throw Error with the file, the line and the key. Each kernel's first case is worked out, so
// that most mistakes show before anything is measured.
SuiteFile read_suite_file(const std::string& path);
SuiteFile read_suite_text(std::string_view text, const std::string& path);

// Gives a suite's name for a file or a folder that its benchmark names.
using PathSpeller = std::function<std::string(const Path&)>;

// A list of one suite, so that texts can be joined. The benchmark has one step with all the
// arguments, axes of one name each, and no reference, transformation, tags or timing.
std::string write_suite(const Benchmark& benchmark, const PathSpeller& spell_path);

}  // namespace kerf::suite
