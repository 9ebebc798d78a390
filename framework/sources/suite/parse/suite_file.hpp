// Reads, checks and writes YAML suites. docs/suites.md gives the keys.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/case.hpp"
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

// What would run, and give a time, but is unlikely to be meant. It reads the kernels' sources, so
// it is for the user's process, and not for each worker. Each is said once, however many of the
// cases have it.
std::vector<std::string> lint(const SuiteFile& file, std::span<const Case> cases);

// Of each kernel file or header that the cases take from the working folder, though the suite has
// one with other content beside it.
std::vector<std::string> find_shadows(const SuiteFile& file, std::span<const Case> cases);

}  // namespace kerf::suite
