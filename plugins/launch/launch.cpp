// launch/: what it costs to start a kernel. Most of these show in the enqueue and wall times.
#include <kerf/plugin.hpp>

#include "common.hpp"
#include "launch.cl.hpp"
#include "launch.comp.hpp"

namespace {

using namespace built_in;

kerf::Grid one_item() { return {.global = 1, .local = 1}; }

void setup_empty(kerf::State& state) {
  auto untouched = state.buffer(std::vector<std::uint32_t>{7});
  auto empty = state.kernel(BUILT_IN_KERNELS(launch), "empty");
  state.measure({
      .run = [&] { empty(one_item(), untouched); },
      .verify = [&] { kerf::expect_eq(untouched.read()[0], 7); },
  });
}

void setup_kernel_object(kerf::State& state) {
  const bool anew = is_second(state, "made", "once", "anew");
  auto out = state.output<std::uint32_t>(1);
  auto program = state.program(BUILT_IN_KERNELS(launch));
  auto kept = program.kernel("sum_of_1");
  state.measure({
      .run =
          [&] {
            anew ? program.kernel("sum_of_1")(one_item(), out, 42U) : kept(one_item(), out, 42U);
          },
      .verify = [&] { kerf::expect_eq(out.read()[0], 42); },
  });
}

void setup_arguments(kerf::State& state) {
  const bool many = is_second(state, "scalars", "1", "16");
  auto out = state.output<std::uint32_t>(1);
  auto sum = state.kernel(BUILT_IN_KERNELS(launch), many ? "sum_of_16" : "sum_of_1");
  state.measure({
      .run =
          [&] {
            if (!many) return sum(one_item(), out, 136U);
            sum(one_item(), out, 1U, 2U, 3U, 4U, 5U, 6U, 7U, 8U, 9U, 10U, 11U, 12U, 13U, 14U, 15U,
                16U);
          },
      .verify = [&] { kerf::expect_eq(out.read()[0], 16 * 17 / 2); },
  });
}

// The waits lie between the commands, where the device's time cannot see them.
void setup_wait(kerf::State& state) {
  const bool after_each = is_second(state, "after", "last", "each");
  const std::uint32_t launches = count_param(state, "launches");
  auto total = state.buffer<std::uint32_t>(1);
  auto add_one = state.kernel(BUILT_IN_KERNELS(launch), "add_one");
  state.measure({
      .reset = [&] { total.fill(0); },
      .run =
          [&] {
            for (std::uint32_t launch = 0; launch < launches; ++launch) {
              add_one(one_item(), total);
              if (after_each) state.finish();
            }
          },
      .verify = [&] { kerf::expect_eq(total.read()[0], launches); },
      .timing = kerf::Timing::wall,
  });
}

}  // namespace

KERF_PLUGIN(cases) {
  cases.add("launch/empty", setup_empty).has_shaders().tag("headline");
  cases.add("launch/kernel_object", setup_kernel_object)
      .has_shaders()
      .axis("made", {"once", "anew"});
  cases.add("launch/arguments", setup_arguments).has_shaders().axis("scalars", {1, 16});
  cases.add("launch/wait", setup_wait)
      .has_shaders()
      .axis("after", {"last", "each"})
      .axis("launches", {32});
}
