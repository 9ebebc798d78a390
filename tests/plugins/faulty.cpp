// A case for each thing that half-written plugins do.
#include <kerf/plugin.hpp>

#include <sys/prctl.h>
#include <sys/ptrace.h>

#include <chrono>
#include <csignal>
#include <cstdio>
#include <fstream>
#include <memory>
#include <thread>

#include "mischief.hpp"

namespace {

using namespace mischief;
using Action = std::function<void()>;

constexpr const char* source = R"(
kernel void bump(global uint* count) { atomic_inc(count); }
kernel void scale(global float* values, float factor) { values[0] *= factor; }
kernel void speak(global uint* count) { printf("kernel chatter %d\n", 1); atomic_inc(count); }
kernel void forever(volatile global uint* count) { while (count[0] != 77) atomic_or(count, 0); }
kernel void stray(global uint* count) { count[(size_t)1 << 44] = 1; }
)";

// A sound case, with something done in one of its phases.
struct Plot {
  Action setup{};
  Action reset{};
  Action run{};
  Action verify{};
  Action teardown{};
  const char* kernel = "bump";
};

void act(const Action& action) {
  if (action) action();
}

void play(kerf::State& state, const Plot& plot) {
  act(plot.setup);
  auto count = state.buffer<std::uint32_t>(1);
  auto kernel = state.kernel(source, plot.kernel);
  state.measure({.reset = [&] { act(plot.reset), count.fill(0); },
                 .run = [&] { act(plot.run), kernel({.global = 1}, count); },
                 .verify = [&] { act(plot.verify), kerf::expect_eq(count.read()[0], 1); }});
  act(plot.teardown);
}

// A tracer that never collects the worker keeps its death from kerf, as a driver that hangs in the
// operating system's kernel does. It leaves when the file named by HELD_BY is gone.
void become_unkillable() {
  const std::string held = setting("HELD_BY");
  const pid_t worker = getpid();
  prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
  if (fork() == 0) {
    setsid();
    for (int descriptor = 0; descriptor < 16; ++descriptor) close(descriptor);
    ptrace(PTRACE_SEIZE, worker, nullptr, nullptr);
    for (int turn = 0; turn < 600 && access(held.c_str(), F_OK) == 0; ++turn) usleep(100'000);
    _exit(0);
  }
  hang();
}

void add_deaths(const std::function<void(const char*, Plot)>& add) {
  add("crash/setup", {.setup = crash});
  add("crash/reset", {.reset = crash});
  add("crash/run", {.run = [] { std::printf("last words"), crash(); }});
  // Which iterations are verified is up to chance, and the first after one is told apart.
  const auto unchecked_runs = std::make_shared<int>();
  const Action second_in_a_row = [=] {
    if (++*unchecked_runs == 2) crash();
  };
  add("crash/later", {.run = second_in_a_row, .verify = [=] { *unchecked_runs = 0; }});
  add("crash/verify", {.verify = crash});
  add("crash/teardown", {.teardown = crash});
  add("crash/kernel", {.kernel = "stray"});
  add("crash/abort", {.run = std::abort});
  add("crash/exit_0", {.run = [] { std::exit(0); }});
  add("crash/exit_7", {.setup = [] { _exit(7); }});
  add("crash/socket", {.run = [] { dprintf(3, "not a message"), hang(); }});
  add("crash/with_child", {.run = [] { fork() == 0 ? hang() : crash(); }});
  add("hang/setup", {.setup = hang});
  add("hang/kernel", {.kernel = "forever"});
  add("hang/teardown", {.teardown = hang});
  add("hang/deaf", {.run = [] { std::signal(SIGTERM, SIG_IGN), hang(); }});
  add("hang/printing", {.run = [] {
        while (std::puts("again and again") >= 0) continue;
      }});
  add("hang/announced", {.run = [] {
        std::ofstream(setting("TRACE")) << getpid() << '\n';
        hang();
      }});

  add("throw/standard", {.run = [] { throw std::out_of_range("index 9"); }});
  add("throw/integer", {.setup = [] { throw 42; }});
  add("throw/text", {.verify = [] { throw "plain text"; }});
  add("throw/teardown", {.teardown = [] { throw std::runtime_error("after measure"); }});
  add("throw/escapes",
      {.run = [] { std::puts("\x1b[2Jwiped\xff"), throw std::runtime_error("\x1b[31mred\xff"); }});
}

void add_misuses(const kerf::Cases& cases) {
  using Misuse = std::function<void(kerf::State&, const kerf::Kernel&, const kerf::Buffer<float>&)>;
  const auto add = [&](const char* name, const Misuse& run) {
    cases.add(name, [=](kerf::State& state) {
      auto values = state.buffer<float>(4);
      auto scale = state.kernel(source, "scale");
      state.measure({.run = [&] { run(state, scale, values); }});
    });
  };
  add("misuse/no_command", [](auto&, auto&, auto&) {});
  add("misuse/argument_count",
      [](auto&, auto& scale, auto& values) { scale({.global = 1}, values); });
  add("misuse/argument_size",
      [](auto&, auto& scale, auto& values) { scale({.global = 1}, values, 2.0); });
  add("misuse/int_for_float",
      [](auto&, auto& scale, auto& values) { scale({.global = 1}, values, 2); });
  add("misuse/value_for_buffer", [](auto&, auto& scale, auto&) { scale({.global = 1}, 0L, 2.0F); });
  add("misuse/empty_grid",
      [](auto&, auto& scale, auto& values) { scale({.global = 0}, values, 2.0F); });
  add("misuse/uneven_grid",
      [](auto&, auto& scale, auto& values) { scale({.global = 10, .local = 4}, values, 2.0F); });
  add("misuse/long_write", [](auto&, auto&, auto& values) { values.write(std::vector<float>(5)); });
  add("misuse/swallowed_error", [](auto&, auto& scale, auto& values) {
    values.fill(1);
    try {
      scale({.global = 1}, values);
    } catch (const kerf::Stop&) {
      std::puts("ignored");
    }
  });
  add("misuse/unverified", [](auto&, auto&, auto& values) { values.fill(1); });
  cases.add("misuse/no_measure", [](kerf::State&) {});
  cases.add("misuse/no_run", [](kerf::State& state) { state.measure({}); });
  cases.add("misuse/measure_twice", [](kerf::State& state) { play(state, {}), play(state, {}); });
  cases.add("misuse/build_error", [](kerf::State& state) {
    state.kernel("kernel void k() { undeclared_thing = 1; }", "k");
  });
  cases.add("misuse/kernel_name", [](kerf::State& state) { state.kernel(source, "bmup"); });
  cases.add("misuse/param_name", [](kerf::State& state) { state.param<int>("m"); }).axis("n", {1});
  cases.add("misuse/param_type", [](kerf::State& state) { state.param<unsigned>("n"); })
      .axis("n", {-1});
  cases.add("misuse/nan_counter", [](kerf::State& state) { state.counter("ratio", std::nan("")); });
}

}  // namespace

