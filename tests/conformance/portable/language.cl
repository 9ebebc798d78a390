// The portable subset's syntax, vectors, conversions and exact functions, against known answers.
#include "check.h"

#define PASTE(a, b) a##b
#define VECTOR(type, n) PASTE(type, n)
#define LANE(v, n) v.s##n
#define SET(place, value) (place) = (value)

typedef float2 point;
typedef struct { int x, lo; float4 v; } Mixed;
typedef struct __attribute__((packed)) { char c; int i; } Packed;
typedef struct { char c; } __attribute__((aligned(16))) Aligned;
enum { shifted = 1 << 3 };

constant int primes[] = {2, 3, 5, 7};
__constant const float2 corners[2] = {(float2)(1, 2), (float2)(3, 4)};
constant int two = 2;

static inline int add_to(__private int* restrict this, int new) { return *this += new; }
__attribute__((overloadable)) int kind(int x) { return 1; }
__attribute__((overloadable)) int kind(float x) { return 2; }

CHECKS(syntax)
  int class = one;
  EQUAL(add_to(&class, 2), 3);
  EQUAL(primes[one + two], 7);
  REAL(corners[one].y, 4);
  EQUAL(kind(one) * 10 + kind(1.0f), 12);
  Mixed mixed = {one, 5, (float4)(1, 2, 3, 4)};
  REAL(mixed.v.w + mixed.v.s1, 6);
  EQUAL(mixed.x + mixed.lo, 6);
  const Mixed named = {.x = 3, .lo = one};
  EQUAL(named.x + named.lo + as_int(named.v.x), 4);
  EQUAL(((Packed){1, 7 * one}).i, 7);
  const float narrowed[2] = {one, 2.5f};
  REAL(narrowed[0] + narrowed[1], 3.5f);
  EQUAL(sizeof(Mixed), 32);
  EQUAL(sizeof(Packed), 5);
  EQUAL(sizeof(Aligned), 16);
  EQUAL(sizeof(char3) + sizeof(float3) + sizeof(long16) + sizeof('a'), 4 + 16 + 128 + 4);
  EQUAL((char)(200 * one), -56);
  int sum = 0;
#pragma unroll 2
  for (int i = 0; i < 4; ++i) sum += i * one;
  EQUAL(sum, 6);

  EQUAL(one << (33 * one), 2);
  EQUAL(-8L >> (65 * one), -4);
  EQUAL((uchar)one << 9, 512);
  EQUAL(one + one << 2 >> one | shifted, 12);
  uint bits = one;
  bits <<= 34 * one;
  EQUAL(bits, 4);

  EQUAL((long)INT_MIN + UINT_MAX + SHRT_MIN + CHAR_MAX + UCHAR_MAX, 2147451261);
  EQUAL(ULONG_MAX == 2 * (ulong)LONG_MAX + 1, 1);
  EQUAL(as_int(FLT_MAX), 0x7f7fffff);
  EQUAL(as_int(FLT_MIN) + as_int(FLT_EPSILON), 0x34800000);
  EQUAL(as_int(M_PI_F), 0x40490fdb);
  EQUAL(as_int(INFINITY), 0x7f800000);
END

