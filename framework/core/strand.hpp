// The lines that a series is drawn as, and the noise around them.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace kerf {

// Where 19 nights in 20 lie, from one change to the next. Positions count a strand's nights.
struct NoiseBand {
  std::size_t first = 0;
  std::size_t last = 0;
  double first_level = 0;  // the two differ under a drift
  double last_level = 0;
  double factor = 1;  // it reaches from level / factor to level * factor
};

struct DriverSpell {
  std::size_t first = 0;  // as in NoiseBand
  std::string version;
};

// Nights that can be held against each other: one clock, and one driver version in each run.
struct Strand {
  std::vector<std::size_t> points;  // positions among those of its series
  std::vector<DriverSpell> drivers;
  std::vector<NoiseBand> bands;
};

}  // namespace kerf
