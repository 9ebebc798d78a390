#include "verdict/statistics/two_runs.hpp"

#include <gtest/gtest.h>

#include <limits>

#include "noise.hpp"

namespace kerf::test {
namespace {

Finding compare(const std::vector<double>& base, const std::vector<double>& fresh,
                double unseen_noise = 0) {
  const std::vector<LaunchSets> sets{{base, fresh, 0.05, 0, unseen_noise}};
  const Finding finding = compare_launches(sets).at(0);
  EXPECT_TRUE(is_sound(finding, 0.05));
  return finding;
}

const std::vector<double> steady{100, 100.2, 99.9, 100.1, 99.8};

TEST(TwoRuns, AnOddLaunchDoesNotHideALargeSlowdown) {
  const Finding finding = compare({100, 104, 97, 260, 101}, {250, 262, 98, 244, 255});
  EXPECT_EQ(finding.verdict, Verdict::regression);
  EXPECT_NEAR(finding.ratio, 250.0 / 101, 1e-9);
  EXPECT_NEAR(finding.base, 101, 1e-9);
  EXPECT_EQ(finding.basis, Basis::launches);
}

TEST(TwoRuns, LaunchesThatTakeTwoValuesAreNotAChange) {
  EXPECT_FALSE(is_red(compare({100, 101, 100, 99, 150}, {150, 151, 100, 149, 150})));
}

TEST(TwoRuns, TheThresholdSeparatesChangesFromTrifles) {
  EXPECT_EQ(compare(steady, times(steady, 1.08)).verdict, Verdict::regression);
  EXPECT_EQ(compare(steady, times(steady, 1.03)).verdict, Verdict::unchanged);
  EXPECT_EQ(compare(steady, times(steady, 0.9)).verdict, Verdict::improvement);
}

TEST(TwoRuns, UnseenNoiseExcusesOnlyChangesBelowIt) {
  EXPECT_EQ(compare(steady, times(steady, 1.5), 0.7).verdict, Verdict::inconclusive);
  EXPECT_EQ(compare(steady, times(steady, 2), 0.7).verdict, Verdict::regression);
}

TEST(TwoRuns, AnInconclusiveFindingSaysWhatWouldHaveBeenFlagged) {
  const std::vector<double> noisy{100, 110, 92, 105, 96};
  const Finding finding = compare(noisy, noisy);
  ASSERT_EQ(finding.verdict, Verdict::inconclusive);
  EXPECT_TRUE(is_red(compare(noisy, times(noisy, finding.detectable.value()))));
  EXPECT_FALSE(is_red(compare(noisy, times(noisy, std::sqrt(finding.detectable.value())))));
}

TEST(TwoRuns, OneLaunchASideGivesARatioAndNoInterval) {
  const Finding finding = compare({100}, {300});
  EXPECT_NEAR(finding.ratio, 3, 1e-9);
  EXPECT_FALSE(finding.interval);
}

TEST(TwoRuns, TiesAreJudged) {
  EXPECT_EQ(compare({7, 7, 7}, {7, 7, 7}).verdict, Verdict::unchanged);
  EXPECT_EQ(compare({7, 7, 7}, {8, 8, 8}).verdict, Verdict::regression);
}

TEST(TwoRuns, ZerosGapsAndExtremesGiveFiniteFindings) {
  const double nan = std::numeric_limits<double>::quiet_NaN();
  const std::vector<std::vector<double>> inputs{
      {}, {0}, {0, 0, 0}, {0, 1}, {0, 0, 1, 1, 1}, {nan, 1, 2}, {1e-300, 1e300}, steady};
  for (const auto& base : inputs) {
    for (const auto& fresh : inputs) compare(base, fresh);
  }
  EXPECT_TRUE(compare_launches({}).empty());
}

TEST(TwoRuns, NoisyIdenticalRunsAreRarelyRedHoweverManyCases) {
  Noise noise(1);
  for (const int cases : {1, 5, 100}) {
    int red = 0;
    for (int trial = 0; trial < 40; ++trial) {
      std::vector<LaunchSets> sets;
      sets.reserve(static_cast<std::size_t>(cases));
      for (int i = 0; i < cases; ++i) {
        sets.push_back({noise.night(100, 0.04, 0.08), noise.night(100, 0.04, 0.08), 0.05});
      }
      red += count_red(compare_launches(sets)) > 0;
    }
    EXPECT_LE(red, 1) << cases << " cases";
  }
}

TEST(TwoRuns, ALargeSlowdownShowsThroughVeryNoisyLaunches) {
  Noise noise(2);
  int found = 0;
  for (int trial = 0; trial < 200; ++trial) {
    found += is_red(compare(noise.launches(100, 0.2), noise.launches(250, 0.2)));
  }
  EXPECT_GE(found, 180);
}

}  // namespace
}  // namespace kerf::test