CHECKS(vectors)
  const int4 v = (int4)(one, 2, 3, 4);
  EQUAL(v.x * 1000 + v.y * 100 + v.z * 10 + v.w, 1234);
  EQUAL(any(v == 5) * 100 + any(v == 4) * 10 + all(v == 4), 10);
  LANES((int4)(one), int4, 1, 1, 1, 1);
  LANES((int4)(v.xy, 7, v.s3), int4, 1, 2, 7, 4);
  LANES((point)(one, 2) * 2, float2, 2, 4);
  LANES((VECTOR(float, 2))(3, one), float2, 3, 1);
  LANES((float2)(float)one, float2, 1, 1);
  EQUAL((int4)(5, 6, 7, one).z, 7);

  LANES(v.wzyx, int4, 4, 3, 2, 1);
  LANES(v.xxz, int3, 1, 1, 3);
  LANES(v.odd + v.even * v.hi, int2, 5, 16);
  int16 wide = (int16)(v, v + 4, (int8)(v + 8, v + 12));
  EQUAL(wide.sF + wide.sa + LANE(wide, 4), 32);
  EQUAL(wide.hi.odd.hi.x, 14);
  LANES(wide.s0f37, int4, 1, 16, 4, 8);
  wide.hi.even.yx = (int2)(-1, -2);
  wide.s0 = 9;
  wide.s23 *= 2;
  LANES(wide.s8a023456, int8, -2, -1, 9, 6, 8, 5, 6, 7);
  int4 w = v;
  w.xy = w.yx;
  SET(w.hi, 0);
  w.zw += one;
  w.xz <<= 2;
  LANES(w, int4, 8, 1, 4, 1);
  int taken = 0;
  if (any(-w.yw)) ++taken;
  *(&taken + v.s0 - v.s0) += 2;
  EQUAL(taken, 3);
  const int4* pointer = &w;
  LANES((*pointer).zx, int2, 4, 8);

  LANES(10 - v * v / 2 % 3, int4, 10, 8, 9, 8);
  LANES((~v & 6 | 8) ^ -v, int4, -15, -14, -15, -10);
  LANES(v > 2, int4, 0, 0, -1, -1);
  LANES(!(v - 2) || (v == 4 && v), int4, 0, -1, 0, -1);
  LANES((float2)(one, 2) <= 1.0f, int2, -1, 0);
  LANES((uchar2)(200, one) + (uchar)100, uchar2, 44, 101);
  LANES((uchar2)(one, 3) << (uchar2)(9, 7), uchar2, 2, 128);
  LANES(v << 33 >> one, int4, 1, 2, 3, 4);
  EQUAL(sizeof((short4)(0) == (short4)(0)), 8);
  LANES(w++, int4, 8, 1, 4, 1);
  LANES(--w, int4, 8, 1, 4, 1);
  LANES(one ? v : w, int4, 1, 2, 3, 4);

  int row[8] = {0, one, 2, 3, 4, 5, 6, 7};
  LANES(vload3(1, row), int3, 3, 4, 5);
  vstore2(v.wz, 1, row + 1);
  LANES(vload8(0, row), int8, 0, 1, 2, 4, 3, 5, 6, 7);
END

CHECKS(conversions)
  LANES(convert_char4_sat((int4)(-200, -one, 0, 200)), char4, -128, -1, 0, 127);
  LANES(convert_char2((int2)(200, one)), char2, -56, 1);
  EQUAL(convert_uint_sat(-one), 0);
  EQUAL(convert_long_sat(ULONG_MAX * one), LONG_MAX);
  LANES(convert_float2((uint2)(one, 7)), float2, 1, 7);
  LANES(as_uchar4(0x04030200 + one), uchar4, 1, 2, 3, 4);
  EQUAL(as_long((int2)(one, 2)), 0x200000001);
  REAL(as_float(0x3f800000 * one), 1);
END

CHECKS(integers)
  const uint u = one;
  LANES(abs((int2)(-INT_MAX, one)), uint2, INT_MAX, 1);
  EQUAL(abs(-one) > -1, 0);
  LANES(abs_diff((int2)(-5, 7), (int2)(one)), uint2, 6, 6);
  LANES(add_sat((int2)(INT_MAX, INT_MIN), (int2)(one, -one)), int2, INT_MAX, INT_MIN);
  LANES(add_sat((uchar2)(250, one), (uchar2)(10)), uchar2, 255, 11);
  LANES(sub_sat((uint2)(u, 5), (uint2)(2, 0)), uint2, 0, 5);
  EQUAL(sub_sat(LONG_MAX, -1L * one), LONG_MAX);
  EQUAL(hadd(UINT_MAX, u), 0x80000000);
  EQUAL(rhadd(2, one), 2);
  EQUAL(mul_hi((short)(-0x4000 * one), (short)8), -2);
  EQUAL(mul24(-3, 5 * one) + mad24(2, 3, one), -8);
  LANES(rotate((uchar2)(0x81, one), (uchar2)(1, 8)), uchar2, 3, 1);
  EQUAL(rotate(INT_MIN, 2 * one), 2);
  EQUAL(upsample((char)-one, (uchar)2), -254);
  LANES(min((int2)(one, 5), 3) + max((int2)(one, 5), (int2)(2, 0)), int2, 3, 8);
  LANES(clamp((int4)(-4, one, 3, 9), 0, 2), int4, 0, 1, 2, 2);
  EQUAL(select(3, 4, one), 4);
  LANES(select((int2)(3), (int2)(4), (int2)(one, -one)), int2, 3, 4);
  LANES(select((float2)(3), (float2)(4), (uint2)(0x80000000, u)), float2, 4, 3);
  EQUAL(bitselect(0xf0, 0x0f, 0x3c * one), 0xcc);
  REAL(bitselect(2.0f, -1.0f * one, -0.0f), -2);
  EQUAL(isless(1.0f * one, 2.0f), 1);
  LANES(isgreaterequal((float2)(one, 2), (float2)(2)), int2, 0, -1);
END

