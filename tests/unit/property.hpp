// Runs a RapidCheck property from a fixed seed, as part of a GoogleTest test.
#pragma once

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <cstdlib>

namespace kerf::test {

// RC_PARAMS in the environment overrides the seed, to look further.
template <class Property>
void expect_always(const Property& property) {
  setenv("RC_PARAMS", "seed=1 max_success=300", 0);
  EXPECT_TRUE(rc::check(property));
}

}  // namespace kerf::test
