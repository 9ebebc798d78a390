// Each work-group sums its share of an array. It is bound by memory.
//
// Parameters: `terms`, and `sums` with one element for each group, both of one type. The local size
// is a power of two, and at most GROUP_LIMIT. With ALONE, for a CPU, it is 1, and each share is
// contiguous.

kernel void sum_groups(KERF_SIGNATURE, uint n) {
  local KERF_TYPE(sums) scratch[GROUP_LIMIT];
  const uint lane = get_local_id(0);
  KERF_TYPE(sums) mine = KERF_ZERO(sums);
#ifdef ALONE
  const size_t share = (n + get_num_groups(0) - 1) / get_num_groups(0);
  const size_t end = min((get_group_id(0) + 1) * share, (size_t)n);
  for (size_t at = get_group_id(0) * share; at < end; ++at) mine += KERF_LOAD(terms, at);
#else
  for (size_t at = get_global_id(0); at < n; at += get_global_size(0)) mine += KERF_LOAD(terms, at);
#endif
  scratch[lane] = mine;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint reach = get_local_size(0) / 2; reach > 0; reach /= 2) {
    if (lane < reach) scratch[lane] += scratch[lane + reach];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (lane == 0) KERF_STORE(sums, get_group_id(0), scratch[0]);
}
