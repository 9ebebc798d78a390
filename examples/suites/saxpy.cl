// y = a x + y. It moves 12 bytes for every two operations, so memory bounds its speed.
kernel void saxpy(float a, global const float* x, global float* y, int n) {
  const int i = get_global_id(0);
  if (i < n) y[i] = a * x[i] + y[i];
}
