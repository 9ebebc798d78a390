// The product of two square matrices, in tiles. It is bound by local memory, and it loads every
// element n / TILE times, so a fused transformation of an input runs that often too.
//
// Parameters: `a`, `b` and `c`, row after row, of any types. The grid is n by n, in groups of TILE
// by TILE.

kernel void matmul(KERF_SIGNATURE, uint n) {
  local KERF_TYPE(a) a_tile[TILE][TILE];
  local KERF_TYPE(b) b_tile[TILE][TILE];
  const uint x = get_local_id(0);
  const uint y = get_local_id(1);
  const size_t column = get_global_id(0);
  const size_t row = get_global_id(1);
  KERF_TYPE(c) sum = KERF_ZERO(c);
  for (size_t first = 0; first < n; first += TILE) {
    a_tile[y][x] = KERF_LOAD(a, row * n + first + x);
    b_tile[y][x] = KERF_LOAD(b, (first + y) * n + column);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint k = 0; k < TILE; ++k) sum += KERF_MUL(a, b)(a_tile[y][k], b_tile[k][x]);
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  KERF_STORE(c, row * n + column, sum);
}
