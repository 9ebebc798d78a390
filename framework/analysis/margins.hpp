// How far tonight's level may lie from its forecast before that counts as evidence.
#pragma once

#include <cstddef>
#include <optional>

#include "analysis/climate.hpp"
#include "analysis/profile.hpp"
#include "analysis/references.hpp"

namespace kerf {

// On the log scale, in the direction in which tonight differs.
struct Margins {
  double error;      // the standard error of the difference
  double alone;      // for a track that was singled out beforehand
  double among_all;  // for a track that is one of many
};

// `tracks` counts all that are judged together. Nothing if too little is known of the noise.
std::optional<Margins> margins_of(const Profile& profile, const Forecast& forecast,
                                  const Climate& climate, std::size_t tracks);

}  // namespace kerf
