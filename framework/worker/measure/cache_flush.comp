// cache_flush.cl in GLSL.
#version 450

layout(local_size_x_id = 0) in;
layout(binding = 0) readonly buffer Zeros { uvec4 zeros[]; };
layout(binding = 1) writeonly buffer Sink { uint sink; };

void main() {
  if (zeros[gl_GlobalInvocationID.x] != uvec4(0)) sink = 1;
}
