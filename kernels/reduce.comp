// The kernels of reduce.cl in GLSL.
#version 450

#ifdef TYPE_float
#define value float
#else
#define value int
#endif

layout(local_size_x_id = 0) in;
layout(constant_id = 1) const uint local_bytes = 4;
layout(binding = 0) readonly buffer Input { value values[]; };
#ifdef KERNEL_reduce_atomic
layout(binding = 1) buffer Output { int result; };
#else
layout(binding = 1) writeonly buffer Output { value results[]; };
#endif
layout(push_constant) uniform Values {
  uint n;
  value identity;
};
shared value scratch[local_bytes / 4];

value combine(value left, value right) {
#if defined(OP_sum)
  return left + right;
#elif defined(OP_min)
  return left < right ? left : right;
#else
  return left > right ? left : right;
#endif
}

void reduce_group(value mine) {
  const uint lane = gl_LocalInvocationID.x;
  scratch[lane] = mine;
  barrier();
  for (uint reach = gl_WorkGroupSize.x / 2; reach > 0; reach /= 2) {
    if (lane < reach) scratch[lane] = combine(scratch[lane], scratch[lane + reach]);
    barrier();
  }
}

void main() {
  value mine = identity;
#ifdef KERNEL_reduce_tree
  if (gl_GlobalInvocationID.x < n) mine = values[gl_GlobalInvocationID.x];
#else
  for (uint at = gl_GlobalInvocationID.x; at < n; at += gl_NumWorkGroups.x * gl_WorkGroupSize.x)
    mine = combine(mine, values[at]);
#endif
  reduce_group(mine);
  if (gl_LocalInvocationID.x != 0) return;
#if !defined(KERNEL_reduce_atomic)
  results[gl_WorkGroupID.x] = scratch[0];
#elif defined(TYPE_int) && defined(OP_sum)
  atomicAdd(result, scratch[0]);
#elif defined(TYPE_int) && defined(OP_min)
  atomicMin(result, scratch[0]);
#elif defined(TYPE_int)
  atomicMax(result, scratch[0]);
#else
  int expected;
  int seen = floatBitsToInt(identity);
  do {
    expected = seen;
    const float wanted = combine(intBitsToFloat(expected), scratch[0]);
    seen = atomicCompSwap(result, expected, floatBitsToInt(wanted));
  } while (seen != expected);
#endif
}
