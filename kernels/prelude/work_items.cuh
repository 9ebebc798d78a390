// OpenCL C's work-items, barriers, local arguments, atomics and printf.

template <class Triple> size_t kerf_axis(Triple values, uint axis, size_t beyond) {
  return axis == 0 ? values.x : axis == 1 ? values.y : axis == 2 ? values.z : beyond;
}
inline size_t get_local_id(uint axis) { return kerf_axis(threadIdx, axis, 0); }
inline size_t get_group_id(uint axis) { return kerf_axis(blockIdx, axis, 0); }
inline size_t get_local_size(uint axis) { return kerf_axis(blockDim, axis, 1); }
inline size_t get_num_groups(uint axis) { return kerf_axis(gridDim, axis, 1); }
inline size_t get_enqueued_local_size(uint axis) { return get_local_size(axis); }
inline size_t get_global_offset(uint) { return 0; }
inline size_t get_global_size(uint axis) { return get_num_groups(axis) * get_local_size(axis); }
inline size_t get_global_id(uint axis) {
  return get_group_id(axis) * get_local_size(axis) + get_local_id(axis);
}
inline size_t get_local_linear_id() {
  return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}
inline size_t get_global_linear_id() {
  return (get_global_id(2) * get_global_size(1) + get_global_id(1)) * get_global_size(0) +
         get_global_id(0);
}

constexpr int kerf_product(int x, int y, int z) { return x * y * z; }

typedef uint cl_mem_fence_flags;
inline void barrier(uint) { __syncthreads(); }
inline void mem_fence(uint flags) {
  constexpr uint global_memory = 2;
  if (flags & global_memory) __threadfence();
  else __threadfence_block();
}
inline void read_mem_fence(uint flags) { mem_fence(flags); }
inline void write_mem_fence(uint flags) { mem_fence(flags); }
inline void prefetch(const void*, size_t) {}

// The alignment is `local_alignment` in cuda_compiler.hpp.
extern __shared__ __align__(128) uchar kerf_local_memory[];

template <class Pointer> struct kerf_offset {
  uint bytes;
  Pointer pointer() const { return reinterpret_cast<Pointer>(kerf_local_memory + bytes); }
};
template <class Function> struct kerf_parameter;
template <class Pointer> struct kerf_parameter<void(Pointer)> { using type = Pointer; };
template <class Function> using kerf_local = kerf_offset<typename kerf_parameter<Function>::type>;

// CUDA has only the minimum and maximum for signed integers of 64 bits; the rest need no sign.
template <class T> using kerf_word = kerf_if<kerf_among<T, long, ulong>, unsigned long long, T>;
template <class T> using kerf_ordered = kerf_if<kerf_same<T, long>, long long, kerf_word<T>>;

#define KERF_ATOMICS(prefix)                                                                  \
  KERF_ATOMIC(prefix##add, kerf_word, atomicAdd) KERF_ATOMIC(prefix##xchg, kerf_word, atomicExch) \
  KERF_ATOMIC(prefix##and, kerf_word, atomicAnd) KERF_ATOMIC(prefix##or, kerf_word, atomicOr)  \
  KERF_ATOMIC(prefix##xor, kerf_word, atomicXor)                                              \
  KERF_ATOMIC(prefix##min, kerf_ordered, atomicMin) KERF_ATOMIC(prefix##max, kerf_ordered, atomicMax) \
  template <class T> T prefix##sub(volatile T* at, kerf_just<T> value) {                      \
    return prefix##add(at, T(0 - kerf_unsigned<sizeof(T)>(value)));                           \
  }                                                                                           \
  template <class T> T prefix##inc(volatile T* at) { return prefix##add(at, 1); }             \
  template <class T> T prefix##dec(volatile T* at) { return prefix##sub(at, 1); }             \
  template <class T> T prefix##cmpxchg(volatile T* at, kerf_just<T> expected, kerf_just<T> value) { \
    return atomicCAS((kerf_word<T>*)at, kerf_word<T>(expected), kerf_word<T>(value));         \
  }
#define KERF_ATOMIC(name, Word, intrinsic)                            \
  template <class T> T name(volatile T* at, kerf_just<T> value) {     \
    return intrinsic((Word<T>*)at, Word<T>(value));                   \
  }
KERF_ATOMICS(atomic_) KERF_ATOMICS(atom_)

template <class... A> int printf(const char* format, A... values) {
  static_assert(((kerf_width<A> == 1) && ...), "printf takes no vectors");
  return ::printf(format, kerf_if<kerf_same<A, half>, float, A>(values)...) < 0 ? -1 : 0;
}

