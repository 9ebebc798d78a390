#include "store/sightings.hpp"

#include <algorithm>
#include <map>
#include <string_view>
#include <tuple>
#include <utility>

#include "store/texts_by_id.hpp"

namespace kerf {

std::vector<Sighting> read_sightings(Database& database, std::span<const Run> runs) {
  TextsById cases(database, "SELECT name FROM cases WHERE id = ?");
  TextsById devices(database, "SELECT name FROM devices WHERE id = ?");
  TextsById versions(database, "SELECT version FROM drivers WHERE id = ?");
  TextsById hashes(
      database, "SELECT value FROM context_entries WHERE context_id = ? AND key = 'source_hash'");
  using Key = std::tuple<std::int64_t, std::int64_t, std::int64_t, std::string_view, bool>;
  std::map<Key, std::size_t> positions;
  std::vector<Sighting> sightings;
  for (std::size_t run = 0; run < runs.size(); ++run) {
    database.read([&] {
      Query rows = database.query(
          "SELECT id, case_id, device_id, driver_id, context_id, status = 'ok', clock "
          "FROM results WHERE run_id = ?",
          runs[run].id);
      ResultId id = 0;
      std::int64_t definition = 0;
      std::int64_t device = 0;
      std::int64_t driver = 0;
      std::int64_t context = 0;
      bool ok = false;
      for (Clock clock{}; rows.next(id, definition, device, driver, context, ok, clock);) {
        const std::string& hash = hashes[context];
        const auto [entry, added] =
            positions.try_emplace({definition, device, driver, hash, ok}, sightings.size());
        if (added) {
          sightings.push_back({.case_name = cases[definition],
                               .device_name = devices[device],
                               .driver_version = versions[driver],
                               .source_hash = hash,
                               .ok = ok,
                               .case_order = definition,
                               .first_run = run});
        }
        Sighting& sighting = sightings[entry->second];
        sighting.result = id;
        sighting.clock = clock;
        sighting.run = run;
      }
    });
  }
  std::sort(sightings.begin(), sightings.end(), [](const Sighting& left, const Sighting& right) {
    return std::pair(left.run, left.result) < std::pair(right.run, right.result);
  });
  return sightings;
}

}  // namespace kerf
