// Tells the user what is doubtful in a suite file. Its workers read it too, but have no voice.
#pragma once

#include <span>

#include "runner/discovery.hpp"

namespace kerf {

void warn_of_suites(std::span<const Listing> listings);

}  // namespace kerf
