// The sum, minimum or maximum of an array, three ways. `reduce_tree` is bound by its barriers, as
// each work-item loads one value. The other two are bound by memory on a GPU.
//
// Build with one of -DOP_sum, -DOP_min and -DOP_max, and one of -DTYPE_float and -DTYPE_int.
// The local size is a power of two, and `scratch` holds one value for each work-item.

#ifdef TYPE_float
typedef float value;
#else
typedef int value;
#endif

value combine(value left, value right) {
#if defined(OP_sum)
  return left + right;
#elif defined(OP_min)
  return left < right ? left : right;
#else
  return left > right ? left : right;
#endif
}

// Leaves the group's result in scratch[0].
void reduce_group(local value* scratch, value mine) {
  const uint lane = get_local_id(0);
  scratch[lane] = mine;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint reach = get_local_size(0) / 2; reach > 0; reach /= 2) {
    if (lane < reach) scratch[lane] = combine(scratch[lane], scratch[lane + reach]);
    barrier(CLK_LOCAL_MEM_FENCE);
  }
}

value reduce_stride(global const value* in, uint n, value identity) {
  value mine = identity;
  for (size_t at = get_global_id(0); at < n; at += get_global_size(0)) mine = combine(mine, in[at]);
  return mine;
}

kernel void reduce_tree(global const value* in, uint n, value identity, global value* out,
                        local value* scratch) {
  const size_t at = get_global_id(0);
  reduce_group(scratch, at < n ? in[at] : identity);
  if (get_local_id(0) == 0) out[get_group_id(0)] = scratch[0];
}

kernel void reduce_grid_stride(global const value* in, uint n, value identity, global value* out,
                               local value* scratch) {
  reduce_group(scratch, reduce_stride(in, n, identity));
  if (get_local_id(0) == 0) out[get_group_id(0)] = scratch[0];
}

// `out` starts as the identity. OpenCL 1.2 has no atomics on floats, so they take a loop of
// exchanges, which contention between the groups then bounds.
kernel void reduce_atomic(global const value* in, uint n, value identity, volatile global int* out,
                          local value* scratch) {
  reduce_group(scratch, reduce_stride(in, n, identity));
  if (get_local_id(0) != 0) return;
#if defined(TYPE_int) && defined(OP_sum)
  atomic_add(out, scratch[0]);
#elif defined(TYPE_int) && defined(OP_min)
  atomic_min(out, scratch[0]);
#elif defined(TYPE_int)
  atomic_max(out, scratch[0]);
#else
  int expected;
  int seen = as_int(identity);
  do {
    expected = seen;
    seen = atomic_cmpxchg(out, expected, as_int(combine(as_float(expected), scratch[0])));
  } while (seen != expected);
#endif
}
