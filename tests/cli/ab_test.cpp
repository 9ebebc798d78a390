// `kerf ab` and `kerf noise`.
#include <set>

#include "base/text.hpp"
#include "support/sandbox.hpp"

namespace kerf::test {
namespace {

class Ab : public Sandbox {
 protected:
  Outcome ab(const Words& words, const Environment& variables = {}) const {
    Words all{"ab",  plugin("adjustable"),  "--sample-time", "5ms", "--warm-up",
              "1ms", "--enqueue-threshold", "1000000%"};
    all.insert(all.end(), words.begin(), words.end());
    return kerf_json(all, variables);
  }
};

// Label: slow
TEST_F(Ab, FlagsASlowerSideAndStoresBothOutsideTheHistory) {
  run({plugin("adjustable")});
  const Outcome outcome = ab({"--env-a", "WORK=2000", "--env-b", "WORK=200000", "--budget", "5m",
                              "--env-a", "A_TOKEN=sesame", "--env-b", "A_TOKEN=sesame"},
                             {{"POCL_API_KEY", "sesame"}});
  EXPECT_THAT(outcome.out + read("kerf.db"), Not(HasSubstr("sesame")));
  EXPECT_EQ(outcome.code, 1) << outcome;
  const Json& time = outcome.comparison("one");
  EXPECT_EQ(time["verdict"], "regression");
  EXPECT_LT(time["evidence"], 40) << "it stops once the verdict is clear";
  EXPECT_THAT(time["context_changes"],
              ElementsAre(Json{{"key", "env.WORK"}, {"before", "2000"}, {"after", "200000"}}));
  EXPECT_THAT(kerf_json({"show"}).column("results", "side"), ElementsAre("a", "b"));
  EXPECT_EQ(kerf_json({"compare"}).json["run"]["id"], 1);
  EXPECT_EQ(kerf_json({"history"}).list("series").at(0)["points"].size(), 1);
}

TEST_F(Ab, EachPairIsTwoFreshWorkersAndAGivenNumberOfPairsIsExact) {
  std::filesystem::copy(plugin("adjustable"), path("rebuilt.so"));
  const Outcome outcome = ab({"rebuilt.so", "--launches", "3"}, {{"TRACE", "trace"}});
  EXPECT_EQ(outcome.comparison("one")["evidence"], 3) << outcome;
  const Words lines = split(trimmed(read("trace")), '\n');
  EXPECT_EQ(lines.size(), 6);
  EXPECT_EQ(std::set(lines.begin(), lines.end()).size(), 6);
}

// Label: slow
TEST_F(Ab, ASpentBudgetEndsItAfterTheFewestPairs) {
  const Outcome outcome = ab({plugin("adjustable"), "--threshold", "0%", "--budget", "1ms"});
  EXPECT_EQ(outcome.comparison("one")["evidence"], 6) << outcome;
}

TEST_F(Ab, NewRemovedBrokenAndMendedCasesEachGetTheirVerdict) {
  const Outcome outcome =
      ab({"--launches", "2", "--env-a", "CASES=gone breaks mended", "--env-a", "BROKEN=mended",
          "--env-b", "CASES=added breaks mended", "--env-b", "BROKEN=breaks"});
  EXPECT_EQ(outcome.code, 3);
  EXPECT_EQ(outcome.verdict("gone"), "missing");
  EXPECT_EQ(outcome.verdict("added"), "new");
  EXPECT_EQ(outcome.verdict("breaks"), "broken");
  EXPECT_EQ(outcome.verdict("mended"), "new");
}

// Label: slow
TEST_F(Ab, ComparesOneBuildOnTwoDrivers) {
  const Outcome outcome =
      ab({"--launches", "1", "--icd-a", "vendors/pocl.icd", "--icd-b", plugin("fake_driver")});
  ASSERT_EQ(outcome.code, 0) << outcome;
  EXPECT_THAT(outcome.column("results", "device"),
              ElementsAre(HasSubstr("opencl/pocl"), "Card [opencl/fake]"));
  EXPECT_THAT(outcome.comparison("one")["context_changes"].dump(), HasSubstr("driver_version"));
}

// Label: slow
TEST_F(Ab, NoiseReportsItsTrialsAndWhatEachCaseCanRevealAndStoresNothing) {
  const Outcome outcome =
      execute(quick("noise", {plugin("adjustable"), "--trials", "2", "--launches", "6"}),
              {{"TRACE", "trace"}});
  ASSERT_EQ(outcome.code, 0) << outcome;
  EXPECT_EQ(split(trimmed(read("trace")), '\n').size(), 2 * 6 * 2);
  EXPECT_EQ(outcome.json["false_alarm_rate"], outcome.json["red_trials"].get<double>() / 2);
  EXPECT_THAT(outcome.column("cases", "metric"), ElementsAre("enqueue", "time"));
  EXPECT_GT(outcome.list("cases")[1]["detectable"], 1.05);
  EXPECT_FALSE(std::filesystem::exists(path("kerf.db")));
}

TEST_F(Ab, TwoPairsGiveNoAbsurdFigures) {
  const Outcome outcome = execute(quick(
      "ab", {plugin("adjustable"), "--env-b", "WORK=3000", "--launches", "2", "--format", "text"}));
  EXPECT_THAT(outcome.out, AllOf(HasSubstr("one"), Not(testing::ContainsRegex("[0-9]{9}×"))));
}

}  // namespace
}  // namespace kerf::test
