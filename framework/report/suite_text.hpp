// What the cases of a suite show beside their times. Each function returns whole lines, or nothing.
#pragma once

#include <span>
#include <string>

#include "base/result.hpp"

namespace kerf {

// The first values of outputs. Cases that agree on them are shown once.
std::string outputs_text(std::span<const Result> results);

std::string best_settings_text(std::span<const Result> results);

// A column for each parameter, if the results are one family's and differ in several.
std::string sweep_text(std::span<const Result> results);

}  // namespace kerf
