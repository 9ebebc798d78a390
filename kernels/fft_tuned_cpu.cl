// The pass of fft_tuned.cl in a CPU's shape, with the same words, arguments and definitions. One
// work-item takes 8 columns at a time, one in each lane of a vector, and transforms them in local
// memory, which is its cache. Bound by moving the points into the lanes and out again.
//
// Unless LENGTH is N, it must be 8 or more, and COLUMNS a multiple of 8.

#define STRIDE (N / LENGTH)
#define RUN (LENGTH < 32 ? LENGTH : 32)

typedef struct {
  float8 re;
  float8 im;
} Row;

Row times(Row a, Row b) {
  const Row product = {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
  return product;
}

// exp(-2 pi i k / n), for the 8 values of k that are `step` apart from `first` on.
Row roots(uint first, uint step, uint n) {
  const float8 half_turns =
      convert_float8(first + step * (uint8)(0, 1, 2, 3, 4, 5, 6, 7)) * (-2.0f / (float)n);
  const Row row = {cospi(half_turns), sinpi(half_turns)};
  return row;
}

// The columns are adjacent unless each is a whole signal. Lanes beyond `last` repeat that one.
Row load_row(global const float2* from, uint last) {
  float2 points[8];
#pragma unroll
  for (uint lane = 0; lane < 8; ++lane) {
    points[lane] = STRIDE > 1 ? from[lane] : from[min(lane, last) * N];
  }
  const float16 both = (float16)(points[0], points[1], points[2], points[3], points[4], points[5],
                                 points[6], points[7]);
  const Row row = {both.even, both.odd};
  return row;
}

void store_row(Row row, global float2* to, uint last) {
#pragma unroll
  for (uint lane = 0; lane < 8; ++lane) {
    const float2 point = (float2)(((float*)&row.re)[lane], ((float*)&row.im)[lane]);
    if (STRIDE > 1 || lane <= last) to[lane * (SPAN > 1 ? 1 : LENGTH)] = point;
  }
}

// Multiplies row r by roots(r * k, r, ...), each as the product of two of a few.
void twiddle(local Row* rows, uint k) {
  Row fine[RUN];
  for (uint r = 0; r < RUN; ++r) fine[r] = roots(r * k, r, SPAN * LENGTH);
  for (uint first = 0; first < LENGTH; first += RUN) {
    const Row coarse = roots(first * k, first, SPAN * LENGTH);
    for (uint r = 0; r < RUN; ++r) rows[first + r] = times(rows[first + r], times(coarse, fine[r]));
  }
}

// Gentleman and Sande's scheme, which leaves the rows in bit-reversed order.
void transform(local Row* rows, local const float2* table) {
  for (uint reach = LENGTH / 2, step = 1; reach > 0; reach /= 2, step *= 2) {
    for (local Row* low = rows; low < rows + LENGTH; low += 2 * reach) {
      for (size_t k = 0; k < reach; ++k) {
        const Row a = low[k];
        const Row b = low[k + reach];
        const Row sum = {a.re + b.re, a.im + b.im};
        const Row difference = {a.re - b.re, a.im - b.im};
        const Row root = {(float8)(table[k * step].x), (float8)(table[k * step].y)};
        low[k] = sum;
        low[k + reach] = times(difference, root);
      }
    }
  }
}

kernel __attribute__((reqd_work_group_size(1, 1, 1))) void fft_tuned_pass(global const float2* in,
                                                                         global float2* out,
                                                                         uint column_count) {
  local Row rows[LENGTH];
  local float2 table[LENGTH / 2 + 8];
  for (uint k = 0; k < LENGTH / 2; k += 8) {
    const Row row = roots(k, 1, LENGTH);
    for (uint lane = 0; lane < 8; ++lane) {
      table[k + lane] = (float2)(((const float*)&row.re)[lane], ((const float*)&row.im)[lane]);
    }
  }
  const uint end = min((uint)(get_group_id(0) + 1) * COLUMNS, column_count);
  for (uint column = get_group_id(0) * COLUMNS; column < end; column += 8) {
    const uint last = end - 1 - column;
    global const float2* from = in + (size_t)(column / STRIDE) * N + column % STRIDE;
    for (size_t r = 0; r < LENGTH; ++r) rows[r] = load_row(from + r * STRIDE, last);
    if (SPAN > 1) twiddle(rows, column % SPAN);
    transform(rows, table);
    global float2* to = out + (size_t)(column - column % SPAN) * LENGTH + column % SPAN;
    for (uint r = 0, reversed = 0; r < LENGTH; ++r) {
      store_row(rows[reversed], to + (size_t)r * SPAN, last);
      reversed ^= LENGTH - (LENGTH >> (32 - clz(r ^ (r + 1))));
    }
  }
}
