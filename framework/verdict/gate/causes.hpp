// The gate's two tables: what pairs and history say together, and when a pin moves.
#pragma once

#include "base/comparison.hpp"
#include "results/store/pairs.hpp"

namespace kerf {

// So many slow nights in a row are no passing load.
inline constexpr std::size_t lasting_nights = 3;

// All that is known of one metric of one result.
struct Evidence {
  Comparison history;
  std::optional<Comparison> builds;    // tonight's against the old one, in pairs
  std::optional<Comparison> settings;  // the driver's against its earlier ones, likewise
  PairState state = PairState::unpaired;
  std::string note;               // why the pairs cannot clear the build, if so
  bool is_history = true;         // the night counts towards later ones
  std::optional<double> control;  // how many times as slow as on the baseline's nights it is
  bool was_unexplained = false;   // the night before was slow too, beyond its control
  double unseen_noise = 0;        // as in MetricSeries, for a machine with no control
  bool has_pin = true;            // the old side is a build that history knows, and no --baseline
  bool has_neighbour = false;     // another process is on the card tonight
};

// Whether a case can be so many times as slow because its control is.
bool is_explained(double slowdown, double control, double threshold);

// Whether the pairs say less than history, since the old side is not what it was when it was
// pinned: it has lost a file, say, and fallen back on a default.
bool has_old_side_moved(const Evidence& evidence);

// The verdict with its cause.
Comparison weigh(const Evidence& evidence);

// How tonight's build stands to its series' pin.
enum class PinState {
  absent,
  unused,    // it was not run, as beside a --baseline
  unusable,  // it is gone, or pairs against it prove nothing
  same,      // byte for byte
  paired
};

// `pairs` are the verdicts of the builds, or of the settings where the build is the same.
// `looks_slow` says that the night is slower than its history, whatever the verdict, or has a time
// that cannot be compared.
PinMove pin_move(PinState pin, std::span<const Comparison> pairs, bool looks_slow);

}  // namespace kerf
