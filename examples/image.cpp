// An image read through a sampler, half-precision output, and a header held in memory.
#include <kerf/plugin.hpp>

constexpr const char* source = R"(
#include "grey.h"
kernel void to_grey(read_only image2d_t in, sampler_t sampler, global half* out) {
  const int2 at = (int2)(get_global_id(0), get_global_id(1));
  vstore_half(grey(read_imagef(in, sampler, at)), at.y * get_global_size(0) + at.x, out);
})";

constexpr const char* grey_h = "float grey(float4 p) { return (p.x + p.y + p.z) / 3; }";

void setup_grey(kerf::State& state) {
  auto in = state.image<std::uint8_t>({.size = {640, 480}, .channels = 4, .normalized = true});
  in.write(std::vector<std::uint8_t>(in.size(), 51));
  auto out = state.output<kerf::Half>(in.size() / 4);
  auto to_grey = state.kernel({.opencl = source, .headers = {{"grey.h", grey_h}}}, "to_grey");
  const kerf::Sampler sampler({.edge = kerf::Edge::clamp});
  state.measure({
      .run =
          [&] {
            to_grey({.global = {640, 480}}, in, sampler, out);
          },
      .verify = [&] { kerf::expect_near(out.read(), 0.2, {.relative = 1e-3}); },
  });
}

KERF_PLUGIN(cases) { cases.add("image/grey", setup_grey); }
