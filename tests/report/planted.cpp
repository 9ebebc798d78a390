#include "planted.hpp"

#include <chrono>

#include "base/run.hpp"
#include "base/text.hpp"
#include "results/store/writer.hpp"

namespace kerf::test {
namespace {

Result planted_result(const Plant& plant) {
  Result result{.definition = {plant.name},
                .device = {{plant.backend, "test", plant.device},
                           DeviceType::gpu,
                           plant.device,
                           "Test",
                           plant.version},
                .source = "planted.so",
                .status = plant.status,
                .message = plant.message,
                .clock = plant.clock,
                .verified = true,
                .bytes = 1000,
                .context = {{"source_hash", plant.hash}}};
  std::vector<std::string> family;
  for (const std::string& part : split(plant.name, '/')) {
    const auto pieces = split(part, ':');
    if (pieces.size() == 2) {
      result.definition.params.push_back({pieces[0], pieces[1]});
    } else {
      family.push_back(part);
    }
  }
  result.definition.family = join(family, "/");
  return result;
}

}  // namespace

void Planted::plant(const std::vector<Plant>& plants, kerf::Run run) {
  run.started_at = utc_text(std::chrono::sys_days(std::chrono::days(22'000 + ++day)));
  if (run.key.empty()) run.key = run.started_at;
  run.selection.sources = {"planted.so"};
  Database database(path("kerf.db"), Access::create);
  database.write([&] {
    const RunId id = begin_run(database, run);
    for (const Plant& each : plants) {
      Result result = planted_result(each);
      store_result(database, id, result, {});
      for (int launch = 0; launch < 5 && each.status == Status::ok; ++launch) {
        const double luck = 0.997 + 0.006 * static_cast<double>(random_() % 1000) / 1000;
        std::vector<Times> samples;
        for (int sample = -3; sample <= 3; ++sample) {
          const double time = each.time_ns * luck * (1 + 0.01 * sample);
          const auto on = [&](Clock clock) { return clock == each.clock ? time : time + 50; };
          samples.push_back({on(Clock::device), on(Clock::span), on(Clock::wall), 10});
        }
        result.launches.push_back(
            summarise(samples, launch == 0 ? each.metrics : std::vector<Metric>()));
        store_result(database, id, result, samples);
      }
    }
    finish_run(database, id);
  });
}

}  // namespace kerf::test
