// How far tonight's level may lie from its forecast before that counts as evidence.
#pragma once

#include <cstddef>
#include <optional>

#include "verdict/statistics/device_noise.hpp"
#include "verdict/statistics/profile.hpp"
#include "verdict/statistics/references.hpp"

namespace kerf {

// The chance of a red night under normal noise. Real noise spends the rest of one night in thirty.
inline constexpr double false_alarms = 0.01;

// On the log scale, in the direction in which tonight differs.
struct Margins {
  double error;      // the standard error of the difference
  double alone;      // for a series that was singled out beforehand
  double among_all;  // for a series that is one of many
};

// `series` counts all that are judged together. Nothing if too little is known of the noise.
std::optional<Margins> margins_of(const Profile& profile, const Forecast& forecast,
                                  const DeviceNoise& device_noise, std::size_t all_series);

}  // namespace kerf
