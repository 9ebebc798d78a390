// Uses each part of version 1 of the C++ SDK as an author would.
#include <kerf/cuda.hpp>
#include <kerf/opencl.hpp>
#include <kerf/periodic.hpp>
#include <kerf/plugin.hpp>
#include <kerf/transform.hpp>

#include <chrono>

namespace {

namespace tr = kerf::transform;

constexpr const char* source = R"(
#include <kerf/sub_group.h>
#include "pair.h"
kernel void bump(global uint* count) { atomic_inc(count); }
kernel void mix_all(global const float* in, global half* out, local float* near, Pair pair, float4 v) {
  near[get_local_id(0)] = in[get_global_id(0)] * pair.by + pair.plus + v.w;
  vstore_half(near[get_local_id(0)] * kerf_sub_group_all(1), get_global_id(0), out);
}
kernel void pick(read_only image2d_t in, sampler_t how, global float* out) {
  *out = read_imagef(in, how, (int2)(5, 0)).x;
})";

kerf::Program build(const kerf::State& state) {
  return state.program({.opencl = source,
                        .headers = {{"pair.h", "typedef struct { float by; int plus; } Pair;"}},
                        .name = "v1.cl"},
                       "-cl-mad-enable");
}

void counter(kerf::State& state) {
  const auto threads = state.param<std::size_t>("threads");
  auto count = state.buffer<std::uint32_t>(1);
  auto bump = build(state).kernel("bump");
  const bool resets = state.param<bool>("resets");
  count.fill(0);
  state.bytes(4 * threads);
  state.flops(threads);
  state.counter("threads_seen", threads, "", kerf::Better::higher);
  state.measure({.reset = resets ? [&] { count.fill(0); } : std::function<void()>(),
                 .run = [&] { bump({.global = threads, .local = 64}, count); },
                 .verify = [&] { kerf::expect_eq(count.read()[0], threads); },
                 .timing = kerf::Timing::span,
                 .warm_up = std::chrono::microseconds(100)});
}

void arguments(kerf::State& state) {
  struct Pair {
    float by;
    std::int32_t plus;
  };
  state.require_fp64();
  const auto values = state.once("values", [] { return kerf::random<float>(256, 1, 2, 7); });
  kerf::expect_eq(kerf::random<int>(1, 0, 999, 7), 487);  // a seed keeps its values
  auto in = kerf::periodic_buffer(state, values, 1024);
  auto out = state.output<kerf::Half>(512);
  auto kernel = build(state).kernel("mix_all");
  std::vector<double> expected(values.begin(), values.end());
  for (double& value : expected) value = 2 * value + 7;
  const auto run = [&] {
    kernel({512, 8}, in.at(256), out, kerf::local<float>(8), Pair{2, 3},
           kerf::Vector<float, 4>{{1, 2, 3, 4}});
    state.finish();
  };
  const auto verify = [&] {
    kerf::expect_near(kerf::read_period(state, out, 256), expected, {.relative = 1e-3});
  };
  state.measure({.run = run, .verify = verify});
}

void image(kerf::State& state) {
  if (!state.device().has_images()) state.skip("no images");
  auto in = state.image<float>({.size = {2, 1}, .channels = 4});
  in.write(std::vector<float>{1, 1, 1, 1, 2, 2, 2, 2});
  auto out = state.output<float>(1);
  auto pick = build(state).kernel("pick");
  const kerf::Sampler sampler({.edge = kerf::Edge::clamp});
  state.measure({.run = [&] { pick({.global = 1}, in, sampler, out); },
                 .verify = [&] { kerf::expect_near(out.read(), 2, {.absolute = 0}); }});
}

void transformed(kerf::State& state) {
  tr::Computation copy({.name = "copy",
                        .inputs = {{"a", 16}},
                        .outputs = {{"b", 16}},
                        .source =
                            "kernel void copy(KERF_SIGNATURE) {"
                            "KERF_STORE(b, get_global_id(0), KERF_LOAD(a, get_global_id(0)));}"});
  copy.connect("a", tr::combine_complex(), {.inputs = {"re", "im"}})
      .connect("b", tr::squared_magnitude(), {.outputs = {"power"}})
      .set_type("re", tr::type_of<float>);
  const bool fused = state.param<std::string>("mode") == "fused";
  const tr::Pipeline pipeline(state, copy.plan(fused ? tr::Mode::fused : tr::Mode::unfused));
  auto re = state.buffer(std::vector<float>(16, 3));
  auto im = state.buffer(std::vector<float>(16, 4));
  auto power = state.output<float>(16);
  state.measure({.run = [&] { pipeline({.global = 16}, re, im, power); },
                 .verify = [&] { kerf::expect_eq(power.read(), 25); }});
}

void opencl(kerf::State& state) {
  const kerf::OpenCL native(state);
  auto from = state.buffer(std::vector{1, 2});
  auto to = state.output<int>(2);
  kerf::expect(native.queue() != nullptr && native.memory(from) != native.memory(to), "handles");
  state.measure({.run = [&] { to.copy_from(from); },
                 .verify =
                     [&] {
                       kerf::expect_eq(to.read(), std::vector{1, 2});
                     }});
}

void cuda(kerf::State& state) {
  const kerf::Cuda native(state);
  state.measure({.run = [&] { state.bracket("nothing", [&] { native.stream(); }); }});
}

}  // namespace

KERF_PLUGIN(cases) {
  cases.add("cpp/counter", counter)
      .axis("threads", kerf::geometric_range(64, 256))
      .axis("resets", kerf::range(0, 1))
      .where([](const kerf::Params& params) { return params.param<int>("threads") != 128; })
      .tag("atomic");
  cases.add("cpp/arguments", arguments);
  cases.add("cpp/image", image);
  cases.add("cpp/transformed", transformed).rows({"mode", "n"}, {{"fused", 16}, {"unfused", 16}});
  cases.add("cpp/opencl", opencl);
  cases.add("cpp/cuda", cuda);
}
