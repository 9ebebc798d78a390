#include <gmock/gmock.h>
#include <kerf/plugin.hpp>

#include <algorithm>
#include <limits>

namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr float not_a_number = std::numeric_limits<float>::quiet_NaN();
constexpr float infinity = std::numeric_limits<float>::infinity();

std::string verdict_of(const std::function<void()>& check) {
  try {
    check();
    return "passes";
  } catch (const kerf::Stop& stop) {
    return (stop.status() == KERF_WRONG ? "wrong: " : "failed: ") + std::string(stop.what());
  }
}

std::vector<std::string> texts(const kerf::Values& values) {
  std::vector<std::string> all;
  for (const kerf::Value& value : values) all.push_back(value.text());
  return all;
}

TEST(Expect, NanFailsEveryCheck) {
  EXPECT_THAT(verdict_of([] { kerf::expect_eq(not_a_number, not_a_number); }), HasSubstr("wrong"));
  EXPECT_THAT(verdict_of([] { kerf::expect_near(not_a_number, 1, {.absolute = infinity}); }),
              HasSubstr("wrong"));
  EXPECT_THAT(verdict_of([] { kerf::expect_near(1, not_a_number, {.relative = 1}); }),
              HasSubstr("wrong"));
  EXPECT_THAT(verdict_of([] {
                kerf::expect_near(std::complex(not_a_number, infinity), std::complex(0.F),
                                  {.absolute = 1});
              }),
              HasSubstr("wrong"));
}

TEST(Expect, AnInfiniteExpectationAllowsOnlyItself) {
  EXPECT_EQ(verdict_of([] { kerf::expect_near(infinity, infinity, {.relative = 0.1}); }), "passes");
  EXPECT_THAT(verdict_of([] { kerf::expect_near(1.F, infinity, {.relative = 0.1}); }),
              HasSubstr("wrong"));
}

TEST(Expect, TheToleranceIsAbsolutePlusRelative) {
  EXPECT_EQ(verdict_of([] { kerf::expect_near(111, 100, {.relative = 0.1, .absolute = 1.5}); }),
            "passes");
  EXPECT_EQ(verdict_of([] { kerf::expect_near(112, 100, {.relative = 0.1, .absolute = 1.5}); }),
            "wrong: got 112, expected 100");
}

TEST(Expect, IntegersAreComparedByValueWhateverTheirTypes) {
  EXPECT_EQ(verdict_of([] { kerf::expect_eq(4096U, std::size_t{4096}); }), "passes");
  EXPECT_EQ(verdict_of([] { kerf::expect_eq(0xffffffffU, -1); }),
            "wrong: got 4294967295, expected -1");
}

TEST(Expect, ASequenceReportsItsFirstDifferenceAndTheirNumber) {
  const std::vector got{1, 9, 3, 9};
  EXPECT_EQ(verdict_of([&] {
              kerf::expect_eq(got, std::vector{1, 2, 3, 4});
            }),
            "wrong: 2 of 4 values differ; at index 1 got 9, expected 2");
  EXPECT_EQ(verdict_of([&] {
              kerf::expect_eq(got, std::vector{1, 9});
            }),
            "wrong: got 4 values, expected 2");
  EXPECT_THAT(verdict_of([&] { kerf::expect_eq(got, 9); }), HasSubstr("at index 0"));
  EXPECT_THAT(verdict_of([] { kerf::expect_eq(std::vector<int>(), 9); }),
              HasSubstr("could never fail"));
}

TEST(Axes, RangesIncludeTheirLastValueAndNeverOverflow) {
  constexpr auto most = std::numeric_limits<std::int64_t>::max();
  EXPECT_THAT(texts(kerf::range(-2, 4, 3)), ElementsAre("-2", "1", "4"));
  EXPECT_THAT(texts(kerf::geometric_range(4, 64, 4)), ElementsAre("4", "16", "64"));
  EXPECT_EQ(kerf::geometric_range(1, most).size(), 63);
  EXPECT_EQ(kerf::range(most - 1, most).size(), 2);
  EXPECT_THAT(verdict_of([] { kerf::range(-most, most); }), HasSubstr("limit"));
  EXPECT_THAT(texts({0.1, 1e6, true, "text"}), ElementsAre("0.1", "1000000", "1", "text"));
}

