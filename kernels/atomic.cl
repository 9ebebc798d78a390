// Counting with atomics. All are bound by how quickly the device can update one address in turn,
// until the updates spread over enough addresses for memory to be the bound.

// The compiler sees that all take one address, so NVIDIA's makes one update for each warp.
kernel void bump_one(global uint* counter) { atomic_inc(counter); }

kernel void bump(global uint* counters, uint counter_count) {
  atomic_inc(&counters[get_global_id(0) % counter_count]);
}

// One global update for each work-group.
kernel void bump_local_then_global(global uint* counter) {
  local uint in_group;
  if (get_local_id(0) == 0) in_group = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_inc(&in_group);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_local_id(0) == 0) atomic_add(counter, in_group);
}

// Counts bytes into 256 bins, first within each work-group.
kernel void histogram(global const uchar* in, uint n, global uint* bins) {
  local uint in_group[256];
  const uint lane = get_local_id(0);
  for (uint bin = lane; bin < 256; bin += get_local_size(0)) in_group[bin] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (size_t at = get_global_id(0); at < n; at += get_global_size(0)) atomic_inc(&in_group[in[at]]);
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint bin = lane; bin < 256; bin += get_local_size(0)) atomic_add(&bins[bin], in_group[bin]);
}
