// A plugin whose loading goes wrong in the way that LOADING names.
#include <kerf/plugin.hpp>

#include "mischief.hpp"

namespace {

using namespace mischief;

void skip(kerf::State& state) { state.skip("only listed"); }

__attribute__((constructor)) void on_load() {
  if (setting("LOADING") == "crash") crash();
  if (setting("LOADING") == "hang") hang();
}

}  // namespace

KERF_PLUGIN(cases) {
  const std::string mode = setting("LOADING");
  const auto family = cases.add("listed", skip);
  if (mode == "throw") throw std::runtime_error("no licence file");
  if (mode == "twice") cases.add("listed", skip);
  if (mode == "long_name") cases.add(std::string(513, 'n'), skip);
  if (mode == "empty_axis") family.axis("n", {});
  if (mode == "ragged_rows") family.rows({"m", "n"}, {{1, 2}, {3}});
  if (mode == "huge_product") {
    for (const char* name : {"a", "b", "c", "d", "e", "f", "g"})
      family.axis(name, kerf::range(1, 1000));
  }
  if (mode == "many_cases") family.axis("n", kerf::range(0, 100'000));
  if (mode == "axes") {
    family.axis("n", kerf::geometric_range(2, 8))
        .axis("mode", {"up", "down"})
        .rows({"x", "y"}, {{0.5, -1}})
        .where([](const kerf::Params& params) {
          return params.param<int>("n") != 4 || params.param<std::string>("mode") == "up";
        })
        .tag("listed")
        .tag("eight", [](const kerf::Params& params) { return params.param<int>("n") == 8; });
  }
}
