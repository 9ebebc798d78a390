// Copies and reads arrays of any length. Bound by memory bandwidth.
//
// A work-group takes one tile, which is LOADS vectors of 16 bytes for each of its GROUP work-items.
// Build with those two defined.

#define TILE (GROUP * LOADS)

kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void copy_tuned(
    global const uint4* restrict in, global uint4* restrict out, uint bytes) {
  const uint vectors = bytes / 16;
  const uint first = get_group_id(0) * TILE + get_local_id(0);
  if ((get_group_id(0) + 1) * TILE <= vectors) {
    in += first;
    out += first;
    for (uint load = 0; load < LOADS; ++load) out[load * GROUP] = in[load * GROUP];
    return;
  }
  for (uint at = first; at < vectors; at += GROUP) out[at] = in[at];
  for (uint at = 16 * vectors + get_local_id(0); at < bytes; at += GROUP) {
    ((global uchar*)out)[at] = ((global const uchar*)in)[at];
  }
}

// Adds every word to `checksum`, so that no load can be left out.
kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void read_tuned(
    global const uint4* restrict in, uint vectors, global uint* checksum) {
  local uint in_group;
  if (get_local_id(0) == 0) in_group = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  uint4 sum = (uint4)(0, 0, 0, 0);
  const uint first = get_group_id(0) * TILE + get_local_id(0);
  if ((get_group_id(0) + 1) * TILE <= vectors) {
    in += first;
#pragma unroll 8
    for (uint load = 0; load < LOADS; ++load) sum += in[load * GROUP];
  } else {
    for (uint at = first; at < vectors; at += GROUP) sum += in[at];
  }
  atomic_add(&in_group, sum.x + sum.y + sum.z + sum.w);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_local_id(0) == 0) atomic_add(checksum, in_group);
}
