// The kernels of suite.yaml.
#include <step.h>

kernel void add(global const T* in, global T* out, T by) {
  out[get_global_id(0)] += in[get_global_id(0)] + by + STEP;
}

kernel void add_alone(global const T* in, global T* out, T by, int n) {
  for (int at = 0; at < n; ++at) out[at] += in[at] + by + STEP;
}

kernel void reverse(global const int* in, global int* out, local int* near) {
  near[get_local_id(0)] = in[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  out[get_global_id(0)] = near[get_local_size(0) - 1 - get_local_id(0)];
}

kernel void pick(read_only image2d_t in, sampler_t how, global float* out) {
  *out = read_imagef(in, how, (float2)(1.5f, 0.5f)).x;
}
