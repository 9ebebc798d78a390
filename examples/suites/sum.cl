// Adds up the values of each work-group, whose size is a power of two. Its barriers bound its speed.
kernel void sum(global const float* in, global float* out, local float* scratch) {
  const size_t me = get_local_id(0);
  scratch[me] = in[get_global_id(0)];
  for (size_t step = get_local_size(0) / 2; step > 0; step /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (me < step) scratch[me] += scratch[me + step];
  }
  if (me == 0) out[get_group_id(0)] = scratch[0];
}
