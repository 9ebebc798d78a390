// Patterns mean what std::regex takes them for, and none hangs.
#include <gmock/gmock.h>

#include <optional>
#include <random>
#include <regex>

#include "base/error.hpp"
#include "base/selection.hpp"

namespace kerf::test {
namespace {

std::optional<std::regex> as_std_regex(const std::string& pattern) {
  try {
    return std::regex(pattern);
  } catch (const std::regex_error&) {
    return std::nullopt;
  }
}

TEST(Patterns, EachThatStdRegexAcceptsMatchesTheSameNames) {
  const std::vector<std::string> pieces{
      "a",       "c",   "/",   ":",    "1",     ".",     "^",      "$",     "|",     "*",
      "+",       "?",   "{2}", "{1,}", "{0,2}", "(",     ")",      "(?:",   "(?=a)", "(?!a)",
      "(a|c)",   "[",   "]",   "[^",   "}",     "-",     "=",      "[a-c]", "[:=:]", "[[:alpha:]]",
      "[[:w:]]", "\\d", "\\w", "\\W",  "\\s",   "\\b",   "\\.",    "\\(",   "\\/",   "\\v",
      "\\h",     "\\e", "\\Q", "\\z",  "\\i",   "\\x61", "\\u0063"};
  const std::vector<std::string> names{"a",   "c",   "aa",  "cc",  "aac", "a/c:1", "c++", "A.h",
                                       "e z", "i=Q", "(a]", "a\n", "\r",  "\v",    "é",   "1-}"};
  std::mt19937 random(1);
  std::size_t accepted = 0;
  for (int trial = 0; trial < 5000; ++trial) {
    std::string pattern;
    for (auto count = 1 + random() % 5; count > 0; --count)
      pattern += pieces[random() % pieces.size()];
    const auto earlier = as_std_regex(pattern);
    if (!earlier) continue;
    ++accepted;
    NameFilter filter;
    ASSERT_NO_THROW(filter = compile_filter(pattern)) << pattern;
    for (const std::string& name : names)
      ASSERT_EQ(filter(name), std::regex_search(name, *earlier)) << pattern << " on " << name;
  }
  EXPECT_GT(accepted, 2000);
}

TEST(Patterns, ARepeatOfARepeatStillBacktracks) {
  EXPECT_TRUE(compile_filter("^c++c$")("cc"));
  EXPECT_TRUE(compile_filter("^(ab){2}+$")("abababab"));
  EXPECT_TRUE(compile_filter(R"(^(\d+)x\1$)")("64x64"));
}

TEST(Patterns, OneThatWouldTakeForEverIsRefusedWithTheRemedy) {
  EXPECT_THAT([] { compile_filter(R"(^(\w+/?)*$)")(std::string(60, 'a') + ":1"); },
              testing::ThrowsMessage<Error>(testing::HasSubstr("avoid a repeat inside a repeat")));
}

}  // namespace
}  // namespace kerf::test