#ifndef FOLDED  // the compiler does not work these out

CHECKS(instructions)
  const float unit = one;
  LANES(clz((uchar2)(one, 0)), uchar2, 7, 8);
  EQUAL(clz((long)one) * 100 + clz(-one), 6300);
  EQUAL(popcount((char)-one) * 100 + popcount(-1L * one), 864);
  EQUAL(mul_hi(0x80000000u, 6u * one), 3);
  EQUAL(mad_hi(LONG_MIN, 4L * one, 1L), -1);

  const float4 x = (float4)(-1.5f, -0.5f, 2.5f, 2.75f) * unit;
  LANES(convert_int4(x), int4, -1, 0, 2, 2);
  LANES(convert_int4_rte(x), int4, -2, 0, 2, 3);
  LANES(convert_int4_rtp(x), int4, -1, 0, 3, 3);
  LANES(convert_long4_rtn(x), long4, -2, -1, 2, 2);
  LANES(convert_uchar4_sat_rte(x * 100), uchar4, 0, 0, 250, 255);
  LANES(convert_int2_sat((float2)(3e9f, -3e9f) * unit), int2, INT_MAX, INT_MIN);
  REAL(convert_float_rtz(0x1000002 + one), 0x1000002);
  REAL(convert_float_rtp(0x1000000 + one), 0x1000002);
  REAL(convert_float_rtn(-0x1000000L - one), -0x1000002);

  const float4 odd = (float4)(NAN, -INFINITY, 0, 1) * unit;
  LANES(isnan(odd), int4, -1, 0, 0, 0);
  LANES(isinf(odd) + 2 * isfinite(odd) + 4 * isnormal(odd), int4, 0, -1, -2, -6);
  LANES(isordered(odd, odd) + 2 * isunordered(odd, odd), int4, -2, -1, -1, -1);
  LANES(isequal(odd, odd) + 2 * isnotequal(odd, odd), int4, -2, -1, -1, -1);
  LANES(isgreater(odd, -odd) + 2 * islessequal(odd, -odd) + 4 * islessgreater(odd, -odd), int4,
        0, -6, -2, -5);
  EQUAL(signbit(-unit) + isnan(odd.x) + isnan(powr(-unit, 2.0f)), 3);
  REAL(fmax(odd.x, 2.0f), 2);
  float2 whole;
  int2 exponent;
  LANES(fract((float2)(-1.25f, unit), &whole) + 10 * whole, float2, -19.25f, 10);
  LANES(modf((float2)(-1.25f, unit), &whole) + 10 * whole, float2, -10.25f, 10);
  LANES(frexp((float2)(12, unit), &exponent), float2, 0.75f, 0.5f);
  LANES(exponent + ilogb((float2)(12, unit)), int2, 7, 1);
  EQUAL(as_int(nextafter(unit, 2.0f)), 0x3f800001);
  REAL(dot((float4)(1, 2, 3, 4), (float4)(unit)), 10);
  LANES(cross((float3)(unit, 2, 3), (float3)(4, 5, 6)), float3, -3, 6, -3);
  LANES(normalize((float2)(0) * unit), float2, 0, 0);

  ushort codes[8] __attribute__((aligned(16))) = {0x3c00, 0xc000, 0x3800, 0, 0x4200, 0x4400, 0x4500};
  half* halves = (half*)codes;
  REAL(vload_half(one, halves), -2);
  LANES(vload_half3(one, halves), float3, 0, 3, 4);
  LANES(vloada_half3(one, halves), float3, 3, 4, 5);
  vstore_half(unit + 0x3p-11f, 0, halves);
  vstore_half_rtz(unit + 0x3p-11f, 1, halves);
  vstore_half2_rtp((float2)(unit + 0x1p-20f, 2), 1, halves);
  LANES(vload_half4(0, halves), float4, 1 + 0x1p-9f, 1 + 0x1p-10f, 1 + 0x1p-10f, 2);
#ifdef cl_khr_fp16
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
  half h = 2048 * one;
  REAL(h + one, 2048);
  REAL(h + unit, 2049);
  h /= 1024.0h;
  LANES(convert_float2(fma((half2)(h, 3), (half2)(h), (half2)(one)) - h * h), float2, 1, 3);
  EQUAL(as_ushort(sqrt((half)(h * 2))), 0x4000);
  LANES((half2)(h, -h) < (half)0, short2, 0, -1);
#endif
  prefetch((global const long*)report, 1);
  if (one == 0) printf("%d %f\n", one, unit);
END

CHECKS(saturated_nan)
  EQUAL(convert_int_sat(NAN * one), 0);
END

#endif
