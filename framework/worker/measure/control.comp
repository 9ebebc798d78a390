// control.cl in GLSL. These too must never change.
#version 450

layout(local_size_x_id = 0) in;
layout(binding = 0) buffer Data { vec4 data[]; };

void main() {
#if defined(KERNEL_arithmetic)
  const vec4 factor = data[0] + 0.5;
  vec4 a = data[1], b = data[2], c = data[3], d = data[4], e = data[5], f = data[6];
  for (int step = 0; step < 256; ++step) {
    a = a * factor + 1, b = b * factor + 1, c = c * factor + 1;
    d = d * factor + 1, e = e * factor + 1, f = f * factor + 1;
  }
  const vec4 sum = a + b + c + d + e + f;
  if (sum.x + sum.y + sum.z + sum.w < 0) data[0] = sum;
#elif defined(KERNEL_memory)
  const uint at = gl_GlobalInvocationID.x;
  data[at] = data[gl_NumWorkGroups.x * gl_WorkGroupSize.x + at];
#endif
}
