#include "verdict/statistics/nightly.hpp"

#include <gtest/gtest.h>

#include "machine.hpp"

namespace kerf::test {
namespace {

constexpr Weather moody{.launch = 0.02, .night = 0.01, .shift = 0.12};

// An ordinary night after `nights` of history, with none of tonight's state.
Machine after(int nights, std::size_t cases, const Weather& weather = {}) {
  Machine machine(cases, weather, 1);
  machine.live(nights);
  machine.weather.shift = 0;
  machine.measure();
  return machine;
}

TEST(Nightly, AShortHistorySaysThatItRestsOnLaunches) {
  EXPECT_EQ(after(long_history - 1, 1).judge()[0].basis, Basis::launches);
  EXPECT_EQ(after(long_history, 1).judge()[0].basis, Basis::history);
}

TEST(Nightly, ALargeSlowdownIsFlaggedAgainstAnyLengthOfHistory) {
  for (const int nights : {1, 2, 3, 5, 10, 14, 60}) {
    Machine machine = after(nights, 6, {.launch = 0.1, .night = 0.05});
    machine.slow_down(2, 2.5);
    const auto findings = machine.judge();
    EXPECT_TRUE(is_red(findings[2])) << nights;
    EXPECT_EQ(count_red(findings), 1) << nights;
  }
}

TEST(Nightly, NoiseBetweenNightsWidensTheIntervalThoughLaunchesAgree) {
  Machine machine = after(30, 1, {.launch = 0.001, .night = 0.1});
  machine.all_series[0].tonight = {115, 115, 115, 115, 115};
  EXPECT_EQ(machine.judge()[0].verdict, Verdict::inconclusive);
}

TEST(Nightly, AnUnacceptedImprovementExcusesTheOldLevelAndNothingAboveIt) {
  Machine machine = after(60, 1, {.launch = 0.003, .night = 0.005});
  for (Night& night : std::span(machine.all_series[0].history).last(20)) {
    for (double& launch : night.launches) launch /= 2;
  }
  EXPECT_FALSE(is_red(machine.judge()[0]));
  machine.slow_down(0, 1.1);
  EXPECT_TRUE(is_red(machine.judge()[0]));
}

TEST(Nightly, HistorySuppliesTheNoiseForSingleLaunches) {
  Machine machine = after(20, 1);
  for (Night& night : machine.all_series[0].history) night.launches.resize(1);
  machine.all_series[0].tonight = {150};
  EXPECT_TRUE(is_red(machine.judge()[0]));
}

TEST(Nightly, FewerLaunchesThanUsualWidenTheInterval) {
  Machine machine = after(30, 1, {.launch = 0.1, .night = 0});
  machine.all_series[0].tonight = {125, 125, 125, 125, 125};
  EXPECT_TRUE(is_red(machine.judge()[0]));
  machine.all_series[0].tonight = {125};
  EXPECT_FALSE(is_red(machine.judge()[0]));
}

TEST(Nightly, OneOrdinaryLaunchShowsThatTheOthersWereOdd) {
  Machine machine = after(20, 1);
  machine.all_series[0].tonight = {170, 172, 100, 169, 171};
  EXPECT_FALSE(is_red(machine.judge()[0]));
}

TEST(Nightly, ALuckyLaunchDoesNotHideASlowdown) {
  Machine machine = after(20, 1);
  machine.all_series[0].tonight = {150, 152, 60, 149, 151};
  EXPECT_TRUE(is_red(machine.judge()[0]));
}

TEST(Nightly, OddNightsInTheHistoryDoNotHideASlowdown) {
  Machine machine = after(20, 1);
  machine.all_series[0].history[3].launches = {40, 40, 40, 40, 40};
  machine.all_series[0].history[9].launches = {250, 250, 250, 250, 250};
  machine.slow_down(0, 1.3);
  EXPECT_TRUE(is_red(machine.judge()[0]));
}

TEST(Nightly, ReferencesRevealASlowdownSmallerThanTheMood) {
  Machine machine = after(30, 8, moody);
  machine.slow_down(0, 1.25);
  EXPECT_TRUE(is_red(machine.judge()[0]));
  machine.all_series[0].group = 1;
  EXPECT_FALSE(is_red(machine.judge()[0]));
}

TEST(Nightly, ReferencesAreMatchedByRunNotByPosition) {
  Machine machine = after(30, 8, moody);
  machine.all_series[0].history.erase(machine.all_series[0].history.begin() + 1);
  machine.slow_down(0, 1.25);
  EXPECT_TRUE(is_red(machine.judge()[0]));
}

TEST(Nightly, TwoCasesThatSlowTogetherDoNotHideEachOther) {
  Machine machine = after(30, 4, moody);
  machine.slow_down(0, 1.5);
  machine.slow_down(1, 1.5);
  EXPECT_EQ(count_red(machine.judge()), 2);
}

TEST(Nightly, AWholeDeviceSlowingIsFlaggedThoughItsReferencesSlowToo) {
  Machine machine = after(30, 12, {.shift = 0.05});
  machine.measure(1.5);
  EXPECT_EQ(count_red(machine.judge()), 12);
}

TEST(Nightly, ReferencesThatImproveAccuseNobody) {
  Machine machine = after(30, 4, moody);
  machine.all_series[0].tonight = times({1, 1, 1, 1, 1}, machine.judge()[0].base);
  for (std::size_t i = 1; i < 4; ++i) machine.slow_down(i, 0.78);
  EXPECT_EQ(count_red(machine.judge()), 0);
}

TEST(Nightly, ASharedSpellIsExcusedOnANoisyDeviceButNotOnAQuietOne) {
  Machine noisy = after(20, 12, {.launch = 0.05, .night = 0.03});
  noisy.measure(1.18);
  EXPECT_EQ(count_red(noisy.judge()), 0);
  Machine calm = after(20, 12, {.launch = 0.003, .night = 0.005});
  calm.measure(1.08);
  EXPECT_EQ(count_red(calm.judge()), 12);
}

TEST(Nightly, TheEndOfALuckySpellIsNotARegression) {
  Machine machine(1, {}, 1);
  machine.live(3);
  machine.live(40, 0.6);
  machine.measure();
  EXPECT_FALSE(is_red(machine.judge()[0]));
}

TEST(Nightly, HeavyTailsAcrossTheDeviceRaiseTheBar) {
  Machine machine = after(20, 60, {.launch = 0.005, .night = 0.01});
  machine.slow_down(0, 1.15);
  EXPECT_TRUE(is_red(machine.judge()[0]));
  for (std::size_t night = 0; night < 20; ++night) {
    auto& launches = machine.all_series[30 + night].history[night].launches;
    launches = times(launches, 1.15);
  }
  EXPECT_FALSE(is_red(machine.judge()[0]));
}

TEST(Nightly, AStandingRegressionNeedsLessEvidenceAndEndsWhenItIsGone) {
  Machine machine = after(30, 50, {.launch = 0.02, .night = 0.1});
  MetricSeries& series = machine.all_series[0];
  series.tonight = times({1, 1, 1, 1, 1}, 1.4 * machine.judge()[0].base);
  EXPECT_FALSE(is_red(machine.judge()[0]));
  series.standing = 1.6;
  EXPECT_TRUE(is_red(machine.judge()[0]));
  series.standing = 3;
  EXPECT_FALSE(is_red(machine.judge()[0]));
}

TEST(Nightly, SuspectsAreConfirmedWithTheirReferences) {
  Machine machine = after(30, 8, moody);
  EXPECT_TRUE(series_to_confirm(machine.all_series).empty());
  machine.slow_down(7, 1.5);
  const auto chosen = series_to_confirm(machine.all_series);
  ASSERT_EQ(chosen.size(), 4U);
  EXPECT_EQ(chosen.back(), 7U);
}

TEST(Nightly, ConfirmationClearsOrUpholdsASuspect) {
  Machine machine = after(20, 1);
  machine.slow_down(0, 2.5);
  machine.all_series[0].confirmation = {100, 101, 99};
  EXPECT_FALSE(is_red(machine.judge()[0]));
  machine.all_series[0].confirmation = {250, 251, 249};
  EXPECT_TRUE(is_red(machine.judge()[0]));
}

TEST(Nightly, TiesZerosAndGapsGiveSoundFindings) {
  Machine machine = after(20, 10, {.launch = 0, .night = 0});
  machine.all_series[0].history.clear();
  machine.all_series[1].tonight.clear();
  machine.all_series[2].tonight = {0, 0, 0};
  machine.all_series[3].history[4].launches.clear();
  for (Night& night : machine.all_series[4].history) night.launches = {0};
  machine.slow_down(5, 1.1);
  const auto findings = machine.judge();
  for (const Finding& finding : findings) EXPECT_TRUE(is_sound(finding, 0.05));
  EXPECT_EQ(findings[3].verdict, Verdict::unchanged);
  EXPECT_TRUE(is_red(findings[5]));
  EXPECT_EQ(count_red(findings), 1);
}

TEST(Nightly, ASeriesWithAStandingRegressionIsNobodysReference) {
  Machine machine = after(30, 7, moody);
  for (std::size_t i = 1; i < 4; ++i) {
    machine.all_series[i].history = machine.all_series[0].history;
    machine.all_series[i].standing = 2;
  }
  machine.slow_down(0, 1.5);
  EXPECT_EQ(series_to_confirm(machine.all_series), (std::vector<std::size_t>{0, 4, 5, 6}));
}

TEST(Nightly, AChangeThatPassesTheThresholdOnlyWithTheMoodIsNotFlagged) {
  Machine machine = after(30, 8, moody);
  machine.all_series[0].threshold = 0.5;
  machine.measure(1.2);
  machine.slow_down(0, 1.4);
  const Finding finding = machine.judge()[0];
  EXPECT_GT(finding.ratio, 1.5);
  EXPECT_EQ(finding.verdict, Verdict::inconclusive);
}

}  // namespace
}  // namespace kerf::test
