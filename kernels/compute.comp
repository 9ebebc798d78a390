// The kernel of compute.cl in GLSL.
#version 450
#extension GL_EXT_control_flow_attributes : require

#ifdef TYPE_double
#define real double
#else
#define real float
#endif

layout(local_size_x_id = 0) in;
layout(binding = 0) readonly buffer Input { real starts[]; };
layout(binding = 1) writeonly buffer Output { real sums[]; };
layout(push_constant) uniform Values { real scale, shift; };

void main() {
  const uint at = gl_GlobalInvocationID.x;
  real x[16];
  [[unroll]] for (int chain = 0; chain < 16; ++chain) x[chain] = starts[at] + chain;
  [[dont_unroll]] for (int step = 0; step < STEPS; step += 16) {
    [[unroll]] for (int turn = 0; turn < 16; ++turn) {
      [[unroll]] for (int chain = 0; chain < 16; ++chain) x[chain] = fma(x[chain], scale, shift);
    }
  }
  real sum = 0;
  [[unroll]] for (int chain = 0; chain < 16; ++chain) sum += x[chain];
  sums[at] = sum;
}
