// What a series' earlier nights mean for tonight: streaks, flags, gains and accepted noise.
#include <gmock/gmock.h>

#include <utility>

#include "machine.hpp"

namespace kerf::test {
namespace {

using testing::ElementsAre;

Machine calm(std::size_t launches, std::size_t nights) {
  Machine machine(4, {.launch = 0.003, .night = 0.005, .launches = launches});
  machine.live(nights);
  return machine;
}

// Thirty nights, of which two were slower by a third.
Machine spiky(std::size_t launches) {
  Machine machine = calm(launches, 0);
  for (int night = 0; night < 30; ++night) {
    machine.measure();
    if (night == 8 || night == 19) machine.slow_down(0, 1.33);
  }
  return machine;
}

// A negative value stands for a flagged night. The last is tonight.
NightFinding after_values(const std::vector<double>& values) {
  MetricSeries series{.threshold = 0.05};
  for (const double value : values)
    series.nights.push_back(
        {std::ssize(series.nights), std::abs(value), {std::abs(value)}, value < 0});
  return judge_nights({&series, 1}).front();
}

TEST(Streaks, TheNextNightsClearOrConfirmASlowNightThatThePastCouldExplain) {
  EXPECT_EQ(spiky(1).nights({1.5, 1, 1, 1, 1.6, 1.6, 1.6, 1.6, 1}), "s...sRRR.");
  EXPECT_EQ(spiky(1).nights({1.3, 1.3, 1.3}), ".RR");
}

TEST(Streaks, APolicyMakesSuspectsRed) {
  Machine machine = spiky(1);
  machine.all_series[0].fail_on_suspects = true;
  EXPECT_EQ(machine.nights({1, 1.5, 1}), ".R.");
}

TEST(Streaks, AQuietSeriesOrLaunchesThatAgreeNeedNoSecondNight) {
  EXPECT_EQ(calm(1, 20).nights({2}), "R");
  EXPECT_EQ(calm(1, 20).nights({1.1, 1.1, 1.1}), "..R");
  EXPECT_EQ(spiky(5).nights({1.3}), "R");
}

TEST(Streaks, ARiseThatCameBackIsNoiseUnlessPairsConfirmedIt) {
  for (const bool confirmed : {false, true}) {
    Machine machine = calm(1, 40);
    EXPECT_EQ(machine.nights({1.3, 1.3, 1.3, 1, 1, 1, 1, 1, 1}), "sRR......");
    for (Night& night : machine.all_series[0].nights)
      night.confirmed = confirmed && night.value > 120;
    EXPECT_EQ(machine.nights({1.3, 1.3, 1.3}), confirmed ? "sRR" : "...");
  }
}

TEST(Streaks, AGrossSlowdownThatLastsIsRedWhateverThePast) {
  Machine machine = calm(1, 40);
  EXPECT_EQ(machine.nights({10, 10, 10, 10, 1, 1, 1, 1, 1, 10, 10, 10, 10}), "RRRR.......RR");
  EXPECT_EQ(calm(1, 1).nights({10, 10, 10, 10}), "..RR");
}

TEST(Streaks, APeriodThatWasAcceptedAsNoisePassesNextTime) {
  for (const std::size_t launches : {1U, 5U}) {
    Machine machine = calm(launches, 50);
    EXPECT_EQ(machine.nights({1.3, 1.3, 1.3}).back(), 'R');
    for (Night& night : machine.all_series[0].nights) {
      night.is_noise = std::exchange(night.flagged, false);
      night.is_settled = true;
    }
    EXPECT_EQ(machine.nights({1.3, 1, 1, 1, 1, 1, 1.3, 1.3, 1.3}), ".........") << launches;
    EXPECT_EQ(machine.nights({1, 1, 1, 1, 1, 5, 5, 5}).back(), 'R') << launches;
  }
}

TEST(Streaks, OnlyTheLastRedNightsSetTheMarginOfAnAcceptanceAsNoise) {
  Machine machine = calm(3, 6);
  machine.nights({10, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1.3, 1.3});
  for (Night& night : machine.all_series[0].nights) {
    night.is_noise = std::exchange(night.flagged, false);
    night.is_settled = true;
  }
  EXPECT_EQ(machine.nights({1, 1, 1, 1.3, 1, 2.5}), ".....R");
}

TEST(Streaks, ARegressionStaysRedAfterItWasWorseOrIsMendedInPart) {
  for (const std::size_t launches : {1U, 5U}) {
    EXPECT_EQ(calm(launches, 20).nights({2, 2, 6, 6, 2, 2, 2, 2, 2, 2, 1}), "RRRRRRRRRR.");
    EXPECT_EQ(calm(launches, 20).nights({10, 10, 1.5, 1.5, 1.5, 1.5, 1.5, 1.5, 1}), "RRRRRRRR.");
  }
}

TEST(Streaks, ASlowdownThatNobodyComparedIsRedWhileItLasts) {
  for (const std::size_t nights : {8U, 50U}) {
    Machine noisy(1, {.launch = 0.04, .night = 0.04, .launches = 3});
    noisy.live(80);
    noisy.live(nights, 1.5);
    EXPECT_EQ(noisy.nights({1.5, 1.5, 1}), "RR.") << nights;
  }
  Machine partly_mended = calm(1, 20);
  partly_mended.live(8, 2.5);
  EXPECT_EQ(partly_mended.nights({1.5, 1.5}), "RR");
}

TEST(Streaks, TheStepsOfACoarseTimerAreNoise) {
  Machine machine(1, {.launch = 0, .night = 0, .launches = 3});
  for (int night = 1; night <= 24; ++night) machine.measure(night % 6 == 0 ? 1.1 : 1);
  EXPECT_EQ(machine.nights({1, 1.1, 1, 1, 1.5}), "....R");
}

TEST(Streaks, NightsBeforeAnAcceptedChangeTellTheNoiseAndAreNoBase) {
  Machine machine = calm(5, 20);
  for (Night& night : machine.all_series[0].nights) night.superseded = true;
  machine.measure();
  machine.slow_down(0, 2);
  EXPECT_EQ(machine.nights({2, 2.2}), ".R");
  EXPECT_EQ(machine.judge()[0].basis, Basis::history);
  EXPECT_EQ(machine.judge()[0].evidence, 2);
}

TEST(Streaks, SlowNightsAreCountedInARowThoughNoneWasFlagged) {
  for (const std::size_t launches : {3U, 5U, 15U}) {
    for (const std::size_t before : {1U, 2U, 3U, 5U, 20U, 70U}) {
      Machine machine = calm(launches, before);
      for (std::size_t count = 1; count <= 7; ++count) {
        machine.measure(1.4);
        EXPECT_EQ(machine.judge()[0].slow_nights, count)
            << launches << " launches after " << before;
        EXPECT_NEAR(*machine.judge()[0].ratio, 1.4, 0.05);
      }
      machine.measure();
      EXPECT_EQ(machine.judge()[0].slow_nights, 0U);
    }
  }
}

TEST(Gains, LosingOneThatHasLastedIsARegressionThatStaysRed) {
  for (const std::size_t launches : {1U, 5U}) {
    Machine machine = calm(launches, 30);
    machine.live(7, 0.6);
    EXPECT_NEAR(*machine.judge()[0].ratio, 1, 0.03) << launches;
    EXPECT_EQ(machine.nights({1, 1, 1, 1, 1, 1, 1, 0.6}), launches == 1 ? "sRRRRRR." : "RRRRRRR.")
        << launches;
  }
}

TEST(Gains, AFewLuckyNightsAreNone) {
  for (const std::size_t launches : {1U, 5U}) {
    Machine machine = calm(launches, 30);
    machine.live(4, 0.7);
    EXPECT_EQ(machine.nights({1, 1, 1}), "...") << launches;
  }
}

TEST(Streaks, RunnersOfSeveralSpeedsAreOrdinary) {
  for (const std::vector<double>& speeds : {std::vector{1.0, 1.6}, {1.0, 1.6, 2.5}}) {
    Machine machine(8, {.launch = 0, .night = 0.01, .launches = 1});
    const auto runner = [&] {
      return speeds[static_cast<std::size_t>(machine.noise.uniform() *
                                             static_cast<double>(speeds.size()))];
    };
    for (int night = 0; night < 14; ++night) machine.measure(runner());
    for (int night = 0; night < 60; ++night) machine.nights({1}, runner());
    EXPECT_LE(machine.red_nights, 3) << speeds.size();
  }
}

TEST(Baseline, SlowNightsAfterAFlagStayOutThoughNobodyFlaggedThem) {
  const NightFinding found = after_values({100, -200, 200, 100, 190, 210, 200});
  EXPECT_TRUE(is_red(found.finding) && found.was_flagged);
  EXPECT_EQ(found.finding.evidence, 2);
  EXPECT_EQ(found.base_night, 3);
}

TEST(Baseline, ARegressionEndsAfterAsManyFastNightsAsItLastedOrThree) {
  EXPECT_FALSE(after_values({100, -200, 100, 160}).was_flagged);
  EXPECT_TRUE(after_values({100, -200, -200, -200, -200, 100, 100, 160}).was_flagged);
  EXPECT_FALSE(after_values({100, -200, -200, -200, -200, 100, 100, 100, 160}).was_flagged);
  EXPECT_FALSE(after_values({100, -200, 104}).was_flagged);
}

TEST(Baseline, AFlagAtTheBaselinesOwnLevelIsMoot) {
  const NightFinding found = after_values({200, -202, 200, 202});
  EXPECT_FALSE(found.was_flagged);
  EXPECT_EQ(found.finding.evidence, 3);
}

TEST(Baseline, TheSlowNightsThatLedUpToAFlagLeaveIt) {
  const NightFinding found = after_values({100, 100, 200, 200, -200, 200});
  EXPECT_EQ(found.finding.evidence, 2);
  EXPECT_NEAR(*found.finding.ratio, 2, 1e-9);
}

TEST(Baseline, ANightThatNobodyJudgedIsJudgedOnTheWay) {
  std::vector<double> values(10, 100);
  values.insert(values.end(), 9, 120);
  const NightFinding found = after_values(values);
  EXPECT_THAT(found.unjudged, ElementsAre(10));
  EXPECT_TRUE(is_red(found.finding));
}

}  // namespace
}  // namespace kerf::test
