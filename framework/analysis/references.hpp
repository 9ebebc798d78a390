// Takes the machine's mood out of a track, with the help of the tracks that have moved with it.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <span>

#include "analysis/profile.hpp"

namespace kerf {

// The median of three is unmoved when one of them regresses along with the track.
using References = std::array<std::size_t, 3>;

// What to expect of a track tonight.
struct Forecast {
  Band band;
  double leverage;  // the variance of the band's centre, as a share of one night's
};

// The positions in `candidates` of those most correlated with `track`; nothing if there are too
// few candidates, or too few nights to tell.
std::optional<References> choose_references(const Profile& track,
                                            std::span<const Profile* const> candidates);

// Nothing if the references explain little, or if they are themselves outside their history
// tonight: then they may have regressed as well, and excuse nothing.
std::optional<Forecast> forecast_from(const Profile& track,
                                      std::span<const Profile* const> candidates,
                                      const References& references);

}  // namespace kerf
