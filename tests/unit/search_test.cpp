// The tuner's strategies, on costs that are formulas.
#include "runner/search/search.hpp"

#include <gmock/gmock.h>

#include <cmath>

#include "base/error.hpp"
#include "runner/search/model.hpp"

namespace kerf::test {
namespace {

using search::Setting;
using search::Strategy;

std::vector<search::Axis> numbered_axes(std::size_t count, int values) {
  search::Axis axis;
  for (int value = 1; value <= values; ++value) axis.values.push_back(std::to_string(value));
  return {count, axis};
}

// It is 1 where every axis has its eighth value, and the earlier axes count more.
std::optional<double> bowl(const Setting& setting) {
  double cost = 1;
  for (std::size_t at = 0; at < setting.size(); ++at)
    cost += std::pow((static_cast<double>(setting[at]) - 7) / static_cast<double>(2 + 2 * at), 2);
  return cost;
}

std::vector<Setting> settings_in(const search::Minimum& found) {
  std::vector<Setting> settings;
  for (const search::Trial& trial : found.trials) settings.push_back(trial.setting);
  return settings;
}

TEST(Search, EachStrategyTriesEveryAllowedSettingOnceAndThenEnds) {
  const auto is_allowed = [](const Setting& each) { return each[0] != each[1]; };
  for (const Strategy strategy : {Strategy::model, Strategy::random, Strategy::exhaustive}) {
    const auto tried =
        settings_in(search::minimise(numbered_axes(2, 5), is_allowed, bowl, 100, 1, strategy));
    EXPECT_EQ(tried.size(), 20);
    EXPECT_EQ(std::set(tried.begin(), tried.end()).size(), 20);
    EXPECT_THAT(tried, testing::Each(testing::Truly(is_allowed)));
    EXPECT_EQ(std::ranges::is_sorted(tried), strategy == Strategy::exhaustive);
  }
}

TEST(Search, TheSameSeedAndCostsGiveTheSameSearch) {
  const auto with = [](std::uint64_t seed) {
    return settings_in(search::minimise(numbered_axes(4, 10), {}, bowl, 25, seed));
  };
  EXPECT_EQ(with(3), with(3));
  EXPECT_NE(with(3), with(4));
}

TEST(Search, TheModelBeatsChanceInABillionSettingsOfWhichOneInAThousandIsAllowed) {
  const auto is_allowed = [](const Setting& each) {
    return each[6] == each[0] && each[7] == each[1] && each[8] == each[2];
  };
  const auto least = [&](Strategy strategy) {
    const auto found = search::minimise(numbered_axes(9, 10), is_allowed, bowl, 50, 1, strategy);
    EXPECT_EQ(found.trials.size(), 50);
    EXPECT_THAT(settings_in(found), testing::Each(testing::Truly(is_allowed)));
    return *found.best->cost - 1;
  };
  EXPECT_LT(least(Strategy::model), least(Strategy::random) / 2);
}

TEST(Search, TheModelLearnsWhichSettingsFail) {
  const auto cost = [](const Setting& each) {
    return each[0] + each[1] > 9 ? std::nullopt : bowl(each);
  };
  const auto failures = [&](Strategy strategy) {
    const auto found = search::minimise(numbered_axes(5, 12), {}, cost, 60, 1, strategy);
    EXPECT_TRUE(found.best->cost);
    return std::ranges::count_if(found.trials, [](const auto& each) { return !each.cost; });
  };
  EXPECT_LT(failures(Strategy::model), failures(Strategy::random) * 2 / 3);
}

TEST(Search, ASettingOneAxisFromTheBestIsTriedHoweverLittleTheModelExpectsOfIt) {
  const Setting surprise{0, 7, 7, 7};
  const auto cost = [&](const Setting& each) { return each == surprise ? 0.5 : bowl(each); };
  EXPECT_EQ(search::minimise(numbered_axes(4, 8), {}, cost, 140, 1).best->setting, surprise);
}

TEST(Search, ACostThatIsNoNumberFailsAndAnEmptySpaceIsRefused) {
  const auto axes = numbered_axes(2, 4);
  EXPECT_FALSE(search::minimise(
                   axes, {}, [](const Setting&) { return NAN; }, 12, 1)
                   .best);
  EXPECT_THROW(search::minimise(
                   axes, [](const Setting&) { return false; }, bowl, 12, 1),
               Error);
}

TEST(Search, AnAxisThatTheCostIgnoresHasNoShare) {
  const auto axes = numbered_axes(3, 10);
  const auto cost = [](const Setting& each) { return bowl({each[0], each[1]}); };
  const auto shares =
      search::importance(axes, search::minimise(axes, {}, cost, 60, 1, Strategy::random).trials);
  EXPECT_GT(shares.at(0), 2 * shares.at(1));
  EXPECT_GT(shares.at(1), 0.05);
  EXPECT_LT(shares.at(2), 0.01);
}

}  // namespace
}  // namespace kerf::test
