// What device code takes from the standard headers. NVRTC has the functions, but not these names.
#ifndef KERF_STANDARD_CUH
#define KERF_STANDARD_CUH

typedef signed char int8_t;
typedef short int16_t;
typedef int int32_t;
typedef long long int64_t;
typedef unsigned char uint8_t;
typedef unsigned short uint16_t;
typedef unsigned int uint32_t;
typedef unsigned long long uint64_t;
typedef unsigned long long uintptr_t;

namespace std {
using ::int16_t, ::int32_t, ::int64_t, ::int8_t, ::size_t;
using ::uint16_t, ::uint32_t, ::uint64_t, ::uint8_t, ::uintptr_t;
using ::abs, ::cos, ::exp, ::fabs, ::fma, ::log, ::max, ::min, ::pow, ::sin, ::sqrt, ::tanh;
}  // namespace std

#define INT_MAX 0x7fffffff
#define INT_MIN (-INT_MAX - 1)
#define UINT_MAX 0xffffffffU
#define INT32_MAX INT_MAX
#define UINT32_MAX UINT_MAX
#define FLT_MAX 0x1.fffffep127f
#define FLT_MIN 0x1p-126f
#define FLT_EPSILON 0x1p-23f
#define DBL_MAX 0x1.fffffffffffffp1023
#define DBL_MIN 0x1p-1022
#define DBL_EPSILON 0x1p-52
#define INFINITY __builtin_huge_valf()
#define NAN __builtin_nanf("")
#define M_PI 3.14159265358979323846

#endif
