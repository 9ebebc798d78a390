// The distributions that the verdicts need. Boost.Math is slow to compile, so it stays behind this.
#pragma once

namespace kerf {

// The value that Student's t exceeds with probability `tail`.
double t_critical(double degrees, double tail);

}  // namespace kerf
