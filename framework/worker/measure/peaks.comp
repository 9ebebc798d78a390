// peaks.cl in GLSL.
#version 450
#extension GL_EXT_control_flow_attributes : require

layout(local_size_x_id = 0) in;
layout(binding = 1) writeonly buffer Sink { uint sink; };

#ifdef KERNEL_read
layout(binding = 0) readonly buffer Zeros { uvec4 zeros[]; };

void main() {
  const uint first =
      gl_WorkGroupID.x * gl_WorkGroupSize.x * LOADS % VECTORS + gl_LocalInvocationID.x;
  uvec4 bits = uvec4(0);
  [[unroll]] for (uint load = 0; load < LOADS; ++load)
    bits |= zeros[first + load * gl_WorkGroupSize.x];
  if (bits != uvec4(0)) sink = 1;
}
#else
layout(binding = 0) readonly buffer Zeros { REAL zeros[]; };

void main() {
  const REAL factor = zeros[0] + 0.5;
  const REAL term = zeros[1] + 1.0;
  // Or a compiler could compute the chains once for a whole subgroup.
  const uint first = 8 + gl_LocalInvocationID.x;
  REAL chains[64];
  [[unroll]] for (int at = 0; at < 64; ++at) chains[at] = zeros[first + at];
  for (int step = 0; step < STEPS; ++step) {
    [[unroll]] for (int at = 0; at < 64; ++at) chains[at] = fma(chains[at], factor, term);
  }
  REAL sum = 0;
  [[unroll]] for (int at = 0; at < 64; ++at) sum += chains[at];
  if (sum < 0) sink = 1;
}
#endif
