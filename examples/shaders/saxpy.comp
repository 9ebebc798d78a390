// result = a * x + y. Bound by memory bandwidth.
#version 450

layout(local_size_x = 256) in;
layout(constant_id = 0) const uint ITEMS = 1;  // for each invocation

layout(binding = 0) readonly buffer X { float x[]; };
layout(binding = 1) readonly buffer Y { float y[]; };
layout(binding = 2) writeonly buffer Result { float result[]; };
layout(push_constant) uniform Values { float a; };

void main() {
  const uint invocations = gl_NumWorkGroups.x * gl_WorkGroupSize.x;
  for (uint item = 0; item < ITEMS; ++item) {
    const uint at = item * invocations + gl_GlobalInvocationID.x;
    result[at] = a * x[at] + y[at];
  }
}
