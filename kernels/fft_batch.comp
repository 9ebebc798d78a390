// The kernels of fft_batch.cl in GLSL.
#version 450

layout(local_size_x_id = 0) in;
layout(binding = 0) readonly buffer One { vec2 one[]; };
layout(binding = 1) buffer Batch { vec2 batch[]; };
#ifdef KERNEL_check
layout(binding = 2) buffer Tally { uint tally[]; };
#endif
layout(push_constant) uniform Values {
  int log2_n;
  uint points, share;
#ifdef KERNEL_check
  float tolerance;
#endif
};

vec2 point_of(uint at) {
  const uint phase = (at >> log2_n) * 0x9e3779b9u;
  const float slope = float(phase & 0x7fffffffu) / 1073741824.0 - 1;
  const float scale = (phase >> 31 != 0 ? -1.0 : 1.0) / (1 + slope * slope);
  const float cosine = (1 - slope * slope) * scale;
  const float sine = 2 * slope * scale;
  const vec2 value = one[at & ((1u << log2_n) - 1)];
  return vec2(value.x * cosine - value.y * sine, value.x * sine + value.y * cosine);
}

void main() {
  const uint first = gl_WorkGroupID.x * share + gl_LocalInvocationID.x;
  const uint end = min((gl_WorkGroupID.x + 1) * share, points);
#ifdef KERNEL_spread
  for (uint at = first; at < end; at += gl_WorkGroupSize.x) batch[at] = point_of(at);
#else
  uint right = 0;
  uint wrong_at = points;
  for (uint at = first; at < end; at += gl_WorkGroupSize.x) {
    const vec2 error = batch[at] - point_of(at);
    if (dot(error, error) <= tolerance * tolerance) {
      ++right;
    } else {
      wrong_at = min(wrong_at, at);
    }
  }
  atomicAdd(tally[0], right);
  if (wrong_at < points) atomicMin(tally[1], wrong_at);
#endif
}
