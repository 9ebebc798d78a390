#include "results/history/pins.hpp"

#include <algorithm>
#include <set>

namespace kerf {
namespace {

constexpr std::size_t most_heirs = 5;

}  // namespace

Pins::Pins(Database& database, const HistoryIndex& index) : index_(index) {
  std::map<RunId, std::vector<KeptResult>> by_run;
  for (KeptResult& each : read_pin_candidates(database))
    by_run[each.run].push_back(std::move(each));
  // What was pinned while an acceptance stood was held against the accepted build.
  std::multimap<SeriesKey, const Acceptance*> undone;
  for (const Acceptance& each : index.decisions().undone) undone.emplace(index.key_of(each), &each);
  std::size_t heirs = 0;  // the runs to come that may take over a withdrawn one's pins
  for (const Run& run : index.runs()) {
    std::vector<KeptResult>& kept = by_run[run.id];
    if (run.withdrawn) {
      if (!kept.empty()) heirs = most_heirs;
      continue;
    }
    if (heirs > 0 && index.is_history(run)) {
      --heirs;
      kept = read_kept_results(database, run.id);
      for (KeptResult& each : kept) each.pin = std::max(each.pin, PinMove::first);
    }
    for (KeptResult& each : kept) {
      const SeriesKey key = index.key_of(each);
      const auto [first, last] = undone.equal_range(key);
      if (std::any_of(first, last, [&](const auto& entry) {
            return entry.second->restarts && run.started_at > entry.second->accepted_at &&
                   run.started_at < entry.second->undone_at;
          }))
        each.pin = PinMove::none;
      candidates_[key].push_back(std::move(each));
    }
  }
}

const KeptResult* Pins::pin_among(const Candidates& candidates, const SeriesKey& key,
                                  const std::string& testbed, const std::string& driver_version,
                                  const Run* run) const {
  const Acceptance* restart =
      index_.last_restart(key, testbed, run != nullptr ? index_.position(run->id) : SIZE_MAX);
  // A run may have a device under two drivers, and each then has its own pin.
  std::set<RunId> with_driver;
  for (const KeptResult& each : candidates) {
    if (each.driver_version == driver_version) with_driver.insert(each.run);
  }
  const KeptResult* pin = nullptr;
  for (const KeptResult& each : candidates) {
    if (each.driver_version != driver_version && with_driver.contains(each.run)) continue;
    const Run& own = index_.run(each.run);
    const bool is_history = run != nullptr ? index_.is_history_of(own, *run)
                                           : index_.is_history(own) && own.testbed == testbed;
    const bool is_accepted = restart != nullptr && each.run == restart->run;
    if (!is_accepted &&
        (!is_history || each.pin == PinMove::none || index_.is_flagged(each.result)))
      continue;
    if (restart != nullptr && index_.position(each.run) < index_.position(restart->run)) continue;
    if (pin == nullptr || each.pin == PinMove::moved) pin = &each;
  }
  return pin;
}

const KeptResult* Pins::of(const Result& result, const Run& run) const {
  const auto found = candidates_.find(series_key(result, index_.renames()));
  if (found == candidates_.end()) return nullptr;
  return pin_among(found->second, found->first, run.testbed, result.device.driver_version, &run);
}

std::vector<const KeptResult*> Pins::needed() const {
  std::vector<const KeptResult*> all;
  for (const auto& [key, candidates] : candidates_) {
    std::map<std::pair<std::string, std::string>, const KeptResult*> newest;
    for (const KeptResult& each : candidates)
      newest[{index_.run(each.run).testbed, each.driver_version}] = &each;
    for (const auto& [place, last] : newest) {
      if (const KeptResult* pin = pin_among(candidates, key, place.first, place.second, nullptr))
        all.push_back(pin);
      if (index_.is_flagged(last->result)) all.push_back(last);
    }
  }
  return all;
}

}  // namespace kerf
