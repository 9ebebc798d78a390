// What work-items do together: their places, local memory, atomics and sub-groups.
#include <kerf/sub_group.h>

// Seven values for each of three axes.
kernel void places(global ulong* out) {
  out += 21 * (get_global_id(0) +
               get_global_size(0) * (get_global_id(1) + get_global_size(1) * get_global_id(2)));
  for (uint axis = 0; axis < 3; ++axis) {
    *out++ = get_global_id(axis);
    *out++ = get_local_id(axis);
    *out++ = get_group_id(axis);
    *out++ = get_global_size(axis);
    *out++ = get_local_size(axis);
    *out++ = get_num_groups(axis);
    *out++ = get_global_offset(axis);
  }
}

#define SHARED __local
#define KERNEL(name, ...) __kernel __attribute__((reqd_work_group_size(8, 1, 1))) void name(__VA_ARGS__)
typedef local int* LocalInts;

local int* row_of(local int (*rows)[8], int row) { return rows[row]; }

// Each of six arrays passes on a digit from another work-item.
KERNEL(local_memory, global int* restrict out, SHARED uchar* bytes,
#if 1
       local int4 quads[],
#else
       local int* unused,
#endif
       LocalInts ints, constant int* digits) {
  SHARED int tile[2][8], single;
  int local trailing[8];
  const int lane = get_local_id(0);
  local int* const row = row_of(tile, 1);
  const int digit = digits[get_global_id(0)];
  bytes[lane] = digit;
  quads[lane].zw = (int2)(0, digit);
  ints[lane] = row[lane] = trailing[lane] = digit;
  if (lane == 7) single = digit;
  barrier(CLK_LOCAL_MEM_FENCE);
  out[get_global_id(0)] = bytes[lane ^ 1] + 10 * ((local int*)quads)[4 * (lane ^ 2) + 3] +
                          100 * ints[lane ^ 3] + 1000 * tile[1][lane ^ 4] +
                          10000 * trailing[lane ^ 5] + 100000 * single;
}

// Twelve counters take every operation between them.
#define UPDATE(atom, at, T, value)                                  \
  atom##add(at, value);                                             \
  atom##sub(at + 1, value);                                         \
  atom##inc(at + 2);                                                \
  atom##dec(at + 3);                                                \
  atom##min(at + 4, value);                                         \
  atom##max(at + 5, value);                                         \
  atom##and(at + 6, ~(T)(1 << get_global_id(0)));                   \
  atom##or(at + 7, (T)(2 << get_global_id(0)));                     \
  atom##xor(at + 8, value);                                         \
  atom##add(at + 9, atom##xchg(at + 10, (T)3));                     \
  for (T seen = 0, old; (old = atom##cmpxchg(at + 11, seen, seen + value)) != seen;) seen = old

kernel void atomics(volatile global int* out, global float* real) {
  local int counters[12];
  const int value = (int)get_global_id(0) - 5;
  if (get_local_id(0) < 12) counters[get_local_id(0)] = 7;
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  UPDATE(atomic_, out, int, value);
  write_mem_fence(CLK_GLOBAL_MEM_FENCE);
  UPDATE(atomic_, counters, int, value);
  mem_fence(CLK_LOCAL_MEM_FENCE);
  barrier(CLK_LOCAL_MEM_FENCE);
  read_mem_fence(CLK_LOCAL_MEM_FENCE);
  if (get_local_id(0) < 12) out[12 + get_local_id(0)] = counters[get_local_id(0)];
  if (value == 0) real[1] = atomic_xchg(real, 2.5f);
}

#if defined(cl_khr_int64_base_atomics) && defined(cl_khr_int64_extended_atomics)
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable
kernel void long_atomics(global long* out) {
  const long value = ((long)get_global_id(0) - 5) * 0x100000001;
  UPDATE(atom_, out, long, value);
}
#endif

// Sixteen values for each work-item of one group, whose last sub-group may be partial.
kernel void sub_groups(global long* out, global const int* in, local int* scratch) {
  const uint place = get_local_id(0) + get_local_size(0) * get_local_id(1);
  const uint size = kerf_sub_group_size();
  const uint lane = kerf_sub_group_local_id();
  const int x = in[place];
  out += 16 * place;
  out[0] = size;
  out[1] = kerf_sub_group_id();
  out[2] = lane;
  out[3] = kerf_num_sub_groups();
  out[4] = kerf_sub_group_broadcast(x, size - 1);
  out[5] = kerf_sub_group_shuffle(x * 0x100000001L, (lane + 1) % size);
  out[6] = kerf_sub_group_shuffle_xor((float)x, size % 2 == 0);
  out[7] = kerf_sub_group_reduce_add(x);
  out[8] = kerf_sub_group_reduce_add((float)x);
  out[9] = kerf_sub_group_reduce_add(x * 0x100000001L);
  out[10] = kerf_sub_group_reduce_min(x);
  out[11] = kerf_sub_group_reduce_min((uint)x);
  out[12] = kerf_sub_group_reduce_max((float)x);
  out[13] = kerf_sub_group_any(x == -20);
  out[14] = kerf_sub_group_all(x != -20);
  scratch[place] = x;
  kerf_sub_group_barrier();
  out[15] = scratch[place - lane];
}
