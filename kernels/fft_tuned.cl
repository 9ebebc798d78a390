// One pass of a batch of forward complex FFTs, by Stockham's scheme. It joins LENGTH transforms of
// length SPAN into one, so a whole FFT is one pass or a few. Bound by memory on a GPU: a pass reads
// and writes every point once, and does the rest in registers and local memory.
//
// A *column* is the LENGTH points that are joined. They lie N / LENGTH apart, so a work-group takes
// COLUMNS adjacent ones. A work-item holds POINTS points of one column, ITEMS apart.
//
// Build with these powers of two:
//   N         the length of the whole transform
//   SPAN      the product of the earlier passes' lengths
//   LENGTH    of this pass, at most 4096
//   COLUMNS   at most 32, unless LENGTH is N
// In the last pass, `in` and `out` may be the same.

#define POINTS (LENGTH < 16 ? LENGTH : 16)
#define ITEMS (LENGTH / POINTS)
#define STRIDE (N / LENGTH)

// Arrays stay in registers only if every index is known, which takes inlining and unrolling.
#define INLINE static inline __attribute__((always_inline))

// A gap after every POINTS floats, and another between columns, spread a warp over all 32 banks.
#define PADDED(at) ((at) + (at) / POINTS)
#define PITCH (PADDED(LENGTH) + (STRIDE == 1 ? 0 : 32 / COLUMNS))

typedef struct {
  uint column;  // in the work-group
  uint item;    // in the column
} Place;

// Neighbouring work-items must touch neighbouring addresses, be that across columns or along one.
INLINE Place place_for(uint stride) {
  const uint lane = get_local_id(0);
  Place place;
  place.column = stride > 1 ? lane % COLUMNS : lane / ITEMS;
  place.item = stride > 1 ? lane / COLUMNS : lane % ITEMS;
  return place;
}

INLINE float2 times(float2 a, float2 b) {
  return (float2)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}

// exp(-2 pi i k / n)
INLINE float2 root(uint k, uint n) {
  const float half_turns = (float)k * (-2.0f / (float)n);
  return (float2)(cospi(half_turns), sinpi(half_turns));
}

// value * exp(-2 pi i k / 16), for a k below 8 that the compiler knows.
INLINE float2 turned(float2 value, uint k) {
  const float cosines[5] = {1.0f, 0.923879533f, 0.707106781f, 0.382683432f, 0.0f};
  if (k >= 4) value = (float2)(value.y, -value.x);
  return k % 4 == 0 ? value : times(value, (float2)(cosines[k % 4], -cosines[4 - k % 4]));
}

// Makes POINTS / radix interleaved DFTs of length `radix`.
INLINE void transform(float2* points, uint radix) {
  const uint ways = POINTS / radix;
#pragma unroll
  for (uint level = 0; level < 4; ++level) {
    const uint span = 1u << level;
    if (span >= radix) continue;
    float2 joined[POINTS];
#pragma unroll
    for (uint at = 0; at < POINTS / 2; ++at) {
      const uint low = at % (span * ways);
      const float2 odd = turned(points[at + POINTS / 2], low / ways * (8 / span));
      joined[2 * at - low] = points[at] + odd;
      joined[2 * at - low + span * ways] = points[at] - odd;
    }
#pragma unroll
    for (uint at = 0; at < POINTS; ++at) points[at] = joined[at];
  }
}

// Multiplies the r-th of `radix` interleaved points by the r-th power of a root. Its first and fourth
// powers are given, so that any other is a short product, and nearly as exact.
INLINE void twiddle(float2* points, uint radix, float2 first, float2 fourth) {
  const uint ways = POINTS / radix;
  float2 roots[POINTS];
#pragma unroll
  for (uint level = 0; level < 4; ++level) {
    const uint bit = 1u << level;
    if (bit >= radix) continue;
    const float2 given = level < 2 ? first : fourth;
    roots[bit] = level % 2 == 0 ? given : times(given, given);
#pragma unroll
    for (uint r = 0; r < POINTS / 2; ++r) {
      if (r >= bit) continue;
      if (r > 0) roots[bit + r] = times(roots[r], roots[bit]);
      points[(bit + r) * ways] = times(points[(bit + r) * ways], roots[bit + r]);
    }
  }
}

