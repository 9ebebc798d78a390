// What the cases of a suite show beside their times. It is whole lines, or nothing.
#pragma once

#include <span>
#include <string>

#include "base/result.hpp"

namespace kerf {

// A column for each parameter, if the results are one family's and differ in several.
std::string sweep_text(std::span<const Result> results);

}  // namespace kerf
