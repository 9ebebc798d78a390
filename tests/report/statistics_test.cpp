// The geometric means of a matrix, and the noise bands of a series.
#include <gmock/gmock.h>

#include <cmath>
#include <random>

#include "verdict/statistics/geometric_means.hpp"
#include "verdict/statistics/noise_bands.hpp"

namespace kerf::test {
namespace {

Finding within_tenth(double value) {
  return {.ratio = value, .ratio_low = value / 1.1, .ratio_high = value * 1.1};
}

TEST(GeometricMeans, TakeOnlyTheRowsThatEveryColumnHas) {
  const std::vector<RatioColumn> columns{{within_tenth(2), within_tenth(8), within_tenth(100)},
                                         {within_tenth(0.5), within_tenth(2), Finding()}};
  const GeometricMeans result = geometric_means(columns);
  EXPECT_THAT(result.rows, testing::ElementsAre(0, 1));
  EXPECT_NEAR(*result.means[0].ratio, 4, 1e-9);
  EXPECT_NEAR(*result.means[1].ratio, 1, 1e-9);
  EXPECT_NEAR(*result.means[0].ratio_low, 4 / 1.1, 1e-9);
  EXPECT_NEAR(*result.means[0].ratio_high, 4 * 1.1, 1e-9);
}

TEST(GeometricMeans, AColumnWithNoRatioTakesNothingFromTheOthers) {
  const GeometricMeans result =
      geometric_means(std::vector<RatioColumn>{{Finding()}, {within_tenth(3)}});
  EXPECT_FALSE(result.means[0].ratio);
  EXPECT_NEAR(*result.means[1].ratio, 3, 1e-9);
}

TEST(GeometricMeans, ColumnsThatShareNoRowHaveNone) {
  const GeometricMeans result = geometric_means(
      std::vector<RatioColumn>{{within_tenth(2), Finding()}, {Finding(), within_tenth(3)}});
  EXPECT_FALSE(result.means[0].ratio || result.means[1].ratio);
}

TEST(GeometricMeans, OneRatioWithNoIntervalLeavesTheMeanWithNone) {
  const GeometricMeans result =
      geometric_means(std::vector<RatioColumn>{{Finding{.ratio = 1}, within_tenth(4)}});
  EXPECT_NEAR(*result.means[0].ratio, 2, 1e-9);
  EXPECT_FALSE(result.means[0].ratio_low || result.means[0].ratio_high);
}

TEST(NoiseBands, HoldNineteenNightsInTwentyThroughAStepAndADrift) {
  std::mt19937 random(1);
  std::normal_distribution<double> noise(0, 0.02);
  std::vector<double> medians;
  for (int night = 0; night < 2000; ++night) {
    const double level = night < 1000 ? 100 : 200 * std::pow(1.5, (night - 1000) / 999.0);
    medians.push_back(level * std::exp(noise(random)));
  }
  const auto bands = noise_bands(medians, {{{1000, 2}}, Drift{1000, 1999, 1.5}});
  ASSERT_EQ(bands.size(), 2);
  for (const NoiseBand& band : bands) {
    int inside = 0;
    for (std::size_t night = band.first; night <= band.last; ++night) {
      const double level =
          band.first_level * std::pow(band.last_level / band.first_level,
                                      static_cast<double>(night - band.first) / 999);
      inside += medians[night] > level / band.factor && medians[night] < level * band.factor;
    }
    EXPECT_NEAR(inside, 950, 20);
    EXPECT_NEAR(band.factor, 1.04, 0.005);
  }
}

TEST(NoiseBands, NeedThreeNightsWithATime) {
  EXPECT_THAT(noise_bands(std::vector<double>{1, 2}, {}), testing::IsEmpty());
  EXPECT_THAT(noise_bands(std::vector<double>{0, 0, 0, 1}, {}), testing::IsEmpty());
  EXPECT_EQ(noise_bands(std::vector<double>{5, 5, 5}, {}).at(0).factor, 1);
}

}  // namespace
}  // namespace kerf::test
