// Takes the machine's state out of a series, with the help of the series that have moved with it.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <span>

#include "verdict/statistics/profile.hpp"

namespace kerf {

// The median of three is unmoved when one of them regresses along with the series.
using References = std::array<std::size_t, 3>;

// What to expect of a series tonight.
struct Forecast {
  Band band;
  double leverage;  // the variance of the band's centre, as a share of one night's
};

// The positions in `candidates` of those most correlated with `series`; nothing if there are too
// few candidates, or too few nights to tell.
std::optional<References> choose_references(const Profile& series,
                                            std::span<const Profile* const> candidates);

// Nothing if the references explain little, or if they are themselves outside their history
// tonight: then they may have regressed as well, and excuse nothing.
std::optional<Forecast> forecast_from(const Profile& series,
                                      std::span<const Profile* const> candidates,
                                      const References& references);

}  // namespace kerf
