// Tells the user what is doubtful in a suite file. Its workers read it too, but have no voice.
#pragma once

#include <span>
#include <string>

#include "runner/discovery.hpp"

namespace kerf {

void warn_of_suites(std::span<const Listing> listings);

// The user has never seen this suite, so its warnings name no file and line.
void treat_as_generated(const std::string& path);

// Throws Error if a suite that only one side has would take a file from the working folder in place
// of its own, as the sides might then time the same thing.
void refuse_shadowed_files(std::span<const Listing> side, std::span<const Listing> other_side);

}  // namespace kerf
