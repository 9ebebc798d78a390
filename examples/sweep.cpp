// Every kind of axis, on a round trip to the device that is judged by the host's clock.
#include <kerf/plugin.hpp>

void setup_round_trip(kerf::State& state) {
  const auto count = state.param<std::size_t>("width") * state.param<std::size_t>("height");
  const auto chunks = state.param<std::size_t>("chunks");
  const bool wait = state.param<std::string>("mode") == "waiting";
  const auto sent = kerf::random<int>(count, 0, 255);
  std::vector<int> received(count);
  auto image = state.output<int>(count);
  state.measure({
      .reset = [&] { received.assign(count, -1); },
      .run =
          [&] {
            for (std::size_t first = 0; first < count; first += count / chunks) {
              image.enqueue_write(std::span(sent).subspan(first, count / chunks), first);
              if (wait) state.finish();
            }
            image.enqueue_read(received);
          },
      .verify = [&] { kerf::expect_eq(received, sent); },
      .timing = kerf::Timing::wall,
  });
}

KERF_PLUGIN(cases) {
  cases.add("round_trip", setup_round_trip)
      .rows({"width", "height"}, {{640, 480}, {3840, 2160}})
      .axis("chunks", kerf::geometric_range(1, 16, 4))
      .axis("mode", {"queued", "waiting"})
      .where([](const kerf::Params& p) {
        return p.param<int>("chunks") > 1 || p.param<std::string>("mode") == "queued";
      })
      .tag("transfer")
      .tag("large", [](const kerf::Params& p) { return p.param<int>("width") > 2000; });
}
