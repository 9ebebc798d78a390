// The kernels of atomic.cl in GLSL.
#version 450

layout(local_size_x_id = 0) in;

#if defined(KERNEL_bump_one)
layout(binding = 0) buffer Counter { uint counter; };

void main() { atomicAdd(counter, 1); }

#elif defined(KERNEL_bump)
layout(binding = 0) buffer Counters { uint counters[]; };
layout(push_constant) uniform Values { uint counter_count; };

void main() { atomicAdd(counters[gl_GlobalInvocationID.x % counter_count], 1); }

#elif defined(KERNEL_bump_local_then_global)
layout(binding = 0) buffer Counter { uint counter; };
shared uint in_group;

void main() {
  if (gl_LocalInvocationID.x == 0) in_group = 0;
  barrier();
  atomicAdd(in_group, 1);
  barrier();
  if (gl_LocalInvocationID.x == 0) atomicAdd(counter, in_group);
}

#elif defined(KERNEL_histogram)
#extension GL_EXT_shader_8bit_storage : require
layout(binding = 0) readonly buffer Input { uint8_t bytes[]; };
layout(binding = 1) buffer Bins { uint bins[]; };
layout(push_constant) uniform Values { uint n; };
shared uint in_group[256];

void main() {
  const uint lane = gl_LocalInvocationID.x;
  const uint lanes = gl_WorkGroupSize.x;
  for (uint bin = lane; bin < 256; bin += lanes) in_group[bin] = 0;
  barrier();
  for (uint at = gl_GlobalInvocationID.x; at < n; at += gl_NumWorkGroups.x * lanes)
    atomicAdd(in_group[uint(bytes[at])], 1);
  barrier();
  for (uint bin = lane; bin < 256; bin += lanes) atomicAdd(bins[bin], in_group[bin]);
}
#endif
