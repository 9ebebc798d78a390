// Finds the steps of a series that switches between speeds, as it does on runners of several kinds.
// Its mean says more about the runners than about the code, so a step is a shift of all its speeds.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "verdict/statistics/steps.hpp"

namespace kerf {

// Steps are judged by so many nights on either side.
inline constexpr std::size_t mixed_window = 24;

// Throughout, `levels` are the logarithms of nights in order, and a step's index is into them.

// Whether it often jumps much farther than its nights at one speed differ.
bool switches_speeds(std::span<const double> levels);

// Whether the nights on one side of a step are at speeds that the other side has too.
bool is_switch(std::span<const double> levels, const Step& step);

// Oldest first.
std::vector<Step> find_shifts(std::span<const double> levels);

}  // namespace kerf
