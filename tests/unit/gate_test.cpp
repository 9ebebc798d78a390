#include <gmock/gmock.h>

#include "base/error.hpp"
#include "report/verdict_wording.hpp"
#include "results/history/run_reference.hpp"
#include "results/history/series.hpp"
#include "verdict/gate/two_runs.hpp"

namespace kerf::test {
namespace {

using Branches = std::vector<std::optional<std::string>>;

std::vector<Run> runs_on(const Branches& branches) {
  std::vector<Run> runs;
  for (const auto& branch : branches) runs.push_back({.branch = branch});
  return runs;
}

TEST(MainBranch, IsFoundWhateverTheProjectCallsIt) {
  EXPECT_EQ(main_branch(runs_on({"feature", "feature", "master"}), {}), "master");
  EXPECT_EQ(main_branch(runs_on({"feature", "production", "production"}), {}), "production");
  EXPECT_EQ(main_branch(runs_on({"stable", "feature"}), {}), "stable");
  EXPECT_EQ(main_branch(runs_on({std::nullopt, std::nullopt, "feature"}), {}), std::nullopt);
  EXPECT_EQ(main_branch(runs_on({"main", "next"}), "next"), "next");
  Branches established(5, "production");
  established.emplace_back("develop");
  EXPECT_EQ(main_branch(runs_on(established), {}), "production");
  established.resize(12, "develop");
  EXPECT_EQ(main_branch(runs_on(established), {}), "develop");
  std::vector<kerf::Run> recorded = runs_on({"main", "release"});
  recorded[1].context["default_branch"] = "release";
  EXPECT_EQ(main_branch(recorded, {}), "release");
}

TEST(RunReference, MeansAnIdAPositionOrTheNewestOfAName) {
  const std::vector<kerf::Run> runs{{.id = 3, .label = "nightly", .commit = "abcdef12"},
                                    {.id = 1, .label = "3", .branch = "main"},
                                    {.id = 2, .label = "nightly"}};
  for (const auto& [reference, id] : {std::pair{"latest", 2},
                                      {"latest~2", 3},
                                      {"3", 3},
                                      {"nightly", 2},
                                      {"abcd", 3},
                                      {"main", 1}}) {
    EXPECT_EQ(find_run(runs, reference).id, id) << reference;
  }
  for (const char* absent : {"latest~3", "latest~x", "4", "abc", ""})
    EXPECT_THROW(find_run(runs, absent), Error) << absent;
}

Result measured(double time_ns, double enqueue_ns = 10e3, const char* version = "1",
                DeviceType type = DeviceType::gpu) {
  Result result{.definition = {"case"}, .device = {.type = type, .driver_version = version}};
  for (const double luck : {1.0, 1.001, 0.999, 1.002, 0.998}) {
    result.launches.push_back(
        {.medians = {time_ns * luck, {}, 2 * time_ns * luck, enqueue_ns * luck}});
  }
  return result;
}

std::vector<Comparison> compare(const std::vector<Result>& base, const std::vector<Result>& fresh,
                                const Policy& policy = {}, const Context& context = {}) {
  return compare_runs({{.context = context}, base}, {{.context = context}, fresh}, {}, policy);
}

TEST(TwoRuns, TimesFromDifferentClocksAreNotCompared) {
  Result on_wall = measured(100);
  on_wall.clock = Clock::wall;
  const Comparison time = compare({measured(100)}, {on_wall}).at(0);
  EXPECT_EQ(time.verdict, Verdict::missing);
  EXPECT_EQ(time.ratio, std::nullopt);
  EXPECT_THAT(time.changes, testing::ElementsAre(ContextChange{"clock", "device", "wall"}));
}

TEST(TwoRuns, EachDriverVersionIsHeldAgainstItsOwnOrItsPredecessor) {
  const auto comparisons = compare({measured(100, 1, "3.1"), measured(20, 1, "7.1")},
                                   {measured(40, 1, "7.2"), measured(100, 1, "3.1")});
  ASSERT_EQ(comparisons.size(), 4);
  EXPECT_DOUBLE_EQ(*comparisons[0].ratio, 2);
  EXPECT_THAT(comparisons[0].changes,
              testing::ElementsAre(ContextChange{"driver_version", "7.1", "7.2"}));
  EXPECT_EQ(comparisons[2].verdict, Verdict::unchanged);
}

TEST(TwoRuns, OnACpuTheEnqueueTimeMustGrowTenfoldOrByHalfAMillisecond) {
  const auto verdict = [](DeviceType type, double before, double after, const Policy& policy = {}) {
    return compare({measured(100, before, "1", type)}, {measured(100, after, "1", type)}, policy)
        .at(1)
        .verdict;
  };
  EXPECT_EQ(verdict(DeviceType::gpu, 2e3, 14e3), Verdict::regression);
  EXPECT_NE(verdict(DeviceType::cpu, 2e3, 14e3), Verdict::regression);
  EXPECT_EQ(verdict(DeviceType::cpu, 2e3, 14e3, {.enqueue_threshold = 0.5}), Verdict::regression);
  EXPECT_EQ(verdict(DeviceType::cpu, 2e3, 30e3), Verdict::regression);
  EXPECT_EQ(verdict(DeviceType::cpu, 500e3, 2000e3), Verdict::regression);
}

TEST(TwoRuns, ACounterThatLeavesZeroOrARateThatReachesItIsARegression) {
  const auto judged = [](Better better, double before, double after) {
    std::array results{measured(100), measured(100)};
    for (Launch& launch : results[0].launches) launch.metrics = {{"count", "", better, before}};
    for (Launch& launch : results[1].launches) launch.metrics = {{"count", "", better, after}};
    return compare({results[0]}, {results[1]}, {.rules = {{.metric = "count", .threshold = 0.05}}})
        .at(2);
  };
  EXPECT_EQ(judged(Better::lower, 0, 500).verdict, Verdict::regression);
  EXPECT_EQ(judged(Better::lower, 0, 500).base, 0);
  EXPECT_EQ(judged(Better::higher, 100, 0).verdict, Verdict::regression);
  EXPECT_EQ(judged(Better::lower, 0, 0).verdict, Verdict::unchanged);
}

TEST(TwoRuns, AVirtualCpuMayMoveByHalfWithoutBeingAccused) {
  const auto verdict = [](double after, const Context& context) {
    return compare({measured(100, 1, "1", DeviceType::cpu)},
                   {measured(after, 1, "1", DeviceType::cpu)}, {}, context)
        .at(0)
        .verdict;
  };
  EXPECT_EQ(verdict(150, {}), Verdict::regression);
  EXPECT_EQ(verdict(150, {{"virtual_machine", "yes"}}), Verdict::inconclusive);
  EXPECT_EQ(verdict(250, {{"virtual_machine", "yes"}}), Verdict::regression);
}

TEST(BisectCommand, AsksForTheModesInItsCasesName) {
  const auto command_for = [](const Case& definition) {
    Comparison red{{definition.name, "gpu"}, {Verdict::regression}, Policy().threshold};
    red.commits = {"good", "bad", "k.yaml"};
    return bisect_command(red);
  };
  using testing::HasSubstr;
  EXPECT_THAT(command_for({"k"}), HasSubstr("gpu --build"));
  EXPECT_THAT(command_for(in_cold_mode({"k"})), HasSubstr("gpu --cache cold --build"));
  EXPECT_THAT(command_for(in_sustained_mode({"k"})), HasSubstr("gpu --sustained --build"));
  EXPECT_THAT(command_for(in_sustained_mode(in_cold_mode({"k"}))),
              HasSubstr("gpu --cache cold --sustained --build"));
}

}  // namespace
}  // namespace kerf::test
