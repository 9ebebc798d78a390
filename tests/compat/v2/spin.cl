// Its time grows with WORK, which the nights, the search and the bisection change.
#include "work.h"

kernel void spin(global float* out) {
  float x = out[0];
  for (int i = 0; i < WORK * MORE; ++i) x = x * 0.5f + 1;
  out[0] = x > 1;
}
