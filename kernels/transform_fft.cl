// One radix-4 pass of a batch of forward complex FFTs, by Stockham's scheme. It is bound by memory,
// as it reads and writes every point.
//
// Parameters: `in` and `out`, both complex float. twiddles[k] is exp(-2 pi i k / n).

// Joins transforms of length `span` into ones of four times that. The grid is n / 4 by the batch.
kernel void fft_radix4(KERF_SIGNATURE, global const float2* twiddles, uint n, uint span) {
  const uint butterfly = get_global_id(0);
  const size_t first = get_global_id(1) * (size_t)n;
  const uint quarter = n / 4;
  const uint k = butterfly & (span - 1);
  const float2 once = twiddles[k * (quarter / span)];
  const float2 twice = KERF_MUL(in, in)(once, once);
  const float2 thrice = KERF_MUL(in, in)(once, twice);

  const size_t from = first + butterfly;
  const float2 a = KERF_LOAD(in, from);
  const float2 b = KERF_MUL(in, in)(KERF_LOAD(in, from + quarter), once);
  const float2 c = KERF_MUL(in, in)(KERF_LOAD(in, from + 2 * quarter), twice);
  const float2 d = KERF_MUL(in, in)(KERF_LOAD(in, from + 3 * quarter), thrice);
  const float2 turned = (float2)(b.y - d.y, d.x - b.x);  // -i (b - d)

  const size_t to = first + 4 * (butterfly - k) + k;
  KERF_STORE(out, to, (a + c) + (b + d));
  KERF_STORE(out, to + span, (a - c) + turned);
  KERF_STORE(out, to + 2 * span, (a + c) - (b + d));
  KERF_STORE(out, to + 3 * span, (a - c) - turned);
}
