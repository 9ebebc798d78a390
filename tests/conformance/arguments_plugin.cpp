// Kernels as people write them. Each name begins with the status that it must get.
#include <kerf/plugin.hpp>

#include <array>
#include <cstdint>

namespace {

constexpr const char* opencl = R"(
typedef struct { char tag; float4 weights; long count; } Record;
kernel void unpack(global float* out, Record record, int3 triple) {
  out[0] = record.tag; out[1] = record.weights.z; out[2] = record.count; out[3] = triple.z;
}
kernel void double_halves(global const half* in, global half* out) {
  vstore_half(2 * vload_half(get_global_id(0), in), get_global_id(0), out);
}
kernel void add_one(global uint* total) { total[0] += 1; }
)";

constexpr const char* glsl = R"(#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
#if defined(KERNEL_unpack)
struct Record { int8_t tag; vec4 weights; int64_t count; int64_t padding; };
layout(binding = 0) buffer Out { float result[]; };
layout(binding = 1) uniform Values { Record record; ivec3 triple; };
void main() {
  result[0] = record.tag; result[1] = record.weights.z; result[2] = float(record.count); result[3] = triple.z;
}
#elif defined(KERNEL_double_halves)
layout(binding = 0) buffer In { float16_t halves[]; };
layout(binding = 1) buffer Out { float16_t doubled[]; };
void main() { doubled[gl_GlobalInvocationID.x] = float16_t(2 * float(halves[gl_GlobalInvocationID.x])); }
#elif defined(KERNEL_add_one)
layout(binding = 0) buffer Total { uint total; };
void main() { total += 1; }
#elif defined(KERNEL_square)
layout(binding = 0) buffer Out { float16_t result; };
layout(push_constant) uniform Values { float16_t x; };
void main() { result = x * x; }
#elif defined(KERNEL_shift)
layout(binding = 0) uniform sampler2D picture;
layout(binding = 1, rgba32f) uniform writeonly image2D shifted;
void main() {
  const ivec2 at = ivec2(gl_GlobalInvocationID.xy);
  imageStore(shifted, at, texture(picture, (at + vec2(1.5, 0.5)) / 2));
}
#else
void main() {}
#endif
)";

const kerf::Source source{.opencl = opencl, .glsl = glsl};

struct Record {
  std::int8_t tag;
  kerf::Vector<float, 4> weights;
  std::int64_t count;
};

template <class Given>
void unpack(kerf::State& state, const Given& record) {
  auto out = state.output<float>(4);
  auto kernel = state.kernel(source, "unpack");
  state.measure({.run =
                     [&] {
                       kernel({.global = 1}, out, record, kerf::Vector<int, 3>{{5, 6, 7}});
                     },
                 .verify =
                     [&] {
                       kerf::expect_eq(out.read(), std::array{-2, 3, 1000, 7});
                     }});
}

void half_storage(kerf::State& state) {
  auto in = state.buffer(std::vector{kerf::Half(0.375), kerf::Half(-1000), kerf::Half(0x1p-14)});
  auto out = state.output<kerf::Half>(3);
  auto kernel = state.kernel(source, "double_halves");
  state.measure({.run = [&] { kernel({.global = 3}, in, out); },
                 .verify =
                     [&] {
                       kerf::expect_near(out.read(), std::array{0.75, -2000.0, 0x1p-13}, {});
                     }});
}

void half_value(kerf::State& state) {
  state.require_fp16();
  auto out = state.output<kerf::Half>(1);
  auto kernel =
      state.kernel({.opencl = "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"
                              "kernel void square(global half* out, half x) { out[0] = x * x; }",
                    .glsl = glsl},
                   "square");
  state.measure({.run = [&] { kernel({.global = 1}, out, kerf::Half(1.5)); },
                 .verify = [&] { kerf::expect_near(out.read(), 2.25, {}); }});
}

void wide_fill(kerf::State& state) {
  using Wide = kerf::Vector<int, 8>;
  const Wide pattern{{1, 2, 3, 4, 5, 6, 7, 8}};
  auto out = state.output<Wide>(1001);
  state.measure({.run = [&] { out.fill(pattern); },
                 .verify = [&] { kerf::expect_eq(out.read(), std::vector(out.size(), pattern)); }});
}

// More commands than a stream can hold, or with waits between them.
void count_up(kerf::State& state, std::uint32_t calls, bool waits) {
  auto total = state.buffer<std::uint32_t>(1);
  auto add_one = state.kernel(source, "add_one");
  const auto run = [&] {
    for (std::uint32_t call = 0; call < calls; ++call) {
      add_one({.global = 1}, total);
      if (waits) kerf::expect_eq(total.read()[0], call + 1);
    }
  };
  state.measure({.reset = [&] { total.fill(0); },
                 .run = run,
                 .verify = [&] { kerf::expect_eq(total.read()[0], calls); }});
}

