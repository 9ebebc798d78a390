// A 2-D grid, local memory, build options, device queries, a skip and a counter.
#include <kerf/plugin.hpp>

// Each pixel becomes the mean of its tile.
constexpr const char* source = R"(
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
kernel void blur(global const double* in, global double* out, local double* tile) {
  const size_t at = get_global_id(1) * get_global_size(0) + get_global_id(0);
  tile[get_local_id(1) * TILE + get_local_id(0)] = in[at];
  barrier(CLK_LOCAL_MEM_FENCE);
  double sum = 0;
  for (int i = 0; i < TILE * TILE; ++i) sum += tile[i];
  out[at] = sum / (TILE * TILE);
})";

void setup_blur(kerf::State& state) {
  const std::size_t side = 256;
  const auto tile = state.param<std::size_t>("tile");
  state.require_fp64();
  if (tile * tile > state.device().max_group_size) state.skip("the tile is too large");

  std::vector<double> stripes(side * side);
  for (std::size_t i = 0; i < stripes.size(); i += 2) stripes[i] = 1;
  auto in = state.buffer(stripes);
  auto out = state.output<double>(in.size());
  auto blur = state.kernel(source, "blur", "-DTILE=" + std::to_string(tile));
  const kerf::Grid grid{.global = {side, side}, .local = {tile, tile}};
  state.counter("tiles", in.size() / (tile * tile));
  state.measure({
      .run = [&] { blur(grid, in, out, kerf::local<double>(tile * tile)); },
      .verify = [&] { kerf::expect_eq(out.read(), 0.5); },
  });
}

KERF_PLUGIN(cases) { cases.add("blur", setup_blur).axis("tile", {4, 8}); }
