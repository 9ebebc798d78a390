// Kernels that do next to nothing, so that what is left is the cost of launching one.

kernel void empty(global uint* untouched) {}

kernel void add_one(global uint* total) { total[0] += 1; }

kernel void sum_of_1(global uint* out, uint a) { out[0] = a; }

kernel void sum_of_16(global uint* out, uint a, uint b, uint c, uint d, uint e, uint f, uint g,
                      uint h, uint i, uint j, uint k, uint l, uint m, uint n, uint o, uint p) {
  out[0] = a + b + c + d + e + f + g + h + i + j + k + l + m + n + o + p;
}
