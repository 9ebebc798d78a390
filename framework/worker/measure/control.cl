// Three kernels whose times tell how fast the machine is tonight. They are compared from night to
// night, so they must never change. `arithmetic` is bound by the throughput of multiply-adds,
// `memory` by bandwidth, and `nothing` by the driver.

kernel void arithmetic(global float4* data) {
  const float4 factor = data[0] + 0.5f;
  float4 a = data[1], b = data[2], c = data[3], d = data[4], e = data[5], f = data[6];
  for (int step = 0; step < 256; ++step) {
    a = a * factor + 1, b = b * factor + 1, c = c * factor + 1;
    d = d * factor + 1, e = e * factor + 1, f = f * factor + 1;
  }
  const float4 sum = a + b + c + d + e + f;
  // Never true, but the compiler cannot know, and so it keeps the loop.
  if (sum.x + sum.y + sum.z + sum.w < 0) data[0] = sum;
}

kernel void memory(global float4* data) {
  data[get_global_id(0)] = data[get_global_size(0) + get_global_id(0)];
}

kernel void nothing(global float4* data) {}
