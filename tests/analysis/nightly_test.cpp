// Nights of several launches. The samples behind the rates are small, to stay quick: they catch a
// method that has broken, and measure nothing.
#include "machine.hpp"

namespace kerf::test {
namespace {

constexpr Deviations with_shared_noise{.launch = 0.02, .night = 0.01, .shared = 0.12};
constexpr Deviations shared_cores{
    .launch = 0.06, .night = 0.03, .shared = 0.06, .odd_launches = 0.03};
constexpr Deviations quiet{.launch = 0.003, .night = 0.005};

// An ordinary night after `nights` of history.
Machine after(std::size_t nights, std::size_t cases, const Deviations& deviations = {}) {
  Machine machine(cases, deviations);
  machine.live(nights);
  machine.deviations.shared = 0;
  machine.measure();
  return machine;
}

bool is_red_with(Machine machine, const std::vector<double>& tonight) {
  machine.set_tonight(0, tonight);
  return is_red(machine.judge()[0]);
}

TEST(Nightly, AShortHistorySaysThatItRestsOnLaunches) {
  EXPECT_EQ(after(long_history - 1, 1).judge()[0].basis, Basis::launches);
  EXPECT_EQ(after(long_history, 1).judge()[0].basis, Basis::history);
}

TEST(Nightly, ALargeSlowdownIsFlaggedAgainstAnyLengthOfHistory) {
  for (const std::size_t nights : {1, 2, 3, 5, 10, 14, 60}) {
    Machine machine = after(nights, 6, {.launch = 0.1, .night = 0.05});
    machine.slow_down(2, 2.5);
    const auto findings = machine.judge();
    EXPECT_TRUE(is_red(findings[2])) << nights;
    EXPECT_EQ(count_red(findings), 1) << nights;
  }
}

TEST(Nightly, NoiseBetweenNightsWidensTheIntervalThoughLaunchesAgree) {
  EXPECT_FALSE(
      is_red_with(after(30, 1, {.launch = 0.001, .night = 0.1}), {115, 115, 115, 115, 115}));
}

TEST(Nightly, OneLaunchAtTheBaseClearsTheOthersButNotOfAGrossSlowdown) {
  EXPECT_FALSE(is_red_with(after(20, 1), {170, 172, 100, 169, 171}));
  EXPECT_TRUE(is_red_with(after(20, 1), {400, 410, 100, 390, 405}));
  EXPECT_TRUE(is_red_with(after(20, 1), {150, 152, 60, 149, 151})) << "that one is odd itself";
}

TEST(Nightly, OddNightsInTheHistoryDoNotHideASlowdown) {
  Machine machine = after(20, 1);
  machine.all_series[0].nights[3].value = 40;
  machine.all_series[0].nights[9].value = 250;
  machine.slow_down(0, 1.3);
  EXPECT_TRUE(is_red(machine.judge()[0]));
}

TEST(Nightly, ReferencesTakeOutWhatTheMachineAddsAndAreMatchedByRun) {
  Machine machine = after(30, 8, with_shared_noise);
  machine.all_series[0].nights.erase(machine.all_series[0].nights.begin() + 1);
  machine.measure(0.85);
  machine.slow_down(0, 1.6);
  EXPECT_TRUE(is_red(machine.judge()[0]));
  for (std::size_t other = 1; other < 8; ++other) machine.slow_down(other, 1.45);
  EXPECT_FALSE(is_red(machine.judge()[0]));
}

TEST(Nightly, TwoCasesThatSlowTogetherDoNotHideEachOther) {
  Machine machine = after(30, 4, with_shared_noise);
  machine.slow_down(0, 1.7);
  machine.slow_down(1, 1.7);
  EXPECT_EQ(count_red(machine.judge()), 2);
}

TEST(Nightly, AWholeDeviceSlowingIsFlaggedThoughItsReferencesSlowToo) {
  Machine machine = after(30, 12, {.shared = 0.05});
  machine.measure(1.5);
  EXPECT_EQ(count_red(machine.judge()), 12);
}

TEST(Nightly, ReferencesThatImproveAccuseNobody) {
  Machine machine = after(30, 4, with_shared_noise);
  machine.set_tonight(0, times({1, 1, 1, 1, 1}, *machine.judge()[0].base));
  for (std::size_t other = 1; other < 4; ++other) machine.slow_down(other, 0.78);
  EXPECT_EQ(count_red(machine.judge()), 0);
}

TEST(Nightly, AQuietSeriesIsAsNoisyAsItsDevicesMedianOne) {
  Machine machine = after(30, 12, {.launch = 0.01, .night = 0.06});
  machine.all_series[0] = after(30, 1, {.launch = 0.01, .night = 0.01}).all_series[0];
  machine.slow_down(0, 1.12);
  EXPECT_FALSE(is_red(machine.judge()[0]));
  machine.all_series[0].group = 1;
  EXPECT_TRUE(is_red(machine.judge()[0]));
}

TEST(Nightly, OnlyACaseThatLooksSlowerIsWorthMoreLaunches) {
  Machine machine = after(30, 8);
  machine.slow_down(7, 1.5);
  const std::vector<NightFinding> findings = judge_nights(machine.all_series);
  EXPECT_EQ(std::ranges::count_if(findings, &NightFinding::looks_slower), 1);
  EXPECT_TRUE(findings[7].looks_slower);
}

TEST(Nightly, TiesAreJudged) {
  Machine machine = after(20, 10, {.launch = 0, .night = 0});
  machine.slow_down(5, 1.1);
  EXPECT_EQ(machine.judge()[3].verdict, Verdict::unchanged);
  EXPECT_TRUE(is_red(machine.judge()[5]));
}

// Of 60 nights, each after the shortest history that counts as long, which is the hardest.
template <typename Outcome>
int count_nights(const Deviations& deviations, Outcome outcome) {
  int count = 0;
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    Machine machine(12, deviations, seed);
    machine.live(long_history + 1);
    count += outcome(machine);
  }
  return count;
}

bool any_red(const Machine& machine) { return count_red(machine.judge()) > 0; }

TEST(NightlyRates, AtMostOneUnchangedNightInThirtyIsRed) {
  EXPECT_LE(count_nights(shared_cores, any_red), 2);
}

TEST(NightlyRates, ManyCasesDoNotMakeANightRed) {
  EXPECT_FALSE(any_red(after(long_history, 1000, {.launch = 0.05, .night = 0.05})));
}

TEST(NightlyRates, SlowdownsAreUsuallyFlagged) {
  const auto one_by = [](double factor) {
    return [=](Machine& machine) {
      machine.slow_down(0, factor);
      return is_red(machine.judge()[0]);
    };
  };
  const auto all_by_half = [](Machine& machine) {
    machine.measure(1.5);
    return any_red(machine);
  };
  EXPECT_GE(count_nights(shared_cores, one_by(1.5)), 51);
  EXPECT_GE(count_nights(shared_cores, all_by_half), 51);
  EXPECT_GE(count_nights(quiet, one_by(1.08)), 57);
}

TEST(NightlyRates, ALastingSlowdownStaysRed) {
  Machine machine(6, shared_cores);
  machine.live(long_history);
  EXPECT_GE(std::ranges::count(machine.nights(std::vector(40, 2.0)), 'R'), 36);
}

// Two runs are a series of two nights.
Finding compare(const std::vector<double>& base, const std::vector<double>& fresh,
                double unseen_noise = 0) {
  Machine machine(1, {});
  machine.all_series[0].nights = {{0, median(base), base}, {1, median(fresh), fresh}};
  machine.all_series[0].unseen_noise = unseen_noise;
  return machine.judge()[0];
}

const std::vector<double> steady{100, 100.2, 99.9, 100.1, 99.8};

TEST(TwoRuns, AnOddLaunchDoesNotHideAGrossSlowdown) {
  const Finding finding = compare({100, 104, 97, 260, 101}, {350, 362, 98, 344, 355});
  EXPECT_EQ(finding.verdict, Verdict::regression);
  EXPECT_NEAR(*finding.ratio, 350.0 / 101, 1e-9);
  EXPECT_NEAR(*finding.base, 101, 1e-9);
  EXPECT_EQ(finding.basis, Basis::launches);
}

TEST(TwoRuns, ManyDrawnPlacementsTellMoreThanOne) {
  const auto verdict = [](double factor) {
    Machine machine(1, {});
    MetricSeries& series = machine.all_series[0];
    series.has_drawn_placements = true;
    series.nights = {{0, 104}, {1, 104 * factor}};
    for (int launch = 0; launch < 20; ++launch) {
      series.nights[0].launches.push_back(launch % 2 == 0 ? 100 : 108);
      series.nights[1].launches.push_back(factor * series.nights[0].launches.back());
    }
    return machine.judge()[0].verdict;
  };
  EXPECT_EQ(verdict(1), Verdict::unchanged);
  EXPECT_EQ(verdict(1.12), Verdict::regression);
}

TEST(TwoRuns, LaunchesThatTakeTwoValuesAreNotAChange) {
  EXPECT_FALSE(is_red(compare({100, 101, 100, 99, 150}, {150, 151, 100, 149, 150})));
}

TEST(TwoRuns, TheThresholdSeparatesChangesFromTrifles) {
  EXPECT_EQ(compare(steady, times(steady, 1.08)).verdict, Verdict::regression);
  EXPECT_EQ(compare(steady, times(steady, 1.03)).verdict, Verdict::unchanged);
  EXPECT_EQ(compare(steady, times(steady, 0.9)).verdict, Verdict::improvement);
  EXPECT_EQ(compare({7, 7, 7}, {7, 7, 7}).verdict, Verdict::unchanged);
  EXPECT_EQ(compare({7, 7, 7}, {8, 8, 8}).verdict, Verdict::regression);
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
  EXPECT_NEAR(*compare({100}, {300}).ratio, 3, 1e-9);
  EXPECT_FALSE(compare({100}, {300}).ratio_low);
}

TEST(TwoRuns, ZerosAndExtremesGiveSoundFindings) {
  const std::vector<std::vector<double>> inputs{{0, 1}, {0, 0, 1, 1, 1}, {1e-300, 1e300}, steady};
  for (const auto& base : inputs) {
    for (const auto& fresh : inputs) EXPECT_TRUE(is_sound(compare(base, fresh), 0.05));
  }
  EXPECT_TRUE(judge_nights({}).empty());
}

TEST(TwoRuns, NoisyIdenticalRunsAreRarelyRedHoweverManyCases) {
  for (const std::size_t cases : {1, 5, 100}) {
    int red = 0;
    for (std::uint64_t seed = 0; seed < 40; ++seed) {
      Machine machine(cases, {.launch = 0.08, .night = 0.04}, seed);
      machine.live(2);
      red += any_red(machine) ? 1 : 0;
    }
    EXPECT_LE(red, 1) << cases << " cases";
  }
}

TEST(TwoRuns, ALargeSlowdownShowsThroughVeryNoisyLaunches) {
  Noise noise(2);
  int found = 0;
  for (int trial = 0; trial < 200; ++trial)
    found += is_red(compare(noise.launches(100, 0.2), noise.launches(250, 0.2)));
  EXPECT_GE(found, 180);
}

}  // namespace
}  // namespace kerf::test
