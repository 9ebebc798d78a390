#version 450
layout(local_size_x_id = 1) in;
layout(constant_id = 0) const uint FACTOR = 1;
layout(binding = 0) readonly buffer In { uint x[]; };
layout(binding = 1) writeonly buffer Out { uint y[]; };
layout(binding = 2) uniform Terms { uint first; };
layout(push_constant) uniform Values { uint second; };

void main() { y[gl_GlobalInvocationID.x] = FACTOR * x[gl_GlobalInvocationID.x] + first - second + MORE; }
