#include "views/code_pairing.hpp"

#include <algorithm>
#include <utility>

namespace kerf {

const LatestResult* most_shared_base(const std::vector<const Candidates*>& row) {
  const LatestResult* best = row.front()->newest;
  if (!best->ok) return best;
  const auto standing = [&](const LatestResult* base) {
    const auto sharing = std::ranges::count_if(row, [&](const Candidates* each) {
      return each->newest->ok && each->ok_by_hash.contains(base->source_hash);
    });
    return std::pair(sharing, base->run);
  };
  for (const auto& entry : row.front()->ok_by_hash) {
    if (standing(entry.second) > standing(best)) best = entry.second;
  }
  return best;
}

Pairing pair_by_code(const Candidates& reference, const LatestResult* base, const Candidates& own) {
  Pairing pairing{base, own.newest};
  if (!base->ok || !own.newest->ok) return pairing;
  if (own.ok_by_hash.contains(base->source_hash))
    return {base, own.ok_by_hash.at(base->source_hash)};
  for (const auto& [hash, cell] : own.ok_by_hash) {
    const bool is_better = pairing.base == base || cell->run > pairing.cell->run;
    if (is_better && reference.ok_by_hash.contains(hash))
      pairing = {reference.ok_by_hash.at(hash), cell};
  }
  return pairing;
}

}  // namespace kerf
