// Two kernels that find what a device can reach. `read` is bound by the bandwidth of what holds its
// VECTORS, and `multiply_add` by arithmetic on the type REAL. Each writes only under a condition
// that is never true, which the compiler cannot know.

#ifdef LOADS
kernel void read(global const uint4* zeros, global uint* sink) {
  zeros += get_group_id(0) * get_local_size(0) * LOADS % VECTORS + get_local_id(0);
  uint4 all = (uint4)(0, 0, 0, 0);
#pragma unroll 8
  for (int load = 0; load < LOADS; ++load) all |= zeros[load * get_local_size(0)];
  if ((all.x | all.y | all.z | all.w) != 0) sink[0] = 1;
}
#else
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

// 64 independent chains, which fill both a GPU's pipeline and a CPU's vector units.
kernel void multiply_add(global const REAL* zeros, global uint* sink) {
  const REAL factor = zeros[0] + 0.5f;
  const REAL term = zeros[1] + 1.0f;
  REAL8 a = vload8(1, zeros), b = vload8(2, zeros), c = vload8(3, zeros), d = vload8(4, zeros);
  REAL8 e = vload8(5, zeros), f = vload8(6, zeros), g = vload8(7, zeros), h = vload8(8, zeros);
  for (int step = 0; step < STEPS; ++step) {
    a = a * factor + term;
    b = b * factor + term;
    c = c * factor + term;
    d = d * factor + term;
    e = e * factor + term;
    f = f * factor + term;
    g = g * factor + term;
    h = h * factor + term;
  }
  const REAL8 all = a + b + c + d + e + f + g + h;
  if (all.s0 + all.s1 + all.s2 + all.s3 + all.s4 + all.s5 + all.s6 + all.s7 < 0) sink[0] = 1;
}
#endif