// Hands the results of the stage that joined transforms of length `span` to their next owners. Real
// and imaginary parts take turns, so that twice the columns fit.
INLINE void exchange(float2* points, local float* tile, Place from, Place to, uint span) {
  const uint k = from.item % span;
  const uint written = from.column * PITCH + PADDED((from.item - k) * POINTS + k);
  const uint read = to.column * PITCH + PADDED(to.item);
  if (span > 1) barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
  for (uint at = 0; at < POINTS; ++at) tile[written + PADDED(at * span)] = points[at].x;
  barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
  for (uint at = 0; at < POINTS; ++at) points[at].x = tile[read + PADDED(at * ITEMS)];
  barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
  for (uint at = 0; at < POINTS; ++at) tile[written + PADDED(at * span)] = points[at].y;
  barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
  for (uint at = 0; at < POINTS; ++at) points[at].y = tile[read + PADDED(at * ITEMS)];
}

// Every stage but the last has the radix POINTS.
INLINE void next_stage(float2* points, local float* tile, Place from, Place to, uint span) {
  exchange(points, tile, from, to, span / POINTS);
  const uint radix = LENGTH / span < POINTS ? LENGTH / span : POINTS;
  const float2 first = root(to.item % span, span * radix);
  const float2 fourth = root(4 * (to.item % span), span * radix);
  // Only the last stage has several ways, and their roots lie a sixteenth of a turn apart.
#pragma unroll
  for (uint way = 0; way < POINTS / 2; ++way) {
    if (way >= POINTS / radix) continue;
    twiddle(points + way, radix, turned(first, way), turned(fourth, 4 * way % 8));
  }
  transform(points, radix);
}

kernel __attribute__((reqd_work_group_size(COLUMNS * ITEMS, 1, 1))) void fft_tuned_pass(
    global const float2* in, global float2* out, uint column_count) {
  float2 points[POINTS];
  const Place loading = place_for(STRIDE);
  const Place storing = place_for(SPAN);
  // A later pass goes backwards, to start on what the pass before it left in the cache.
  const uint group = SPAN > 1 ? get_num_groups(0) - 1 - get_group_id(0) : get_group_id(0);

  // Work-items beyond the last column must still reach the barriers.
  const uint source = min(group * COLUMNS + loading.column, column_count - 1);
  in += (size_t)(source / STRIDE) * N + source % STRIDE + loading.item * STRIDE;
#pragma unroll
  for (uint at = 0; at < POINTS; ++at) points[at] = in[at * (N / POINTS)];
#if SPAN > 1
  const float2 shared_root = root(source % SPAN * loading.item, SPAN * LENGTH);
#pragma unroll
  for (uint at = 0; at < POINTS; ++at) points[at] = times(points[at], shared_root);
  twiddle(points, POINTS, root(source % SPAN, SPAN * POINTS),
          root(4 * (source % SPAN), SPAN * POINTS));
#endif
  transform(points, POINTS);

#if LENGTH > 16
  local float tile[COLUMNS * PITCH];
  next_stage(points, tile, loading, storing, POINTS);
#endif
#if LENGTH > 256
  next_stage(points, tile, storing, storing, POINTS * POINTS);
#endif

  const uint target = group * COLUMNS + storing.column;
  if (target >= column_count) return;
  out += (size_t)(target - target % SPAN) * LENGTH + target % SPAN + storing.item * SPAN;
#pragma unroll
  for (uint at = 0; at < POINTS; ++at) out[at * (ITEMS * SPAN)] = points[at];
}
