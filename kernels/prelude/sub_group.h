// <kerf/sub_group.h>: one spelling of sub-group operations, for OpenCL C and CUDA C++. Every
// work-item of a sub-group must reach each call. A device without sub-groups gets ones of a single
// work-item, so a kernel that assumes no size is right everywhere.
#ifndef KERF_SUB_GROUP_H
#define KERF_SUB_GROUP_H

// clang-format off
#define KERF_SG static inline __attribute__((always_inline))
#ifdef __cplusplus
#define KERF_SG_OVERLOAD KERF_SG
#else
#define KERF_SG_OVERLOAD KERF_SG __attribute__((overloadable))
#endif

#ifdef KERF_CUDA
#define KERF_SG_PLACE ((threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x)
#define KERF_SG_ITEMS (blockDim.x * blockDim.y * blockDim.z)
#else
#define KERF_SG_PLACE \
  (uint)((get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0))
#define KERF_SG_ITEMS (uint)(get_local_size(0) * get_local_size(1) * get_local_size(2))
#endif

#if defined(KERF_CUDA) || defined(KERF_NVIDIA_OPENCL)

KERF_SG unsigned kerf_sub_group_id(void) { return KERF_SG_PLACE / 32; }
KERF_SG unsigned kerf_sub_group_local_id(void) { return KERF_SG_PLACE % 32; }
KERF_SG unsigned kerf_num_sub_groups(void) { return (KERF_SG_ITEMS + 31) / 32; }
KERF_SG unsigned kerf_sub_group_size(void) {
  const unsigned left = KERF_SG_ITEMS - 32 * kerf_sub_group_id();
  return left < 32 ? left : 32;
}
KERF_SG unsigned kerf_sg_members(void) { return 0xffffffffU >> (32 - kerf_sub_group_size()); }

#ifdef KERF_CUDA
#define KERF_SG_MOVE(T)                                           \
  KERF_SG_OVERLOAD T kerf_sub_group_shuffle(T x, unsigned lane) { \
    return __shfl_sync(kerf_sg_members(), x, lane);               \
  }
KERF_SG unsigned kerf_sg_ballot(int x) { return __ballot_sync(kerf_sg_members(), x); }
KERF_SG void kerf_sub_group_barrier(void) { __syncwarp(kerf_sg_members()); }
#else
KERF_SG uint kerf_sg_move(uint x, uint lane) {
  uint moved;
  __asm__ volatile("shfl.sync.idx.b32 %0, %1, %2, 31, %3;"
                   : "=r"(moved) : "r"(x), "r"(lane), "r"(kerf_sg_members()));
  return moved;
}
#define KERF_SG_MOVE(T)                                                     \
  KERF_SG_OVERLOAD T kerf_sub_group_shuffle(T x, unsigned lane) {           \
    union { T value; uint words[2]; } both;                                 \
    both.value = x;                                                         \
    both.words[0] = kerf_sg_move(both.words[0], lane);                      \
    if (sizeof(T) == 8) both.words[1] = kerf_sg_move(both.words[1], lane);  \
    return both.value;                                                      \
  }
KERF_SG uint kerf_sg_ballot(int x) {
  uint votes;
  __asm__ volatile("{ .reg .pred p; setp.ne.s32 p, %1, 0; vote.sync.ballot.b32 %0, p, %2; }"
                   : "=r"(votes) : "r"(x), "r"(kerf_sg_members()));
  return votes;
}
KERF_SG void kerf_sub_group_barrier(void) {
  __asm__ volatile("bar.warp.sync %0;" : : "r"(kerf_sg_members()) : "memory");
}
#endif

KERF_SG int kerf_sub_group_any(int x) { return kerf_sg_ballot(x) != 0; }
KERF_SG int kerf_sub_group_all(int x) { return kerf_sg_ballot(!x) == 0; }

