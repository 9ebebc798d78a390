// What kerf promises a plugin on every device. Each name begins with the status that it must get.
#include <kerf/plugin.hpp>

#include <array>
#include <numeric>

namespace {

constexpr const char* opencl = R"(
kernel void bump(global uint* count) { atomic_inc(count); }
kernel void nothing(global float* out) {}
kernel void put(global int* out, int at, int value) { out[at] = value; }
kernel void number(global uint* out) {
  const uint at = get_global_id(0) + get_global_size(0) * (get_global_id(1) + get_global_size(1) * get_global_id(2));
  out[at] = at;
}
kernel void reverse(global const int* in, global int* out, local int* scratch) {
  scratch[get_local_id(0)] = in[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  out[get_global_id(0)] = scratch[get_local_size(0) - 1 - get_local_id(0)];
}
kernel void scalars(global long* out, char a, ushort b, int c, long d, float e, float4 f) {
  out[0] = a; out[1] = b; out[2] = c; out[3] = d; out[4] = (long)(e * 2); out[5] = (long)f.w;
}
kernel void spin(global uint* out, uint steps) {
  uint state = get_global_id(0);
  for (uint step = 0; step < steps; ++step) state = (state ^ (state >> 3)) * 5 + 1;
  out[get_global_id(0)] = state;
}
)";

constexpr const char* glsl = R"(#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x_id = 0, local_size_y_id = 1, local_size_z_id = 2) in;
#define ID gl_GlobalInvocationID
#ifdef KERNEL_scalars
layout(binding = 0) buffer Wide { int64_t wide[]; };
layout(push_constant) uniform Values { int8_t a; uint16_t b; int c; int64_t d; float e; vec4 f; };
void main() { wide[0] = a; wide[1] = b; wide[2] = c; wide[3] = d; wide[4] = int64_t(e * 2); wide[5] = int64_t(f.w); }
#else
layout(binding = 0) buffer Data { uint data[]; };
#endif
#if defined(KERNEL_bump)
void main() { atomicAdd(data[0], 1); }
#elif defined(KERNEL_nothing)
void main() {}
#elif defined(KERNEL_put)
layout(push_constant) uniform Values { int at, value; };
void main() { data[at] = value; }
#elif defined(KERNEL_number)
void main() {
  const uvec3 size = gl_NumWorkGroups * gl_WorkGroupSize;
  const uint at = ID.x + size.x * (ID.y + size.y * ID.z);
  data[at] = at;
}
#elif defined(KERNEL_reverse)
layout(binding = 1) buffer Reversed { uint reversed[]; };
layout(constant_id = 3) const uint local_bytes = 4;
shared uint scratch[local_bytes / 4];
void main() {
  scratch[gl_LocalInvocationID.x] = data[ID.x];
  barrier();
  reversed[ID.x] = scratch[gl_WorkGroupSize.x - 1 - gl_LocalInvocationID.x];
}
#elif defined(KERNEL_spin)
layout(push_constant) uniform Values { uint steps; };
void main() {
  uint state = ID.x;
  for (uint step = 0; step < steps; ++step) state = (state ^ (state >> 3)) * 5 + 1;
  data[ID.x] = state;
}
#endif
)";

const kerf::Source source{.opencl = opencl, .glsl = glsl};

template <class T>
std::vector<T> counting(std::size_t count) {
  std::vector<T> values(count);
  std::iota(values.begin(), values.end(), T{0});
  return values;
}

void counter(kerf::State& state, bool with_reset) {
  auto count = state.buffer(std::vector<std::uint32_t>{0});
  auto bump = state.kernel(source, "bump");
  state.measure({.reset = with_reset ? [&] { count.fill(0); } : std::function<void()>(),
                 .run = [&] { bump({.global = 256, .local = 16}, count); },
                 .verify = [&] { kerf::expect_eq(count.read()[0], 256); }});
}

void grid(kerf::State& state, const kerf::Grid& shape) {
  auto out = state.output<std::uint32_t>(64);
  auto number = state.kernel(source, "number");
  state.measure({.run = [&] { number(shape, out); },
                 .verify = [&] { kerf::expect_eq(out.read(), counting<std::uint32_t>(64)); }});
}

void local_memory(kerf::State& state, std::size_t scratch) {
  auto in = state.buffer(counting<int>(8));
  auto out = state.output<int>(8);
  auto reverse = state.kernel(source, "reverse");
  state.measure(
      {.run = [&] { reverse({.global = 8, .local = 4}, in, out, kerf::local<int>(scratch)); },
       .verify =
           [&] {
             kerf::expect_eq(out.read(), std::array{3, 2, 1, 0, 7, 6, 5, 4});
           }});
}

void scalars(kerf::State& state) {
  auto out = state.output<std::int64_t>(6);
  auto kernel = state.kernel(source, "scalars");
  const std::int64_t big = std::int64_t{1} << 40;
  state.measure(
      {.run =
           [&] {
             kernel({.global = 1}, out, std::int8_t{-3}, std::uint16_t{60000}, -5, big, 1.5F,
                    std::array<float, 4>{0, 0, 0, 9});
           },
       .verify =
           [&] {
             kerf::expect_eq(out.read(), std::array<std::int64_t, 6>{-3, 60000, -5, big, 3, 9});
           }});
}

