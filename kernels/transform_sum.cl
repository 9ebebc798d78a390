// Each work-group sums its share of an array. It is bound by memory.
//
// Parameters: `terms`, and `sums` with one element for each group, both of one type. The local size
// is a power of two, and at most GROUP_LIMIT.

kernel void sum_groups(KERF_SIGNATURE, uint n) {
  local KERF_TYPE(sums) scratch[GROUP_LIMIT];
  const uint lane = get_local_id(0);
  KERF_TYPE(sums) mine = KERF_ZERO(sums);
  for (size_t at = get_global_id(0); at < n; at += get_global_size(0)) mine += KERF_LOAD(terms, at);
  scratch[lane] = mine;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint reach = get_local_size(0) / 2; reach > 0; reach /= 2) {
    if (lane < reach) scratch[lane] += scratch[lane + reach];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (lane == 0) KERF_STORE(sums, get_group_id(0), scratch[0]);
}
