// Uses all that version 3 added to the SDK. The ABI is that of version 2.
#include <fstream>
#include <iterator>
#include <kerf/plugin.hpp>

namespace {

constexpr const char* shader = R"(#version 450
layout(binding = 0) buffer Out { int value; };
layout(push_constant) uniform Values { int term; };
layout(constant_id = 0) const int BASE = 0;
void main() { value = BASE + term; })";

void add(kerf::State& state) {
  kerf::expect(state.device().is_vulkan(), "the back end");
  auto kernel = state.kernel({.glsl = shader}, "main", "--spec BASE=40");
  auto out = state.output<int>(1);
  state.measure({
      .run = [&] { kernel({.global = 1}, out, 2); },
      .verify = [&] { kerf::expect_eq(out.read(), 42); },
  });
}

void compiled(kerf::State& state) {
  std::ifstream file("seven.spv", std::ios::binary);
  const std::string bytes(std::istreambuf_iterator<char>(file), {});
  auto kernel = state.kernel({.spirv = bytes}, "main");
  auto out = state.output<int>(1);
  state.measure({
      .run = [&] { kernel({.global = 1}, out); },
      .verify = [&] { kerf::expect_eq(out.read(), 7); },
  });
}

template <class T>
void copy(kerf::State& state) {
  const auto values = kerf::random<T>(16, 0, 8, 3);
  auto in = state.buffer(values);
  auto out = state.output<T>(values.size());
  state.measure({
      .run = [&] { out.copy_from(in); },
      .verify = [&] { kerf::expect_near(out.read(), values, {}); },
  });
}

}  // namespace

KERF_PLUGIN(cases) {
  cases.add("add", add).has_shaders();
  cases.add("compiled", compiled).has_shaders();
  cases.add("e4m3", copy<kerf::Fp8E4M3>).has_shaders();
  cases.add("e5m2", copy<kerf::Fp8E5M2>).has_shaders();
}
