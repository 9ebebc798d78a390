// Checks inside a kernel of one work-item. Each writes its line, what it got and what it should
// have got, for the host to compare; a line of 0 ends the list.
#pragma once

#ifdef FOLDED
// With `one` a constant the compiler works each check out, and keeps the marks of those that fail.
#define CHECKS(name)       \
  kernel void name(void) { \
    const int one = 1;
#define RECORD(got, wanted) \
  if ((got) != (wanted)) __asm__ volatile("// wrong: %0" : : "n"(__LINE__))
#define END }
#else
#define CHECKS(name) kernel void name(global long* report, int one) {
#define RECORD(got, wanted) \
  (report[0] = __LINE__, report[1] = (got), report[2] = (wanted), report += 3)
#define END      \
  report[0] = 0; \
  }
#endif

#define EQUAL(got, wanted) RECORD((long)(got), (long)(wanted))
#define REAL(got, wanted) EQUAL(as_int((float)(got)), as_int((float)(wanted)))
#define LANES(got, type, ...) EQUAL(all((got) == (type)(__VA_ARGS__)), 1)