void transfers(kerf::State& state) {
  const auto sent = kerf::random<std::uint8_t>(1001, 0, 255);
  std::vector<std::uint8_t> received(sent.size());
  auto first = state.output<std::uint8_t>(sent.size());
  auto second = state.output<std::uint8_t>(sent.size());
  state.measure({.run =
                     [&] {
                       first.enqueue_write(sent), second.copy_from(first),
                           second.enqueue_read(received);
                     },
                 .verify = [&] { kerf::expect_eq(received, sent); },
                 .timing = kerf::Timing::span});
}

void odd_fill(kerf::State& state) {
  using Triple = std::array<int, 3>;
  auto out = state.output<Triple>(5);
  state.measure({.run =
                     [&] {
                       out.fill({1, 2, 3});
                     },
                 .verify =
                     [&] {
                       kerf::expect_eq(out.read(), std::vector<Triple>(5, {1, 2, 3}));
                     }});
}

void offset(kerf::State& state) {
  auto out = state.buffer(std::vector<int>(2048));
  auto put = state.kernel(source, "put");
  std::vector<int> expected(2048);
  expected[1024 + 3] = 7;
  state.measure({.run = [&] { put({.global = 1}, out.at(1024), 3, 7); },
                 .verify = [&] { kerf::expect_eq(out.read(), expected); }});
}

void options(kerf::State& state, bool doubles) {
  if (doubles) state.require_fp64();
  auto out = state.output<int>(1);
  auto kernel =
      state.kernel({.opencl = "kernel void k(global int* out, int one) {"
                              "  out[0] = (int)(((REAL)one + 1 / (REAL)HUGE - one) * HUGE); }",
                    .glsl = "layout(binding = 0) buffer Out { int result; };"
                            "layout(push_constant) uniform Values { int one; };"
                            "void main() { precise REAL sum = one + 1 / REAL(HUGE) - one; result = "
                            "int(sum * HUGE); }"},
                   "k", doubles ? "-DREAL=double -DHUGE=1073741824" : "-DREAL=float -DHUGE=4");
  state.measure({.run = [&] { kernel({.global = 1}, out, 1); },
                 .verify = [&] { kerf::expect_eq(out.read()[0], 1); }});
}

void unwritten(kerf::State& state) {
  auto out = state.buffer<float>(64);
  auto nothing = state.kernel(source, "nothing");
  state.measure({.run = [&] { nothing({.global = 1}, out); },
                 .verify = [&] { kerf::expect_near(out.read(), 0.0F, {.absolute = 1e30}); }});
}

void written_only_once(kerf::State& state) {
  auto out = state.output<int>(1);
  auto elsewhere = state.buffer<int>(1);
  auto put = state.kernel(source, "put");
  bool first = true;
  state.measure(
      {.run = [&] { put({.global = 1}, std::exchange(first, false) ? out : elsewhere, 0, 7); },
       .verify = [&] { kerf::expect_eq(out.read()[0], 7); }});
}

void stray_write(kerf::State& state) {
  auto out = state.buffer<int>(16);
  auto put = state.kernel(source, "put");
  state.measure({.run = [&] { put({.global = 1}, out, state.param<int>("at"), 7); }});
}

void spin(kerf::State& state) {
  // Enough to outweigh a launch on a GPU, and to end soon on a simulator.
  const std::uint32_t scale = state.device().is_cpu() ? 10 : 1000;
  const std::uint32_t steps = scale * state.param<std::uint32_t>("work");
  auto out = state.output<std::uint32_t>(256);
  auto kernel = state.kernel(source, "spin");
  state.measure({.run = [&] { kernel({.global = out.size(), .local = 16}, out, steps); }});
}

}  // namespace

KERF_PLUGIN(cases) {
  using kerf::State;
  cases.add("ok/reset", [](State& state) { counter(state, true); });
  cases.add("ok/grid_1d", [](State& state) { grid(state, {.global = 64}); });
  cases.add("ok/grid_2d", [](State& state) { grid(state, {.global = {16, 4}, .local = {4, 2}}); });
  cases.add("ok/grid_3d", [](State& state) {
    grid(state, {.global = {8, 4, 2}, .local = {2, 2, 2}});
  });
  cases.add("ok/local_memory", [](State& state) { local_memory(state, 4); });
  cases.add("ok/scalars", scalars);
  cases.add("ok/transfers", transfers);
  cases.add("ok/odd_fill", odd_fill);
  cases.add("ok/offset", offset);
  cases.add("ok/build_options", [](State& state) { options(state, false); });
  cases.add("ok_with_fp64/doubles", [](State& state) { options(state, true); });
  cases.add("wrong/no_reset", [](State& state) { counter(state, false); });
  cases.add("wrong/unwritten", unwritten);
  cases.add("wrong/written_only_once", written_only_once);
  cases.add("skipped/memory",
            [](State& state) { state.buffer<char>(state.device().max_buffer_bytes + 1); });
  cases.add("skipped/group_size", [](State& state) {
    const std::size_t size = 2 * state.device().max_group_size;
    grid(state, {.global = size, .local = size});
  });
  cases.add("skipped/local_memory",
            [](State& state) { local_memory(state, 8 * state.device().local_memory_bytes); });
  cases.add("failed/build", [](State& state) {
    state.kernel({.opencl = "kernel void k() { no_such_name = 1; }",
                  .glsl = "void main() { no_such_name = 1; }"},
                 "k");
  });
  cases.add("failed/arguments",
            [](State& state) { state.kernel(source, "put")({.global = 1}, 1); });
  cases.add("guarded/stray_write", stray_write).axis("at", {-1, 15, 16});
  cases.add("timed/spin", spin).axis("work", {1, 1000});
}
