// The sum of an array of floats of any length, in one launch and always in the same order. Bound by
// memory bandwidth.
//
// A tile is LOADS vectors of 16 bytes for each of a group's GROUP work-items: build with those two
// defined, LOADS as a multiple of 4. The groups take the tiles in turn, and the one that finishes
// last sums the groups' sums.

#define TILE (GROUP * LOADS)

// A NaN that marks a slot in which no sum has arrived.
#define EMPTY 0xffffffffu

// The result is the first work-item's alone.
float sum_group(local float* scratch, float mine) {
  const uint lane = get_local_id(0);
  scratch[lane] = mine;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (lane < 16) {
    for (uint at = lane + 16; at < GROUP; at += 16) mine += scratch[at];
    scratch[lane] = mine;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (lane == 0) {
    for (uint at = 1; at < 16 && at < GROUP; ++at) mine += scratch[at];
  }
  return mine;
}

float sum_share(global const float4* restrict in, uint n) {
  const uint tiles = n / (4 * TILE);
  float4 sums[4];
#pragma unroll
  for (uint way = 0; way < 4; ++way) sums[way] = (float4)(0.0f, 0.0f, 0.0f, 0.0f);
  for (uint tile = get_group_id(0); tile < tiles; tile += get_num_groups(0)) {
    global const float4* from = in + tile * TILE + get_local_id(0);
    for (uint load = 0; load < LOADS; load += 4, from += 4 * GROUP) {
#pragma unroll
      for (uint way = 0; way < 4; ++way) sums[way] += from[way * GROUP];
    }
  }
  const float4 lanes = (sums[0] + sums[1]) + (sums[2] + sums[3]);
  float sum = (lanes.x + lanes.y) + (lanes.z + lanes.w);
  for (uint at = tiles * (4 * TILE) + get_global_id(0); at < n; at += get_global_size(0)) {
    sum += ((global const float*)in)[at];
  }
  return sum;
}

// `slots` holds EMPTY for each group and `finished` holds 0, before the launch and again after it.
kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void sum_tuned(
    global const float4* restrict in, uint n, global uint* slots, global uint* finished,
    global float* out) {
  local float scratch[GROUP];
  local uint is_last;
  const uint lane = get_local_id(0);
  const uint groups = get_num_groups(0);
  const float share = sum_group(scratch, sum_share(in, n));
  if (lane == 0) {
    atomic_xchg(&slots[get_group_id(0)], min(as_uint(share), EMPTY - 1));
    is_last = atomic_inc(finished) == groups - 1;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (!is_last) return;

  // OpenCL 1.2 has no fence between groups, so a sum may arrive after its group was counted.
  float mine = 0;
  for (uint group = lane; group < groups; group += GROUP) {
    uint bits = EMPTY;
    while (bits == EMPTY) bits = atomic_xchg(&slots[group], EMPTY);
    mine += as_float(bits);
  }
  const float total = sum_group(scratch, mine);
  if (lane == 0) {
    *out = total;
    *finished = 0;
  }
}
