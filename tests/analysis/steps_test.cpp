#include "verdict/statistics/steps.hpp"

#include <gtest/gtest.h>

#include "noise.hpp"

namespace kerf::test {
namespace {

using Nights = std::vector<std::vector<double>>;

// The nights' medians deviate by about 3%.
Nights flat(std::size_t count, Noise& noise) {
  Nights nights(count);
  for (auto& night : nights) night = noise.night(100, 0.015, 0.05);
  return nights;
}

void step(Nights& nights, std::size_t first, double ratio) {
  for (std::size_t i = first; i < nights.size(); ++i) nights[i] = times(nights[i], ratio);
}

TEST(Steps, EachStepHasItsFirstNightAndItsSize) {
  Noise noise(1);
  Nights nights = flat(90, noise);
  step(nights, 30, 1.3);
  step(nights, 55, 0.5);
  const Changes changes = find_changes(nights);
  ASSERT_EQ(changes.steps.size(), 2U);
  EXPECT_EQ(changes.steps[0].index, 30U);
  EXPECT_NEAR(changes.steps[0].ratio, 1.3, 0.03);
  EXPECT_EQ(changes.steps[1].index, 55U);
  EXPECT_NEAR(changes.steps[1].ratio, 0.5, 0.02);
  EXPECT_FALSE(changes.drift);
}

TEST(Steps, OddNightsNeitherMakeNorHideAStep) {
  Noise noise(2);
  Nights nights = flat(60, noise);
  for (const std::size_t odd : {0U, 20U, 21U, 59U}) nights[odd] = times(nights[odd], 2.5);
  EXPECT_TRUE(find_changes(nights).steps.empty());
  step(nights, 40, 1.15);
  EXPECT_EQ(find_changes(nights).steps.size(), 1U);
}

TEST(Steps, ASteadyClimbIsDriftAndNotAStaircase) {
  Noise noise(3);
  Nights nights = flat(120, noise);
  for (std::size_t i = 1; i < nights.size(); ++i) step(nights, i, 1.002);
  const Changes changes = find_changes(nights);
  EXPECT_TRUE(changes.steps.empty());
  EXPECT_NEAR(changes.drift.value().ratio, std::pow(1.002, 119), 0.04);
  EXPECT_EQ(changes.drift.value().last, 119U);
}

TEST(Steps, AStepIsFoundInTheMiddleOfADrift) {
  Noise noise(4);
  Nights nights = flat(120, noise);
  for (std::size_t i = 1; i < nights.size(); ++i) step(nights, i, 1.003);
  step(nights, 70, 1.5);
  const Changes changes = find_changes(nights);
  ASSERT_EQ(changes.steps.size(), 1U);
  EXPECT_EQ(changes.steps[0].index, 70U);
  EXPECT_NEAR(changes.steps[0].ratio, 1.5, 0.06);
  EXPECT_TRUE(changes.drift);
}

TEST(Steps, NightsWithoutALevelKeepTheirPlaces) {
  Nights nights{{5}, {}, {5}, {0}, {5}, {9}, {9}, {9}};
  const Changes changes = find_changes(nights);
  ASSERT_EQ(changes.steps.size(), 1U);
  EXPECT_EQ(changes.steps[0].index, 5U);
  EXPECT_NEAR(changes.steps[0].ratio, 1.8, 1e-6);
}

TEST(Steps, ShortAndConstantSeriesHaveNoChanges) {
  for (const std::size_t count : {0U, 1U, 5U, 6U, 100U}) {
    const Changes changes = find_changes(Nights(count, {7, 7}));
    EXPECT_TRUE(changes.steps.empty() && !changes.drift) << count;
  }
}

TEST(Steps, TheFlickerOfACoarseTimerIsNotAStep) {
  Noise noise(5);
  Nights nights(200);
  for (auto& night : nights) night = {noise.chance(0.15) ? 11.0 : 10.0};
  EXPECT_TRUE(find_changes(nights).steps.empty());
}

TEST(Steps, SmallStepsAreFoundWithinTwoNightsAndFewAreInvented) {
  Noise noise(6);
  constexpr int series = 60;
  int right = 0;
  std::size_t reported = 0;
  for (int i = 0; i < series; ++i) {
    Nights nights = flat(120, noise);
    const auto first = static_cast<std::size_t>(15 + 90 * noise.uniform());
    const double ratio = 1.07 + 0.1 * noise.uniform();
    step(nights, first, ratio);
    for (const Step& found : find_changes(nights).steps) {
      ++reported;
      right += found.index + 2 >= first && found.index <= first + 2 &&
               std::abs(found.ratio - ratio) < 0.03;
    }
  }
  EXPECT_GE(2.0 * right / (series + static_cast<double>(reported)), 0.95);
}

TEST(Steps, ASmallStepShowsThroughLaunchesOfTwoSpeeds) {
  Noise noise(7);
  Nights nights(120);
  for (auto& night : nights) {
    night = noise.launches(100, 0.01);
    for (double& launch : night) launch *= noise.chance(0.4) ? 1.5 : 1;
  }
  step(nights, 60, 1.05);
  const Changes changes = find_changes(nights);
  ASSERT_EQ(changes.steps.size(), 1U);
  EXPECT_EQ(changes.steps[0].index, 60U);
}

// Each night is on one of `speeds`, and stays on last night's with the chance `stays`.
Nights on_mixed_runners(const std::vector<double>& speeds, double stays, Noise& noise) {
  Nights nights(100);
  double speed = speeds.front();
  for (auto& night : nights) {
    if (!noise.chance(stays))
      speed =
          speeds[static_cast<std::size_t>(noise.uniform() * static_cast<double>(speeds.size()))];
    night = noise.launches(100 * speed, 0.015, 1);
  }
  return nights;
}

TEST(Steps, AShiftOfAllSpeedsIsFoundThoughItIsSmallerThanTheirDistance) {
  Noise noise(9);
  int right = 0;
  std::size_t reported = 0;
  for (int series = 0; series < 20; ++series) {
    Nights nights = series % 2 == 0 ? on_mixed_runners({1, 1.5}, 0, noise)
                                    : on_mixed_runners({1, 1.5, 2.1}, 0, noise);
    step(nights, 60, 1.15);
    for (const Step& found : find_changes(nights).steps) {
      ++reported;
      right += found.index >= 58 && found.index <= 62 && std::abs(found.ratio - 1.15) < 0.04;
    }
  }
  EXPECT_GE(right, 18);
  EXPECT_LE(reported, 22U);
}

TEST(Steps, SpellsOnAnotherRunnerAreRarelySteps) {
  Noise noise(10);
  std::size_t steps = 0;
  for (int series = 0; series < 20; ++series)
    steps += find_changes(on_mixed_runners({1, 1.5}, 0.5, noise)).steps.size();
  EXPECT_LE(steps, 10U);
}

TEST(Steps, NoiseThatLingersIsRarelyTakenForSteps) {
  Noise noise(8);
  std::size_t steps = 0;
  for (int series = 0; series < 20; ++series) {
    Nights nights(120);
    double shift = 0;
    for (auto& night : nights) {
      shift = 0.6 * shift + noise.normal(0.05);
      night = noise.launches(100 * std::exp(shift), 0.01);
    }
    steps += find_changes(nights).steps.size();
  }
  EXPECT_LE(steps, 10U);
}

}  // namespace
}  // namespace kerf::test
