#include "verdict/statistics/paired.hpp"

#include <gtest/gtest.h>

#include <limits>
#include <numbers>

#include "noise.hpp"

namespace kerf::test {
namespace {

Finding judge(const std::vector<double>& log_ratios, double threshold = 0.05) {
  const std::vector<PairedRatios> cases{{log_ratios, 100, threshold}};
  const Finding finding = judge_pairs(cases).at(0);
  EXPECT_TRUE(is_sound(finding, threshold));
  return finding;
}

// How many of 200 comparisons end red, when each stops at its first clear verdict.
template <typename Draw>
int red_of_200(double threshold, std::size_t budget, Draw draw) {
  int red = 0;
  for (int trial = 0; trial < 200; ++trial) {
    std::vector<double> log_ratios;
    Finding finding;
    while (finding.verdict == Verdict::inconclusive && log_ratios.size() < budget) {
      log_ratios.push_back(draw());
      finding = judge(log_ratios, threshold);
    }
    red += is_red(finding);
  }
  return red;
}

TEST(Paired, OnePairGivesARatioAndNoInterval) {
  const Finding finding = judge({std::numbers::ln2});
  EXPECT_NEAR(*finding.ratio, 2, 1e-9);
  EXPECT_FALSE(finding.ratio_low);
  EXPECT_EQ(finding.basis, Basis::pairs);
  EXPECT_EQ(judge({}).ratio, 1);
}

TEST(Paired, FewPairsCanShowOnlyMoreThanADoubling) {
  EXPECT_EQ(judge(std::vector<double>(fewest_pairs - 1, std::log(1.9))).verdict,
            Verdict::inconclusive);
  EXPECT_EQ(judge(std::vector<double>(fewest_pairs - 1, std::log(2.1))).verdict,
            Verdict::regression);
}

TEST(Paired, PairsThatAgreeAreJudgedAtOnce) {
  EXPECT_EQ(judge(std::vector<double>(fewest_pairs, 0.1)).verdict, Verdict::regression);
  EXPECT_EQ(judge(std::vector<double>(fewest_pairs, 0.0)).verdict, Verdict::unchanged);
  EXPECT_EQ(judge(std::vector<double>(fewest_pairs, -0.1)).verdict, Verdict::improvement);
}

TEST(Paired, AnOddPairDoesNotHideAChange) {
  const Finding finding = judge({0.1, 0.11, -0.8, 0.09, 0.1, 0.105, 0.095, 0.1});
  EXPECT_TRUE(is_red(finding));
  EXPECT_NEAR(*finding.ratio, 1.1, 0.01);
}

TEST(Paired, APairWithoutARatioIsLeftOut) {
  std::vector<double> log_ratios(fewest_pairs, 0.0);
  log_ratios.push_back(std::numeric_limits<double>::infinity());
  log_ratios.push_back(std::numeric_limits<double>::quiet_NaN());
  EXPECT_EQ(judge(log_ratios).verdict, Verdict::unchanged);
}

TEST(Paired, MoreCasesWidenTheIntervalOfAChangeAndHideNoUnchangedCase) {
  const PairedRatios pairs{{0.21, 0.18, 0.23, 0.2, 0.22, 0.19}, 100, 0.05};
  const auto among_many = judge_pairs(std::vector<PairedRatios>(20, pairs));
  EXPECT_GT(among_many[0].ratio_high.value(), judge(pairs.log_ratios).ratio_high.value());
  const PairedRatios level{{0.01, -0.02, 0.03, 0, 0.02, -0.01}, 100, 0.05};
  EXPECT_EQ(judge_pairs(std::vector<PairedRatios>(20, level))[0].verdict, Verdict::unchanged);
}

TEST(Paired, ThreeThatAgreeShowACaseUnchangedButNotSlower) {
  EXPECT_EQ(judge({0.001, 0, -0.001}).verdict, Verdict::unchanged);
  EXPECT_EQ(judge({0.03, 0, -0.03}).verdict, Verdict::inconclusive);
  EXPECT_EQ(judge({0.101, 0.1, 0.099}).verdict, Verdict::inconclusive);
}

TEST(Paired, LookingAfterEveryPairKeepsFalseAlarmsRare) {
  Noise noise(1);
  EXPECT_LE(red_of_200(0, most_pairs, [&] { return noise.normal(0.1); }), 6);
}

TEST(Paired, WorkersOfTwoSpeedsKeepFalseAlarmsRare) {
  Noise noise(2);
  const auto worker = [&] { return noise.chance(0.5) ? 0.4 : 0.0; };
  const auto pair = [&] {
    const double base = worker();
    const double fresh = worker();
    return fresh - base + noise.normal(0.01);
  };
  EXPECT_LE(red_of_200(0.05, 14, pair), 6);
}

TEST(Paired, SmallChangesAreFoundWithinAFewPairs) {
  Noise noise(3);
  EXPECT_GE(red_of_200(0.05, 14, [&] { return std::log(1.1) + noise.normal(0.03); }), 180);
  EXPECT_GE(red_of_200(0.005, 14, [&] { return std::log(1.01) + noise.normal(0.002); }), 190);
}

}  // namespace
}  // namespace kerf::test
