// out = factor * in. Memory bandwidth bounds it.
kernel void scale(float factor, global const float* in, global float* out) {
  const size_t i = get_global_id(0);
  out[i] = factor * in[i];
}
