// C = transpose(A) * B for square matrices in row-major order, where n is a multiple of 128.
//
//   TM, TN   the tile of C that one work-group computes
//   TK       how many rows of A and B it holds in local memory at a time
//   WM, WN   the part of the tile that one work-item computes
//   VECTOR   floats in one load from global memory
//   UNROLL   rows in one step of the inner loop
//   SPREAD   1 if a work-item's elements lie apart, so that neighbours read neighbours

#define ITEMS_M (TM / WM)
#define ITEMS_N (TN / WN)
#define PLACE(item, at, work, items) (SPREAD ? (item) + (at) * (items) : (item) * (work) + (at))

#if VECTOR == 4
typedef float4 Vector;
#elif VECTOR == 2
typedef float2 Vector;
#else
typedef float Vector;
#endif

kernel void gemm(global const Vector* restrict a, global const Vector* restrict b,
                 global float* restrict c, int n) {
  local Vector a_rows[TK * TM / VECTOR];
  local Vector b_rows[TK * TN / VECTOR];
  const int x = get_local_id(0);
  const int y = get_local_id(1);
  const int first_m = get_group_id(1) * TM;
  const int first_n = get_group_id(0) * TN;
  float sums[WM][WN] = {{0}};

  for (int first_k = 0; first_k < n; first_k += TK) {
    for (int at = y * ITEMS_N + x; at < TK * TM / VECTOR; at += ITEMS_M * ITEMS_N)
      a_rows[at] = a[((first_k + at / (TM / VECTOR)) * n + first_m) / VECTOR + at % (TM / VECTOR)];
    for (int at = y * ITEMS_N + x; at < TK * TN / VECTOR; at += ITEMS_M * ITEMS_N)
      b_rows[at] = b[((first_k + at / (TN / VECTOR)) * n + first_n) / VECTOR + at % (TN / VECTOR)];
    barrier(CLK_LOCAL_MEM_FENCE);

#pragma unroll 1
    for (int step = 0; step < TK; step += UNROLL) {
#pragma unroll
      for (int row = 0; row < UNROLL; ++row) {
        local const float* a_row = (local const float*)a_rows + (step + row) * TM;
        local const float* b_row = (local const float*)b_rows + (step + row) * TN;
#pragma unroll
        for (int m = 0; m < WM; ++m) {
#pragma unroll
          for (int at = 0; at < WN; ++at)
            sums[m][at] += a_row[PLACE(y, m, WM, ITEMS_M)] * b_row[PLACE(x, at, WN, ITEMS_N)];
        }
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }

#pragma unroll
  for (int m = 0; m < WM; ++m) {
#pragma unroll
    for (int at = 0; at < WN; ++at)
      c[(first_m + PLACE(y, m, WM, ITEMS_M)) * n + first_n + PLACE(x, at, WN, ITEMS_N)] = sums[m][at];
  }
}
