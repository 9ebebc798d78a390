// The kernels of memory_tuned.cl in GLSL.
#version 450
#extension GL_EXT_control_flow_attributes : require

#define TILE (GROUP * LOADS)

layout(local_size_x = GROUP) in;
layout(binding = 0) readonly buffer Input { uvec4 from[]; };

#if defined(KERNEL_copy_tuned)
layout(binding = 1) buffer Output { uvec4 to[]; };
layout(push_constant) uniform Values { uint bytes; };

void main() {
  const uint vectors = bytes / 16;
  const uint first = gl_WorkGroupID.x * TILE + gl_LocalInvocationID.x;
  if ((gl_WorkGroupID.x + 1) * TILE <= vectors) {
    [[unroll]] for (uint load = 0; load < LOADS; ++load)
      to[first + load * GROUP] = from[first + load * GROUP];
    return;
  }
  for (uint at = first; at < vectors; at += GROUP) to[at] = from[at];
  // kerf's buffers end at a whole vector, of which only the first bytes are to change.
  if (gl_LocalInvocationID.x != 0) return;
  for (uint word = 0; 4 * word < bytes % 16; ++word) {
    const int bits = 8 * int(min(bytes % 16 - 4 * word, 4));
    const uint kept = bits == 32 ? 0 : ~0u << bits;
    to[vectors][word] = to[vectors][word] & kept | from[vectors][word] & ~kept;
  }
}

#elif defined(KERNEL_read_tuned)
layout(binding = 1) buffer Checksum { uint checksum; };
layout(push_constant) uniform Values { uint vectors; };
shared uint in_group;

void main() {
  if (gl_LocalInvocationID.x == 0) in_group = 0;
  barrier();
  uvec4 sum = uvec4(0);
  const uint first = gl_WorkGroupID.x * TILE + gl_LocalInvocationID.x;
  if ((gl_WorkGroupID.x + 1) * TILE <= vectors) {
    [[unroll]] for (uint load = 0; load < LOADS; ++load) sum += from[first + load * GROUP];
  } else {
    for (uint at = first; at < vectors; at += GROUP) sum += from[at];
  }
  atomicAdd(in_group, sum.x + sum.y + sum.z + sum.w);
  barrier();
  if (gl_LocalInvocationID.x == 0) atomicAdd(checksum, in_group);
}
#endif
