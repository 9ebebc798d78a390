// Puts a counter of any sign and direction on the statistics' scale, and takes it back.
#pragma once

#include <optional>

#include "base/comparison.hpp"

namespace kerf {

// Sets the scale, which holds for both sides, if the metric is a counter. A rule's direction wins
// over that of `fresh`.
void choose_scale(Comparison& comparison, const Result& base, const Result& fresh,
                  std::optional<Better> by_rule);

// Sets the base from the statistics' own.
void set_base(Comparison& comparison, double scaled);

// Adds to the message of a verdict that rests on an assumed direction.
void note_direction(Comparison& comparison);

}  // namespace kerf
