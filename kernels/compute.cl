// Steps 16 independent chains of x = x * scale + shift in each work-item. Bound by FMA throughput:
// the chains hide each other's latency, and memory is touched once at each end.
//
// Build with -DTYPE_float or -DTYPE_double, and -DSTEPS=N.

#ifdef TYPE_double
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef double real;
typedef double16 chains;
#else
typedef float real;
typedef float16 chains;
#endif

kernel void fma_chains(global const real* in, global real* out, real scale, real shift) {
  const size_t at = get_global_id(0);
  chains x = in[at] + (chains)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
#pragma unroll 16
  for (int step = 0; step < STEPS; ++step) x = x * scale + shift;
  out[at] = x.s0 + x.s1 + x.s2 + x.s3 + x.s4 + x.s5 + x.s6 + x.s7 + x.s8 + x.s9 + x.sa + x.sb +
            x.sc + x.sd + x.se + x.sf;
}