void answer(kerf::State& state, const kerf::Source& program, int expected) {
  auto out = state.output<int>(1);
  auto kernel = state.kernel(program, "answer");
  state.measure({.run = [&] { kernel({.global = 1}, out); },
                 .verify = [&] { kerf::expect_eq(out.read()[0], expected); }});
}

void dynamic_shared(kerf::State& state) {
  constexpr const char* cuda = R"(
      extern "C" __global__ void swap(int* out, int last) {
        extern __shared__ int scratch[];
        scratch[threadIdx.x * last] = threadIdx.x;
        __syncthreads();
        out[threadIdx.x] = scratch[(1 - threadIdx.x) * last];
      })";
  constexpr int count = 15'000;  // above the 48 KiB that a kernel gets unasked
  auto out = state.output<int>(2);
  auto swap = state.kernel({.cuda = cuda}, "swap");
  state.measure(
      {.run = [&] { swap({.global = 2, .local = 2}, out, count - 1, kerf::local<int>(count)); },
       .verify =
           [&] {
             kerf::expect_eq(out.read(), std::array{1, 0});
           }});
}

void sampled_image(kerf::State& state) {
  auto in = state.image<std::uint8_t>({.size = {2, 2}, .normalized = true});
  auto out = state.image<float>({.size = {2, 2}, .output = true});
  in.write(std::array<std::uint8_t, 16>{255, 0, 0, 0, 0, 255, 0, 0, 0, 0, 255, 0, 0, 0, 0, 255});
  auto shift = state.kernel({.opencl = R"(
      kernel void shift(read_only image2d_t in, sampler_t sampler, write_only image2d_t out) {
        const int2 at = (int2)(get_global_id(0), get_global_id(1));
        write_imagef(out, at, read_imagef(in, sampler, at + (int2)(1, 0)));
      })",
                             .glsl = glsl},
                            "shift");
  const bool clamps = state.param<std::string>("edge") == "clamp";
  const kerf::Sampler sampler({.edge = clamps ? kerf::Edge::clamp : kerf::Edge::border});
  const float edge = clamps ? 1 : 0;
  const std::array<float, 16> expected{0, 1, 0, 0, 0, edge, 0, 0, 0, 0, 0, 1, 0, 0, 0, edge};
  state.measure({.run =
                     [&] {
                       shift({.global = {2, 2}}, in, sampler, out);
                     },
                 .verify = [&] { kerf::expect_near(out.read(), expected, {.absolute = 1e-6}); }});
}

void trap(kerf::State& state) {
  answer(state, {.cuda = "__global__ void answer(int* out) { __trap(); }"}, 0);
}

}  // namespace

KERF_PLUGIN(cases) {
  using kerf::State;
  cases.add("ok/struct", [](State& state) { unpack(state, Record{-2, {{1, 2, 3, 4}}, 1000}); });
  cases.add("fails_on_cuda/trap", trap);
  cases.add("fails_on_cuda/struct_size", [](State& state) {
    if (!state.device().is_cuda()) state.skip("not every driver checks the size of a struct");
    unpack(state, std::array<int, 2>{});
  });
  cases.add("ok/no_arguments", [](State& state) {
    auto nothing = state.kernel({.opencl = "kernel void nothing() {}", .glsl = glsl}, "nothing");
    state.measure({.run = [&] { nothing({.global = 1}); }});
  });
  cases.add("ok/half_storage", half_storage);
  cases.add("ok_with_fp16/half_value", half_value);
  cases.add("ok/wide_fill", wide_fill);
  cases.add("ok/many_commands", [](State& state) { count_up(state, 1200, false); });
  cases.add("ok/waits_in_run", [](State& state) { count_up(state, 3, true); });
  cases.add("ok/headers", [](State& state) {
    answer(
        state,
        {.opencl = "#include \"outer.h\"\nkernel void answer(global int* out) { *out = outer(); }",
         .headers = {{"outer.h", "#include \"inner.h\"\nint outer(void) { return 2 * INNER; }"},
                     {"inner.h", "#define INNER 21"}},
         .glsl = "#include \"outer.h\"\nlayout(binding = 0) buffer Out { int result; };"
                 "void main() { result = outer(); }"},
        42);
  });
  cases.add("ok/source_for_each", [](State& state) {
    answer(state,
           {.opencl = "kernel void answer(global int* out) { *out = 1; }",
            .cuda = "__global__ void answer(int* out) { *out = 2; }",
            .glsl = "layout(binding = 0) buffer Out { int result; }; void main() { result = 3; }"},
           state.device().is_cuda()     ? 2
           : state.device().is_vulkan() ? 3
                                        : 1);
  });
  cases.add("cuda_only/dynamic_shared", dynamic_shared);
  cases.add("ok_with_images/sampled", sampled_image).axis("edge", {"clamp", "border"});
}
