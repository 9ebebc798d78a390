// Cases to tune, whose time is that of a wait on the host, so that a busy machine cannot reorder
// them. BEST is the `tile` at which `valley` is fastest (default: 3).
#include <kerf/plugin.hpp>

#include <chrono>
#include <cstdlib>
#include <fstream>
#include <numeric>
#include <thread>

#include "mischief.hpp"

namespace {

using namespace mischief;

void measure_wait(kerf::State& state, int steps, int written = 7) {
  auto out = state.output<int>(4);
  state.measure({.run =
                     [&] {
                       out.fill(written);  // the wall clock starts with the first command
                       std::this_thread::sleep_for(std::chrono::microseconds(200) * steps);
                     },
                 .timing = kerf::Timing::wall});
}

void setup_valley(kerf::State& state) {
  const int best = number("BEST", 3) + state.param<int>("n") - 1;
  measure_wait(state, 1 + 10 * std::abs(state.param<int>("tile") - best));
}

// Each way to fail would be the fastest.
void setup_faulty(kerf::State& state) {
  const auto way = state.param<std::string>("way");
  if (way == "crashes") std::abort();
  if (way == "hangs") std::this_thread::sleep_for(std::chrono::hours(1));
  if (way == "skips") state.skip("not here");
  if (way == "uncompilable") state.kernel("kernel void broken(", "broken");
  const bool is_sound = way == "plain" || way == "better";
  // It is right in the search, and wrong from then on.
  const bool is_spoilt = way == "fickle" && std::ifstream("fickle");
  if (way == "fickle") std::ofstream("fickle") << "seen";
  measure_wait(state, way == "plain" ? 30 : is_sound ? 10 : 0, way == "wrong" || is_spoilt ? 8 : 7);
}

// Its first launch, which is the search's, is by far its quickest.
void setup_lucky(kerf::State& state) {
  const bool is_lucky = state.param<int>("unroll") == 2;
  const bool is_first = is_lucky && !std::ifstream("lucky");
  if (is_lucky) std::ofstream("lucky") << "seen";
  measure_wait(state, is_first ? 1 : is_lucky ? 30 : 10);
}

// Like a library whose pool keeps the device's memory for the first two processes that ask.
void setup_pooled(kerf::State& state) {
  const int tile = state.param<int>("tile");
  std::ofstream("setups", std::ios::app) << tile << '\n';
  if (tile == 6) state.skip("not this one");
  static bool has_memory = false;
  has_memory = has_memory || takes_share(2);
  if (!has_memory) state.skip("too little memory");
  measure_wait(state, 1);
}

}  // namespace

KERF_PLUGIN(cases) {
  cases.add("valley", setup_valley).axis("n", {1, 2}).axis("tile", {1, 2, 3, 4, 5, 6});
  cases.add("faulty", setup_faulty)
      .axis("way",
            {"plain", "crashes", "hangs", "skips", "uncompilable", "wrong", "fickle", "better"})
      .tag("tune:way");
  cases.add("lucky", setup_lucky).axis("unroll", {1, 2});
  cases.add("pooled", setup_pooled).axis("tile", {1, 2, 3, 4, 5, 6});
  cases.add("sizes_only", [](kerf::State& state) { measure_wait(state, 1); }).axis("n", {1, 2});
}
