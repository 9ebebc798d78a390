// Pins: for each series, the result whose build later nights are paired against. A pin is never
// stored as such, but follows from the results and acceptances, so it needs no rule in a merge.
#pragma once

#include <map>
#include <vector>

#include "results/history/series.hpp"
#include "results/store/pairs.hpp"

namespace kerf {

class Pins {
 public:
  Pins(Database& database, const HistoryIndex& index);

  // What `result` of `run` is paired against. Null if its series has no pin.
  const KeptResult* of(const Result& result, const Run& run) const;

  // Every series' pin for the next night, and its newest flagged result, which `accept` would pin.
  std::vector<const KeptResult*> needed() const;

 private:
  using Candidates = std::vector<KeptResult>;  // oldest first

  // Of the nights before `run`, or of all.
  const KeptResult* pin_among(const Candidates& candidates, const SeriesKey& key,
                              const std::string& testbed, const std::string& driver_version,
                              const Run* run) const;

  const HistoryIndex& index_;
  std::map<SeriesKey, Candidates> candidates_;
};

}  // namespace kerf
