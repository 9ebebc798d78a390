// The kernel of reduce_tuned.cl in GLSL. It has a fence between groups, so none waits for a sum.
#version 450
#extension GL_EXT_control_flow_attributes : require

#define TILE (GROUP * LOADS)

layout(local_size_x = GROUP) in;
layout(binding = 0) readonly buffer Vectors { vec4 vectors[]; };
layout(binding = 0) readonly buffer Floats { float floats[]; };
layout(binding = 1) coherent buffer Slots { float slots[]; };
layout(binding = 2) buffer Finished { uint finished; };
layout(binding = 3) writeonly buffer Output { float total; };
layout(push_constant) uniform Values { uint n; };
shared float scratch[GROUP];
shared bool is_last;

// The result is the first invocation's alone.
float sum_group(float mine) {
  const uint lane = gl_LocalInvocationID.x;
  scratch[lane] = mine;
  barrier();
  if (lane < 16) {
    for (uint at = lane + 16; at < GROUP; at += 16) mine += scratch[at];
    scratch[lane] = mine;
  }
  barrier();
  if (lane == 0) {
    for (uint at = 1; at < 16 && at < GROUP; ++at) mine += scratch[at];
  }
  return mine;
}

float sum_share() {
  const uint tiles = n / (4 * TILE);
  vec4 sums[4] = {vec4(0), vec4(0), vec4(0), vec4(0)};
  for (uint tile = gl_WorkGroupID.x; tile < tiles; tile += gl_NumWorkGroups.x) {
    const uint first = tile * TILE + gl_LocalInvocationID.x;
    [[unroll]] for (uint load = 0; load < LOADS; ++load)
      sums[load % 4] += vectors[first + load * GROUP];
  }
  const vec4 lanes = (sums[0] + sums[1]) + (sums[2] + sums[3]);
  float sum = (lanes.x + lanes.y) + (lanes.z + lanes.w);
  for (uint at = tiles * (4 * TILE) + gl_GlobalInvocationID.x; at < n;
       at += gl_NumWorkGroups.x * GROUP)
    sum += floats[at];
  return sum;
}

void main() {
  const uint lane = gl_LocalInvocationID.x;
  const uint groups = gl_NumWorkGroups.x;
  const float share = sum_group(sum_share());
  if (lane == 0) {
    slots[gl_WorkGroupID.x] = share;
    memoryBarrierBuffer();
    is_last = atomicAdd(finished, 1) == groups - 1;
  }
  barrier();
  if (!is_last) return;

  memoryBarrierBuffer();
  float mine = 0;
  for (uint group = lane; group < groups; group += GROUP) mine += slots[group];
  const float sum = sum_group(mine);
  if (lane == 0) {
    total = sum;
    finished = 0;
  }
}
