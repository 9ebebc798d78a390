// Forward complex FFTs of a power-of-two length, by Stockham's radix-2 scheme, which needs no
// reordering pass. `fft_pass` is bound by memory, as each stage reads and writes every point.
// `fft_local` touches global memory once, and is bound by its barriers and local memory.
//
// twiddles[k] is exp(-2 pi i k / n), for k below n / 2.

float2 rotate_by(float2 value, float2 twiddle) {
  return (float2)(value.x * twiddle.x - value.y * twiddle.y,
                  value.x * twiddle.y + value.y * twiddle.x);
}

// Joins transforms of length `span` into ones of twice that. One work-item for each butterfly.
kernel void fft_pass(global const float2* in, global float2* out, global const float2* twiddles,
                     uint n, uint span) {
  const uint butterfly = get_global_id(0);
  const uint k = butterfly & (span - 1);
  const float2 even = in[butterfly];
  const float2 odd = rotate_by(in[butterfly + n / 2], twiddles[k * (n / 2 / span)]);
  out[2 * butterfly - k] = even + odd;
  out[2 * butterfly - k + span] = even - odd;
}

// One work-group for each transform. `scratch` holds 2 n points.
kernel void fft_local(global const float2* in, global float2* out, global const float2* twiddles,
                      uint n, local float2* scratch) {
  const uint lane = get_local_id(0);
  const uint lanes = get_local_size(0);
  const size_t first = get_group_id(0) * (size_t)n;
  for (uint at = lane; at < n; at += lanes) scratch[at] = in[first + at];
  barrier(CLK_LOCAL_MEM_FENCE);

  uint from = 0;
  for (uint span = 1; span < n; span *= 2) {
    const uint to = n - from;
    for (uint butterfly = lane; butterfly < n / 2; butterfly += lanes) {
      const uint k = butterfly & (span - 1);
      const float2 even = scratch[from + butterfly];
      const float2 odd = rotate_by(scratch[from + butterfly + n / 2], twiddles[k * (n / 2 / span)]);
      scratch[to + 2 * butterfly - k] = even + odd;
      scratch[to + 2 * butterfly - k + span] = even - odd;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    from = to;
  }
  for (uint at = lane; at < n; at += lanes) out[first + at] = scratch[from + at];
}
