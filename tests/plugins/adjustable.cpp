// A sound plugin that the environment adjusts, as a new build or a bad night would.
//
//   CASES    the names of its cases, separated by spaces (default: one)
//   WORK     steps of a compute-bound kernel
//   HOST_US  microseconds that `run` spends on the host before it enqueues
//   BROKEN, SKIPPED   the name of a case that gives a wrong result, or skips
//   SCORE    the value of a counter for which higher is better
//   TRACE    a file that gets a line for each launch: the worker's id and the case's name
//   SLOW_UNTIL   WORK is 30 times as much while TRACE has at most this many lines
//   POCL_MISCHIEF   if set, WORK is 1000 times as much, as under a costly setting of the driver
#include <kerf/plugin.hpp>

#include <algorithm>
#include <chrono>
#include <fstream>
#include <iterator>
#include <sstream>
#include <thread>

#include "mischief.hpp"

namespace {

using namespace mischief;

constexpr const char* source = R"(
kernel void spin(global uint* out, uint steps) {
  uint state = get_global_id(0);
  for (uint step = 0; step < steps; ++step) state = (state ^ (state >> 3)) * 5 + 1;
  out[get_global_id(0)] = state;
})";

std::ptrdiff_t trace(const std::string& name) {
  if (setting("TRACE").empty()) return 0;
  std::ofstream(setting("TRACE"), std::ios::app) << getpid() << ' ' << name << '\n';
  std::ifstream lines(setting("TRACE"));
  return std::count(std::istreambuf_iterator<char>(lines), {}, '\n');
}

void setup(kerf::State& state, const std::string& name) {
  const bool slow = trace(name) <= number("SLOW_UNTIL", -1);
  if (name == setting("SKIPPED")) state.skip("not tonight");
  const int factor = !setting("POCL_MISCHIEF").empty() ? 1000 : slow ? 30 : 1;
  const auto steps = static_cast<std::uint32_t>(number("WORK", 200) * factor);
  const std::chrono::microseconds host_time(number("HOST_US", 0));
  std::uint32_t expected = 0;
  for (std::uint32_t step = 0; step < steps; ++step)
    expected = (expected ^ (expected >> 3)) * 5 + 1;
  if (name == setting("BROKEN")) ++expected;

  auto out = state.output<std::uint32_t>(256);
  auto spin = state.kernel(source, "spin", "-DUNUSED=1");
  state.bytes(out.bytes());
  state.flops(256 * steps);
  state.counter("score", number("SCORE", 100), "points", kerf::Better::higher);
  state.measure({
      .run =
          [&] {
            std::this_thread::sleep_for(host_time);
            spin({.global = out.size(), .local = 64}, out, steps);
          },
      .verify = [&] { kerf::expect_eq(out.read()[0], expected); },
  });
}

}  // namespace

KERF_PLUGIN(cases) {
  std::istringstream names(setting("CASES", "one"));
  for (std::string name; std::getline(names, name, ' ');) {
    const auto family = cases.add(name, [=](kerf::State& state) { setup(state, name); });
    if (name.starts_with("big")) family.tag("large");
    if (name.starts_with("sized")) family.axis("n", {1, 2});
  }
}