// In a partial warp some partners are missing, and only lane 0 is sure to gather every value.
#define KERF_SG_REDUCE(T, name, combined)                          \
  KERF_SG_OVERLOAD T kerf_sub_group_reduce_##name(T x) {           \
    const unsigned lane = kerf_sub_group_local_id();               \
    const unsigned size = kerf_sub_group_size();                   \
    _Pragma("unroll")                                              \
    for (unsigned reach = 16; reach > 0; reach /= 2) {             \
      const T y = kerf_sub_group_shuffle(x, lane ^ reach);         \
      if ((lane ^ reach) < size) x = combined;                     \
    }                                                              \
    return kerf_sub_group_shuffle(x, 0);                           \
  }

#elif (defined(cl_khr_subgroups) && defined(cl_khr_subgroup_shuffle) && \
       __OPENCL_C_VERSION__ >= 200) || defined(cl_intel_subgroups)

#ifdef cl_intel_subgroups
#define KERF_SG_SHUFFLE intel_sub_group_shuffle
#else
#pragma OPENCL EXTENSION cl_khr_subgroups : enable
#define KERF_SG_SHUFFLE sub_group_shuffle
#endif

KERF_SG uint kerf_sub_group_id(void) { return get_sub_group_id(); }
KERF_SG uint kerf_sub_group_local_id(void) { return get_sub_group_local_id(); }
KERF_SG uint kerf_num_sub_groups(void) { return get_num_sub_groups(); }
KERF_SG uint kerf_sub_group_size(void) { return get_sub_group_size(); }
KERF_SG int kerf_sub_group_any(int x) { return sub_group_any(x) != 0; }
KERF_SG int kerf_sub_group_all(int x) { return sub_group_all(x) != 0; }
KERF_SG void kerf_sub_group_barrier(void) {
  sub_group_barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
}
#define KERF_SG_MOVE(T) \
  KERF_SG_OVERLOAD T kerf_sub_group_shuffle(T x, uint lane) { return KERF_SG_SHUFFLE(x, lane); }
#define KERF_SG_REDUCE(T, name, combined) \
  KERF_SG_OVERLOAD T kerf_sub_group_reduce_##name(T x) { return sub_group_reduce_##name(x); }

#else

KERF_SG uint kerf_sub_group_id(void) { return KERF_SG_PLACE; }
KERF_SG uint kerf_sub_group_local_id(void) { return 0; }
KERF_SG uint kerf_num_sub_groups(void) { return KERF_SG_ITEMS; }
KERF_SG uint kerf_sub_group_size(void) { return 1; }
KERF_SG int kerf_sub_group_any(int x) { return x != 0; }
KERF_SG int kerf_sub_group_all(int x) { return x != 0; }
KERF_SG void kerf_sub_group_barrier(void) {}
#define KERF_SG_MOVE(T) KERF_SG_OVERLOAD T kerf_sub_group_shuffle(T x, uint lane) { return x; }
#define KERF_SG_REDUCE(T, name, combined) \
  KERF_SG_OVERLOAD T kerf_sub_group_reduce_##name(T x) { return x; }

#endif

#define KERF_SG_TYPE(T)                                                   \
  KERF_SG_MOVE(T)                                                         \
  KERF_SG_OVERLOAD T kerf_sub_group_broadcast(T x, unsigned lane) {       \
    return kerf_sub_group_shuffle(x, lane);                               \
  }                                                                       \
  KERF_SG_OVERLOAD T kerf_sub_group_shuffle_xor(T x, unsigned mask) {     \
    return kerf_sub_group_shuffle(x, kerf_sub_group_local_id() ^ mask);   \
  }                                                                       \
  KERF_SG_REDUCE(T, add, x + y)                                           \
  KERF_SG_REDUCE(T, min, y < x || x != x ? y : x)                         \
  KERF_SG_REDUCE(T, max, y > x || x != x ? y : x)

KERF_SG_TYPE(int)
KERF_SG_TYPE(unsigned)
KERF_SG_TYPE(long)
KERF_SG_TYPE(unsigned long)
KERF_SG_TYPE(float)
#if defined(KERF_CUDA) || defined(cl_khr_fp64)
#ifndef KERF_CUDA
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif
KERF_SG_TYPE(double)
#endif

#endif
