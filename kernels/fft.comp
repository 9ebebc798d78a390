// The kernels of fft.cl in GLSL.
#version 450

layout(local_size_x_id = 0) in;
layout(binding = 0) readonly buffer Input { vec2 signal[]; };
layout(binding = 1) writeonly buffer Output { vec2 spectrum[]; };
layout(binding = 2) readonly buffer Twiddles { vec2 twiddles[]; };

vec2 rotate_by(vec2 value, vec2 twiddle) {
  return vec2(value.x * twiddle.x - value.y * twiddle.y, value.x * twiddle.y + value.y * twiddle.x);
}

#if defined(KERNEL_fft_pass)
layout(push_constant) uniform Values { uint n, span; };

void main() {
  const uint butterfly = gl_GlobalInvocationID.x;
  const uint k = butterfly & (span - 1);
  const vec2 even = signal[butterfly];
  const vec2 odd = rotate_by(signal[butterfly + n / 2], twiddles[k * (n / 2 / span)]);
  spectrum[2 * butterfly - k] = even + odd;
  spectrum[2 * butterfly - k + span] = even - odd;
}

#elif defined(KERNEL_fft_local)
layout(constant_id = 1) const uint local_bytes = 8;
layout(push_constant) uniform Values { uint n; };
shared vec2 scratch[local_bytes / 8];

void main() {
  const uint lane = gl_LocalInvocationID.x;
  const uint lanes = gl_WorkGroupSize.x;
  const uint first = gl_WorkGroupID.x * n;
  for (uint at = lane; at < n; at += lanes) scratch[at] = signal[first + at];
  barrier();

  uint from = 0;
  for (uint span = 1; span < n; span *= 2) {
    const uint to = n - from;
    for (uint butterfly = lane; butterfly < n / 2; butterfly += lanes) {
      const uint k = butterfly & (span - 1);
      const vec2 even = scratch[from + butterfly];
      const vec2 odd = rotate_by(scratch[from + butterfly + n / 2], twiddles[k * (n / 2 / span)]);
      scratch[to + 2 * butterfly - k] = even + odd;
      scratch[to + 2 * butterfly - k + span] = even - odd;
    }
    barrier();
    from = to;
  }
  for (uint at = lane; at < n; at += lanes) spectrum[first + at] = scratch[from + at];
}
#endif
