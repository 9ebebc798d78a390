#include "results/store/samples.hpp"

#include <algorithm>
#include <cstdint>
#include <optional>

#include "results/store/reader.hpp"

namespace kerf {

SampledResult read_sampled(Database& database, ResultId id) {
  SampledResult result;
  database.read([&] {
    if (!database.query("SELECT run_id, clock, message, output FROM results WHERE id = ?", id)
             .next(result.run, result.clock, result.message, result.output)) {
      throw result_is_gone(database, id);
    }
    Query launches = database.query(
        "SELECT number, samples, confirmation, device_ns, span_ns, wall_ns FROM launches "
        "WHERE result_id = ? ORDER BY number",
        id);
    std::int64_t number = 0;
    SampledLaunch launch;
    for (Times times; launches.next(number, launch.taken, launch.confirmation, times.device_ns,
                                    times.span_ns, times.wall_ns);) {
      const auto median = time_on(result.clock, times);
      if (!median) continue;
      launch.median_ns = *median;
      std::vector<double>& samples = result.launches.emplace_back(launch).samples_ns;
      Query rows = database.query(
          "SELECT CASE ? WHEN 'wall' THEN wall_ns WHEN 'span' THEN span_ns ELSE device_ns END "
          "FROM samples WHERE result_id = ? AND launch = ?",
          result.clock, id, number);
      for (std::optional<double> sample; rows.next(sample);) {
        if (sample) samples.push_back(*sample);
      }
      std::sort(samples.begin(), samples.end());
    }
  });
  return result;
}

std::vector<std::pair<std::int64_t, Times>> read_samples(Database& database, ResultId id) {
  std::vector<std::pair<std::int64_t, Times>> samples;
  Query rows = database.query(
      "SELECT launch, device_ns, span_ns, wall_ns, enqueue_ns, throttled FROM samples "
      "WHERE result_id = ? ORDER BY launch, number",
      id);
  std::int64_t launch = 0;
  for (Times times; rows.next(launch, times.device_ns, times.span_ns, times.wall_ns,
                              times.enqueue_ns, times.throttled);)
    samples.emplace_back(launch, times);
  return samples;
}

}  // namespace kerf
