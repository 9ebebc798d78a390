// The gate's rates on seeded noise. The samples are small, to stay quick under sanitizers: they
// catch a method that has broken, and do not measure a rate.
#include <gtest/gtest.h>

#include "machine.hpp"
#include "verdict/statistics/nightly.hpp"

namespace kerf::test {
namespace {

constexpr Weather shared{.launch = 0.06, .night = 0.03, .shift = 0.06, .odd_launches = 0.03};
constexpr Weather quiet{.launch = 0.003, .night = 0.005};

// Of 60 nights, each after the shortest history that counts as long, which is the hardest.
template <typename Outcome>
int count_nights(std::size_t cases, const Weather& weather, Outcome outcome) {
  int count = 0;
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    Machine machine(cases, weather, seed);
    machine.live(long_history);
    machine.measure();
    count += outcome(machine);
  }
  return count;
}

bool any_red(const Machine& machine) {
  const auto findings = machine.judge();
  for (const Finding& finding : findings) EXPECT_TRUE(is_sound(finding, 0.05));
  return count_red(findings) > 0;
}

TEST(NightlyRates, AtMostOneUnchangedNightInThirtyIsRed) {
  EXPECT_LE(count_nights(12, shared, any_red), 2);
}

TEST(NightlyRates, ManyCasesDoNotMakeANightRed) {
  Machine machine(1000, {.launch = 0.05, .night = 0.05}, 1);
  machine.live(long_history);
  machine.measure();
  EXPECT_FALSE(any_red(machine));
}

TEST(NightlyRates, OneCaseSlowerByHalfIsUsuallyFlagged) {
  const auto found = [](Machine& machine) {
    machine.slow_down(0, 1.5);
    return is_red(machine.judge()[0]);
  };
  EXPECT_GE(count_nights(12, shared, found), 51);
}

TEST(NightlyRates, AWholeDeviceSlowerByHalfIsUsuallyFlagged) {
  const auto found = [](Machine& machine) {
    machine.measure(1.5);
    return any_red(machine);
  };
  EXPECT_GE(count_nights(12, shared, found), 51);
}

TEST(NightlyRates, AQuietDeviceRevealsEightPercent) {
  const auto found = [](Machine& machine) {
    machine.slow_down(0, 1.08);
    return is_red(machine.judge()[0]);
  };
  EXPECT_GE(count_nights(12, quiet, found), 57);
}

TEST(NightlyRates, ALastingSlowdownStaysRed) {
  Machine machine(6, shared, 1);
  machine.live(long_history);
  int red = 0;
  for (int night = 0; night < 40; ++night) {
    machine.measure();
    machine.slow_down(0, 2);
    const auto findings = machine.judge();
    red += is_red(findings[0]);
    machine.store(findings);
  }
  EXPECT_GE(red, 36);
}

TEST(NightlyRates, ASlowSpellThatTheDeviceHasShownBeforeStaysGreen) {
  Machine machine(6, {}, 1);
  machine.live(10);
  machine.live(20, 1.4);
  machine.live(20);
  for (int night = 0; night < 20; ++night) {
    machine.measure(1.4);
    const auto findings = machine.judge();
    EXPECT_EQ(count_red(findings), 0) << night;
    machine.store(findings);
  }
}

}  // namespace
}  // namespace kerf::test