TEST(Random, IsSplitMix64AndStaysWithinItsBounds) {
  constexpr auto most = std::numeric_limits<std::uint64_t>::max();
  EXPECT_EQ(kerf::random<std::uint64_t>(1, 0, most, 0)[0],
            0xe220a8397b1dcdaf);  // the published first value
  const auto whole = kerf::random<std::int8_t>(1000, -3, 3);
  EXPECT_EQ(*std::min_element(whole.begin(), whole.end()), -3);
  EXPECT_EQ(*std::max_element(whole.begin(), whole.end()), 3);
  EXPECT_THAT(kerf::random<float>(1000, -1, 2),
              testing::Each(testing::AllOf(testing::Ge(-1), testing::Le(2))));
  EXPECT_NE(kerf::random<float>(4, 0, 1, 1), kerf::random<float>(4, 0, 1, 2));
}

TEST(Half, EveryValueSurvivesAFloatAndTiesRoundToEven) {
  for (unsigned bits = 0; bits < 0x10000; ++bits) {
    const float value = std::bit_cast<kerf::Half>(static_cast<std::uint16_t>(bits));
    ASSERT_EQ(std::isnan(value), (bits & 0x7fff) > 0x7c00) << bits;
    if (!std::isnan(value)) {
      ASSERT_EQ(std::bit_cast<std::uint16_t>(kerf::Half(value)), bits);
    }
  }
  EXPECT_EQ(std::bit_cast<std::uint16_t>(kerf::Half(1)), 0x3c00);
  EXPECT_EQ(kerf::Half(2049), 2048.0F);
  EXPECT_EQ(kerf::Half(2051), 2052.0F);
  EXPECT_EQ(kerf::Half(65519), 65504.0F);
  EXPECT_TRUE(std::isinf(static_cast<float>(kerf::Half(65520))));
  EXPECT_EQ(kerf::Half(0x1p-25), 0.0F);
}

TEST(Fp8, BothFormatsHaveTheirOwnEnds) {
  EXPECT_EQ(std::bit_cast<std::uint8_t>(kerf::Fp8E4M3(-1)), 0xb8);
  EXPECT_EQ(kerf::Fp8E4M3(464), 448.0F);
  EXPECT_EQ(kerf::Fp8E4M3(0.002), 0x1p-9F);
  EXPECT_TRUE(std::isnan(static_cast<float>(kerf::Fp8E4M3(465))));
  EXPECT_EQ(std::bit_cast<std::uint8_t>(kerf::Fp8E5M2(1)), 0x3c);
  EXPECT_EQ(kerf::Fp8E5M2(61439), 57344.0F);
  EXPECT_TRUE(std::isinf(static_cast<float>(kerf::Fp8E5M2(61440))));
}

TEST(BFloat16, EveryValueSurvivesAFloatAndTiesRoundToEven) {
  for (unsigned bits = 0; bits < 0x10000; ++bits) {
    const float value = std::bit_cast<kerf::BFloat16>(static_cast<std::uint16_t>(bits));
    if (!std::isnan(value)) {
      ASSERT_EQ(std::bit_cast<std::uint16_t>(kerf::BFloat16(value)), bits);
    }
  }
  EXPECT_EQ(kerf::BFloat16(257), 256.0F);
  EXPECT_EQ(kerf::BFloat16(259), 260.0F);
  EXPECT_TRUE(std::isinf(static_cast<float>(kerf::BFloat16(3.4e38))));
  EXPECT_TRUE(std::isnan(static_cast<float>(kerf::BFloat16(std::nan("")))));
}

TEST(Random, MakesNarrowRealsByRoundingItsDoubles) {
  const auto exact = kerf::random<double>(100, 1, 2, 7);
  kerf::expect_near(kerf::random<kerf::Half>(100, 1, 2, 7), exact, {.absolute = 0x1p-11});
  const auto coarse = kerf::random<kerf::BFloat16>(100, 1, 2, 7);
  kerf::expect_near(coarse, exact, {.absolute = 0x1p-8});
  EXPECT_ANY_THROW(kerf::expect_near(coarse, exact, {.absolute = 0x1p-11}));
}

TEST(Vector, HasTheKernelsLayoutAndIsCheckedLaneByLane) {
  using Triple = kerf::Vector<float, 3>;
  static_assert(sizeof(Triple) == 16 && alignof(kerf::Vector<double, 16>) == 128);
  const std::vector got{Triple{{1, 2, 3}}};
  kerf::expect_near(got, std::vector{Triple{{1, 2, 3.05F}}}, {.absolute = 0.1});
  EXPECT_THROW(kerf::expect_near(got, std::vector{Triple{{1, 2, 4}}}, {.absolute = 0.1}),
               kerf::Stop);
}

}  // namespace
