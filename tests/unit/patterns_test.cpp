// Patterns are PCRE2's, and none hangs.
#include <gmock/gmock.h>

#include "base/error.hpp"
#include "base/selection.hpp"

namespace kerf::test {
namespace {

TEST(Patterns, HavePcre2sSyntaxAndMatchAnywhereInAName) {
  EXPECT_TRUE(compile_filter(R"(/(\d+)x\1$)")("copy/64x64"));
  EXPECT_TRUE(compile_filter(R"((?i)^\QSORT<c++>\E)")("sort<c++>/8"));
  EXPECT_FALSE(compile_filter("(?<!cold)/n:")("cold/n:8"));
  EXPECT_FALSE(compile_filter("^a$")("a\n"));
  EXPECT_THAT([] { compile_filter(R"(\i)"); },
              testing::ThrowsMessage<Error>(testing::HasSubstr("not a regular expression")));
}

TEST(Patterns, OneThatWouldTakeForEverIsRefusedWithTheRemedy) {
  for (const std::string start : {"", "(*LIMIT_MATCH=4000000000)"}) {
    EXPECT_THAT(
        [&] { compile_filter(start + R"(^(\w+/?)*$)")(std::string(60, 'a') + ":1"); },
        testing::ThrowsMessage<Error>(testing::HasSubstr("avoid a repeat inside a repeat")));
  }
}

}  // namespace
}  // namespace kerf::test
