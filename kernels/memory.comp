// The kernel of memory.cl in GLSL.
#version 450

layout(local_size_x_id = 0) in;
layout(binding = 0) readonly buffer Input { uvec4 from[]; };
layout(binding = 1) writeonly buffer Output { uvec4 to[]; };

void main() { to[gl_GlobalInvocationID.x] = from[gl_GlobalInvocationID.x]; }
