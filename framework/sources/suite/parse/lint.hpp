// Finds what would run, and give a time, but is unlikely to be meant. It reads the kernels'
// sources, so it is for the user's process, and not for each worker.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/case.hpp"
#include "sources/suite/parse/model.hpp"

namespace kerf::suite {

// Each is said once, however many of the cases have it.
std::vector<std::string> lint(const SuiteFile& file, std::span<const Case> cases);

// Of each kernel file or header that the cases take from the working folder, though the suite has
// one with other content beside it.
std::vector<std::string> find_shadows(const SuiteFile& file, std::span<const Case> cases);

}  // namespace kerf::suite
