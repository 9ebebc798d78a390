// A library call on OpenCL. CLBlast's dot product is two kernels, and it hands back only the last
// one's event, so a bracket times it.
#define CL_TARGET_OPENCL_VERSION 120
#include <clblast_c.h>

#include <kerf/opencl.hpp>

void setup_dot(kerf::State& state) {
  const kerf::OpenCL native(state);
  const std::size_t n = 1 << 22;
  auto x = state.buffer(std::vector<float>(n, 2));
  auto dot = state.output<float>(1);
  cl_command_queue queue = native.queue();
  const auto call = [&, in = native.memory(x), out = native.memory(dot)] {
    const auto status = CLBlastSdot(n, out, 0, in, 0, 1, in, 0, 1, &queue, nullptr);
    if (status != CLBlastSuccess) throw std::runtime_error("CLBlast: " + std::to_string(status));
  };
  state.measure({
      .run = [&] { state.bracket("sdot", call); },
      .verify = [&] { kerf::expect_eq(dot.read()[0], 4 * n); },
  });
}

KERF_PLUGIN(cases) { cases.add("clblast/sdot", setup_dot); }
