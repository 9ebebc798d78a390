#include "verdict/statistics/baseline.hpp"

#include <gmock/gmock.h>

#include <cmath>

namespace kerf::test {
namespace {

using testing::ElementsAre;

// A negative level stands for a flagged night.
MetricSeries sift(const std::vector<double>& levels) {
  std::vector<EarlierNight> nights;
  nights.reserve(levels.size());
  for (const double level : levels)
    nights.push_back({{std::ssize(nights), {std::abs(level)}}, level < 0});
  MetricSeries series{.group = 0, .threshold = 0.05};
  sift_nights(nights, series);
  return series;
}

std::vector<std::int64_t> runs_of(const MetricSeries& baseline) {
  std::vector<std::int64_t> runs;
  for (const Night& night : baseline.history) runs.push_back(night.run);
  return runs;
}

TEST(Baseline, SlowNightsAfterAFlagStayOutThoughNobodyFlaggedThem) {
  const MetricSeries baseline = sift({100, -200, 200, 100, 190, 210});
  EXPECT_THAT(runs_of(baseline), ElementsAre(0, 3));
  EXPECT_EQ(baseline.standing, 2);
}

TEST(Baseline, ThreeNightsBackAtTheBaseEndARegression) {
  EXPECT_TRUE(sift({100, -200, 100, 100}).standing);
  const MetricSeries baseline = sift({100, -200, 100, 100, 100, 200});
  EXPECT_FALSE(baseline.standing);
  EXPECT_THAT(runs_of(baseline), ElementsAre(0, 2, 3, 4, 5));
}

TEST(Baseline, AFlagAtTheBaselinesOwnLevelIsMoot) {
  const MetricSeries baseline = sift({200, -202, 200});
  EXPECT_FALSE(baseline.standing);
  EXPECT_THAT(runs_of(baseline), ElementsAre(0, 1, 2));
}

TEST(Baseline, TheSlowNightsThatLedUpToAFlagLeaveIt) {
  const MetricSeries baseline = sift({100, 100, 200, 200, -200});
  EXPECT_THAT(runs_of(baseline), ElementsAre(0, 1));
  EXPECT_EQ(baseline.standing, 2);
}

TEST(Baseline, AFlagAtALevelThatTheSeriesHasLeftStands) {
  std::vector<double> levels(20, 200);
  levels.insert(levels.end(), {100, 100, 100, 100, 100, -200});
  EXPECT_EQ(sift(levels).standing, 2);
}

TEST(Baseline, KeepsTheNewestNights) {
  EXPECT_EQ(runs_of(sift(std::vector<double>(history_nights + 5, 100))).front(), 5);
}

}  // namespace
}  // namespace kerf::test