KERF_PLUGIN(cases) {
  const auto add = [&](const char* name, const Plot& plot) {
    cases.add(name, [=](kerf::State& state) { play(state, plot); });
  };
  static bool spoilt = false;
  add("sound/first", {});
  add("shared/spoiler", {.setup = [] { spoilt = true; }});
  add("shared/victim", {.run = [] { spoilt ? crash() : void(); }});
  add_deaths(add);
  add_misuses(cases);
  cases.add("hang/unkillable", [](kerf::State& state) {
    if (state.device().name != setting("UNKILLABLE_ON")) state.skip("another device is meant");
    become_unkillable();
  });
  add("noisy/host", {.setup = [] { std::fputs(std::string(20 << 20, 'x').c_str(), stdout); }});
  add("noisy/kernel", {.kernel = "speak"});
  add("slow/reset", {.reset = [] { std::this_thread::sleep_for(std::chrono::milliseconds(200)); }});
  add("slow/first_run", {.run = [] {
        static bool first = true;
        if (std::exchange(first, false))
          std::this_thread::sleep_for(std::chrono::milliseconds(1000));
      }});
  add("traced/crash", {.setup = [] {
        std::ofstream(setting("TRACE"), std::ios::app) << "launch\n";
        crash();
      }});
  cases.add("carry/fewer_commands", [](kerf::State& state) {
    // Like a graph search with no reset: it works only while its output looks unvisited.
    auto visited = state.output<int>(1);
    state.measure({.run = [&] {
      for (int left = visited.read()[0] == 1 ? 0 : 4; left > 0; --left) visited.fill(1);
    }});
  });
  cases.add("header/included", [](kerf::State& state) {
    auto out = state.output<int>(1);
    auto put =
        state.kernel("#include \"outer.h\"\nkernel void put(global int* out) { out[0] = VALUE; }",
                     "put", "-I " + setting("HEADERS"));
    state.measure({.run = [&] { put({.global = 1}, out); },
                   .verify = [&] { kerf::expect_eq(out.read()[0], number("VALUE", 0)); }});
  });
  add("sound/last", {});
}
