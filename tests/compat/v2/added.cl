// The kernels of added.yaml.
typedef struct {
  char small;
  float large;
} Pair;

kernel void shared(global float* whole, global float* part) {
  part[0] = 3;
  if (whole[128] != 3) whole[0] = 100;
}

kernel void fields(Pair pair, global float* out) { *out = pair.small + pair.large; }

kernel void high_bits(global const void* in, global float* out) {
  *out = as_float((uint) * (global const ushort*)in << 16);
}
