// Cases that tell, in the file `trace`, how they were scheduled: a line for each event, with the
// worker's id. Their names begin with the plugin's file name, so that copies can run together.
//
//   LOCAL   bytes of local memory that `two_kernels` passes
#include <dlfcn.h>

#include <kerf/plugin.hpp>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <thread>

#include "mischief.hpp"

namespace {

using namespace std::chrono_literals;

constexpr const char* source = R"(
kernel void spin(global uint* out, uint steps, local uint* scratch) {
  uint state = get_global_id(0);
  for (uint step = 0; step < steps; ++step) state = (state ^ (state >> 3)) * 5 + 1;
  out[get_global_id(0)] = scratch[0] = state;
}
kernel void touch(global uint* out) { out[0] = 1; })";

std::uint32_t lines() {
  std::ifstream file("trace");
  return static_cast<std::uint32_t>(std::count(std::istreambuf_iterator<char>(file), {}, '\n'));
}

void trace(const std::string& event) {
  std::ofstream("trace", std::ios::app) << event + ' ' + std::to_string(getpid()) + '\n';
}

void spin(kerf::State& state, std::uint32_t steps, kerf::Measurement measurement = {}) {
  auto out = state.buffer<std::uint32_t>(64);
  auto kernel = state.kernel(source, "spin");
  auto touch = state.kernel(source, "touch");
  const kerf_arg scratch = kerf::local<char>(mischief::number("LOCAL", 64));
  measurement.run = [&] {
    kernel({.global = 64, .local = 1}, out, steps, scratch);
    touch({.global = 1}, out);
  };
  state.measure(measurement);
}

void plain(kerf::State& state) {
  trace("launch");
  spin(state, 100);
}

void noisy(kerf::State& state) {
  trace("launch");
  spin(state, 1000U << 2 * (lines() % 3));
}

void remembering(kerf::State& state) {
  for (const std::uint32_t count : {3U, 100'000U}) {
    const auto make = [&] {
      trace("made");
      return kerf::random<int>(count, 0, 99);
    };
    kerf::expect_eq(state.once(std::to_string(count), make), kerf::random<int>(count, 0, 99));
  }
  spin(state, 100);
}

// It gets past its setup only if another device's launch is there at the same time.
void meeting(kerf::State& state) {
  trace("arrived");
  while (lines() < 2) std::this_thread::sleep_for(5ms);
  spin(state, 100);
}

void warming(kerf::State& state) {
  const auto start = std::chrono::steady_clock::now();
  const auto tell = [&] {
    state.counter("seconds",
                  std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  };
  spin(state, 100, {.reset = tell, .warm_up = 1500ms});
}

}  // namespace

KERF_PLUGIN(cases) {
  Dl_info self{};
  dladdr(source, &self);
  const std::string prefix = std::filesystem::path(self.dli_fname).stem().string() + "/";
  cases.add(prefix + "hanging", [](kerf::State&) { mischief::hang(); });
  cases.add(prefix + "plain", plain);
  cases.add(prefix + "noisy", noisy);
  cases.add(prefix + "remembering", remembering);
  cases.add(prefix + "meeting", meeting);
  cases.add(prefix + "warming", warming);
  cases.add(prefix + "two_kernels", [](kerf::State& state) { spin(state, 200'000); });
}
