// Copies an array, 16 bytes for each work-item. Bound by memory bandwidth.

kernel void copy(global const uint4* in, global uint4* out) {
  const size_t at = get_global_id(0);
  out[at] = in[at];
}
