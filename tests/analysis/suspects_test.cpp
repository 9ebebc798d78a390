// Nights pass through the baseline and the gate one by one, and keep the flags that they earn.
#include "verdict/statistics/suspects.hpp"

#include <gtest/gtest.h>

#include <string>

#include "noise.hpp"
#include "verdict/statistics/baseline.hpp"

namespace kerf::test {
namespace {

// A device's cases over time. Only the first is ever slowed on its own.
class Diary {
 public:
  explicit Diary(std::size_t launches = 1, double deviation = 0.005, std::size_t cases = 4)
      : nights_(cases), launches_(launches), deviation_(deviation) {}

  // Judges and stores a night. Returns the first case's finding.
  Finding night(double first, double all = 1) {
    std::vector<MetricSeries> all_series;
    for (const std::vector<EarlierNight>& earlier : nights_) {
      const double level = 100 * all * (all_series.empty() ? first : 1);
      MetricSeries& series = all_series.emplace_back(MetricSeries{
          .group = 0,
          .tonight = noise.launches(level * std::exp(noise.normal(deviation_)), 0.003, launches_),
          .threshold = 0.05,
          .fail_on_suspects = fail_on_suspects});
      sift_nights(earlier, series);
    }
    const std::vector<Finding> findings = judge_night(all_series);
    for (std::size_t at = 0; at < nights_.size(); ++at) {
      EXPECT_TRUE(is_sound(findings[at], 0.05));
      EXPECT_TRUE(!findings[at].suspect || findings[at].verdict == Verdict::inconclusive);
      nights_[at].push_back(
          {{std::ssize(nights_[at]), all_series[at].tonight}, flags && is_red(findings[at])});
    }
    red_nights += count_red(findings) > 0 ? 1 : 0;
    return findings.front();
  }

  // A letter a night: R for red, s for a suspect, and a dot for neither.
  std::string nights(const std::vector<double>& levels) {
    std::string story;
    for (const double level : levels) {
      const Finding finding = night(level);
      story += is_red(finding) ? 'R' : finding.suspect ? 's' : '.';
    }
    return story;
  }

  void live(std::size_t count, double level = 1) { nights(std::vector<double>(count, level)); }

  // Thirty nights, of which two were slower by a third.
  void live_with_spikes() {
    for (int night = 0; night < 30; ++night) live(1, night == 8 || night == 19 ? 1.33 : 1);
  }

  void accept_as_noise() {
    for (EarlierNight& each : nights_.front()) each.flagged = false, each.is_noise = true;
  }

  Noise noise{1};
  bool flags = true;
  bool fail_on_suspects = false;
  int red_nights = 0;

 private:
  std::vector<std::vector<EarlierNight>> nights_;
  std::size_t launches_;
  double deviation_;
};

TEST(Suspects, TheNextNightClearsOrConfirmsASlowNightThatThePastCouldExplain) {
  Diary diary;
  diary.live_with_spikes();
  EXPECT_EQ(diary.nights({1.3, 1, 1, 1, 1.3, 1.3, 1.3, 1.3, 1}), "s...sRRR.");
}

TEST(Suspects, APolicyMakesThemRed) {
  Diary diary;
  diary.live_with_spikes();
  diary.fail_on_suspects = true;
  EXPECT_EQ(diary.nights({1, 1.3, 1}), ".R.");
}

TEST(Suspects, AQuietSeriesManyLaunchesAndAHugeStepNeedNoSecondNight) {
  Diary calm;
  calm.live(20);
  EXPECT_EQ(calm.nights({1.1}), "R");
  Diary many(5);
  many.live_with_spikes();
  EXPECT_EQ(many.nights({1.3}), "R");
  Diary spiky;
  spiky.live_with_spikes();
  EXPECT_EQ(spiky.nights({2.5}), "R");
}

TEST(Suspects, AnotherCasesSpikesCountAsAPrecedent) {
  Diary diary;
  diary.live(10);
  diary.night(1 / 1.3, 1.3);
  diary.live(10);
  EXPECT_EQ(diary.nights({1.3, 1.3}), "sR");
}

TEST(Suspects, AMendedRegressionDelaysTheNextAtMostAndNeverAGrossOne) {
  Diary diary;
  diary.live(40);
  EXPECT_EQ(diary.nights({1.3, 1.3, 1.3, 1, 1, 1, 1, 1.3, 1.3, 1.3}), "RRR....ssR");
  EXPECT_EQ(diary.nights({1.3, 1, 1, 1, 1, 1.3, 1.3, 1.3}).back(), 'R');
  EXPECT_EQ(diary.nights({1, 1, 1, 10, 1, 1, 1, 10}), "...R...R");
}

TEST(Suspects, ASpellThatWasAcceptedAsNoisePassesNextTime) {
  for (const std::size_t launches : {1U, 5U}) {
    Diary diary(launches);
    diary.live(50);
    EXPECT_EQ(diary.nights({1.3, 1.3, 1.3}), "RRR");
    diary.accept_as_noise();
    diary.red_nights = 0;
    diary.nights({1.3, 1, 1, 1, 1, 1, 1.3, 1.3, 1.3});
    EXPECT_EQ(diary.red_nights, 0) << launches;
  }
}

TEST(SlowNights, AreCountedInARowThoughNoneWasFlagged) {
  for (const std::size_t launches : {3U, 5U, 15U}) {
    for (const std::size_t before : {1U, 2U, 3U, 5U, 20U, 70U}) {
      Diary diary(launches);
      diary.flags = false;
      diary.live(before);
      for (std::size_t count = 1; count <= 4; ++count) {
        const Finding finding = diary.night(1, 1.4);
        EXPECT_EQ(finding.slow_nights, count) << launches << " launches after " << before;
        EXPECT_NEAR(finding.ratio, 1.4, 0.05);
      }
      EXPECT_EQ(diary.night(1).slow_nights, 0U);
    }
  }
}

TEST(Gains, LosingOneThatHasLastedIsARegressionThatStaysRed) {
  for (const std::size_t launches : {1U, 5U}) {
    Diary diary(launches);
    diary.live(30);
    diary.live(6, 0.7);
    EXPECT_NEAR(diary.night(0.7).ratio, 1, 0.03) << launches;
    EXPECT_EQ(diary.nights({1, 1, 1, 1, 1, 1, 1, 0.7}), "RRRRRRR.") << launches;
  }
}

TEST(Gains, AFewLuckyNightsAreNone) {
  for (const std::size_t launches : {1U, 5U}) {
    Diary diary(launches);
    diary.live(30);
    diary.live(4, 0.7);
    EXPECT_EQ(diary.nights({1, 1, 1}), "...") << launches;
  }
}

TEST(MixedRunners, AreOrdinaryAndAShiftSmallerThanTheirDistanceIsRed) {
  for (const std::vector<double>& speeds : {std::vector{1.0, 1.6}, {1.0, 1.6, 2.5}}) {
    Diary diary(1, 0.01, 8);
    const auto runner = [&] {
      return speeds[static_cast<std::size_t>(diary.noise.uniform() *
                                             static_cast<double>(speeds.size()))];
    };
    for (int night = 0; night < 14; ++night) diary.night(1, runner());
    diary.red_nights = 0;
    for (int night = 0; night < 60; ++night) diary.night(1, runner());
    EXPECT_LE(diary.red_nights, 3) << speeds.size();
    EXPECT_TRUE(diary.night(1.25, runner()).suspect);
    diary.night(1.25, runner());
    EXPECT_TRUE(is_red(diary.night(1.25, runner())));
  }
}

}  // namespace
}  // namespace kerf::test
