// The nightly gate and the history, on imported nights whose times the test chooses.
#include <fmt/core.h>

#include <map>
#include <random>

#include "base/text.hpp"
#include "support/sandbox.hpp"

namespace kerf::test {
namespace {

using testing::Contains;
using testing::Each;
using Levels = std::map<std::string, double>;

// Label: slow
class Nightly : public Sandbox {
 protected:
  // Five launches, each within 0.3% of its case's level.
  void night(const Levels& levels, Words words = {}, const Json& context = Json::object()) {
    for (int launch = 0; launch < 5; ++launch) {
      Json rows = Json::array();
      for (const auto& [name, level] : levels) {
        const double luck = 0.997 + 0.006 * static_cast<double>(random_() % 1000) / 1000;
        rows.push_back({{"name", name},
                        {"real_time", level * luck},
                        {"bytes_per_second", 1e9 / level / luck}});
      }
      words.push_back(fmt::format("launch{}.json", launch));
      write(words.back(), Json{{"context", context}, {"benchmarks", rows}}.dump());
    }
    words.insert(words.begin(), {"import", "--as-launches"});
    const Outcome outcome = kerf(words);
    ASSERT_EQ(outcome.code, 0) << outcome;
  }

  void nights(int count, const Levels& levels, const Words& words = {}) {
    for (int each = 0; each < count; ++each) night(levels, words);
  }

  Outcome compare(Words words = {}) const {
    words.insert(words.begin(), "compare");
    return kerf_json(words);
  }

  const Levels usual{{"a", 100}, {"b", 200}};
  const Levels slower{{"a", 200}, {"b", 200}};

 private:
  std::mt19937 random_{1};
};

TEST_F(Nightly, AFirstNightIsAllNewAndPassesAndSaysWhy) {
  night(usual);
  EXPECT_EQ(compare().code, 0);
  EXPECT_THAT(compare().column("comparisons", "verdict"), ElementsAre("new", "new"));
  EXPECT_THAT(kerf({"compare"}).out, HasSubstr("no earlier run"));
  EXPECT_THAT(sql("SELECT count(*) FROM launches"), ElementsAre("10"));
}

TEST_F(Nightly, AShortHistorySaysSoAndALongOneSuppliesTheNoise) {
  nights(3, usual);
  EXPECT_THAT(kerf({"compare"}).out, HasSubstr("is short"));
  EXPECT_EQ(compare().comparison("a")["basis"], "launches");
  nights(12, usual);
  EXPECT_THAT(kerf({"compare"}).out, Not(HasSubstr("is short")));
  const Json time = compare().comparison("a");
  EXPECT_EQ(time["basis"], "history");
  EXPECT_EQ(time["verdict"], "unchanged");
  EXPECT_LT(time["ratio_low"], time["ratio"]);
  EXPECT_LT(time["ratio"], time["ratio_high"]);
}

TEST_F(Nightly, ARegressionStaysRedAndOutOfTheBaselineUntilItIsAccepted) {
  nights(3, usual);
  for (int later = 0; later < 8; ++later) {
    night(slower);
    const Outcome outcome = compare();
    EXPECT_EQ(outcome.code, 1) << later;
    EXPECT_NEAR(outcome.comparison("a")["ratio"].get<double>(), 2, 0.02);
    EXPECT_EQ(outcome.comparison("a")["evidence"], 3);
  }
  EXPECT_THAT(kerf_json({"accept", "--reason", "more precise"}).column("accepted", "case"),
              ElementsAre("a"));
  EXPECT_EQ(compare().code, 0);
  night(slower);
  EXPECT_EQ(compare().verdict("a"), "unchanged");
  EXPECT_TRUE(refused(kerf({"accept", "--reason", "again"}), "no regression or missing case"));
  EXPECT_THAT(kerf({"history"}).out, HasSubstr("a: accepted at run 11: more precise"));
  night({{"a", 400}, {"b", 200}});
  EXPECT_EQ(compare().code, 1);
}

TEST_F(Nightly, NightsThatNobodyJudgedDoNotMakeTheGateForget) {
  nights(3, usual);
  night(slower);
  EXPECT_EQ(compare().code, 1);
  nights(6, slower);
  EXPECT_EQ(compare().code, 1);
  EXPECT_EQ(compare().comparison("a")["evidence"], 3);
}

TEST_F(Nightly, AcceptingAnEarlierRunLeavesALaterRegressionRed) {
  nights(3, usual);
  for (const double level : {200, 200, 400, 400, 400}) {
    night({{"a", level}, {"b", 200}});
    EXPECT_EQ(compare().code, 1);
  }
  EXPECT_EQ(kerf({"accept", "--run", "4", "--reason", "only the first"}).code, 0);
  EXPECT_EQ(compare().code, 1);
  EXPECT_EQ(compare().comparison("a")["evidence"], 2);
}

TEST_F(Nightly, AcceptTakesTheMainBranchsNewestRunAndNotAPullRequests) {
  nights(2, usual, {"--branch", "main"});
  night(slower, {"--branch", "main"});
  night({{"a", 100}, {"b", 400}}, {"--branch", "change"});
  EXPECT_THAT(kerf_json({"accept", "--reason", "r"}).column("accepted", "case"), ElementsAre("a"));
  EXPECT_THAT(kerf({"compare", "--main-branch", "master"}).err,
              HasSubstr("no run is on the main branch 'master'"));
}

TEST_F(Nightly, ASpellAcceptedAsNoiseIsLearnedAndTheBaselineKept) {
  const auto spell = [&] {
    int red = 0;
    for (int day = 0; day < 4; ++day) night(slower), red += compare().code;
    return red;
  };
  nights(15, usual);
  EXPECT_EQ(spell(), 4);
  nights(4, usual);
  EXPECT_EQ(kerf({"accept", "--noise", "--reason", "the backup job"}).code, 0);
  EXPECT_EQ(spell(), 0);
  EXPECT_EQ(compare().comparison("a")["evidence"], 26);
}

TEST_F(Nightly, NoiseLeavesOutTheRegressionsThatWereMendedBeforeIt) {
  const auto red_night = [&](const Levels& levels) {
    night(levels);
    EXPECT_EQ(compare().code, 1);
  };
  const Levels base{{"a", 100}, {"b", 200}, {"c", 300}};
  nights(10, base);
  for (int day = 0; day < 3; ++day) red_night({{"a", 200}, {"b", 400}, {"c", 300}});
  nights(6, base);
  red_night({{"a", 130}, {"b", 200}, {"c", 390}});
  red_night({{"a", 130}, {"b", 200}, {"c", 300}});
  nights(4, base);
  const auto accept = [&] {
    return kerf_json({"accept", "--noise", "--reason", "r"}).column("accepted", "case");
  };
  EXPECT_THAT(accept(), ElementsAre("a", "c"));
  EXPECT_THAT(accept(), ElementsAre("a", "b"));
}

TEST_F(Nightly, AnImportTakesTheCisBranchOnlyForAFreshFile) {
  write("fresh.json", R"({"benchmarks": [{"name": "a", "real_time": 1}]})");
  write(
      "old.json",
      R"({"context": {"date": "2020-01-01 00:00:00"}, "benchmarks": [{"name": "a", "real_time": 1}]})");
  EXPECT_THAT(kerf_json({"import", "fresh.json", "old.json"}, {{"GITHUB_REF_NAME", "change"}})
                  .column("runs", "branch"),
              ElementsAre("change", "null"));
}

TEST_F(Nightly, AMendedRegressionIsGreenAgain) {
  nights(3, usual);
  night(slower);
  EXPECT_EQ(compare().code, 1);
  night(usual);
  EXPECT_EQ(compare().verdict("a"), "unchanged");
}

TEST_F(Nightly, HistoryFindsAStepAndTheGateHoldsItThoughNobodyJudgedIt) {
  nights(15, usual, {"--commit", "aaaa1111"});
  nights(15, slower, {"--commit", "bbbb2222"});
  EXPECT_EQ(compare().code, 1);
  const Outcome history = kerf_json({"history", "^a"});
  const Json& series = history.list("series").at(0);
  EXPECT_EQ(series["points"].size(), 30);
  ASSERT_EQ(series["changes"].size(), 1);
  EXPECT_EQ(series["changes"][0]["run"], 16);
  EXPECT_NEAR(series["changes"][0]["ratio"].get<double>(), 2, 0.02);
  EXPECT_THAT(kerf({"history"}).out,
              AllOf(HasSubstr("▁▁██"), HasSubstr("at run 16, commits aaaa1111..bbbb2222")));
}

TEST_F(Nightly, HistoryReportsDriftThatNoNightShows) {
  for (int day = 0; day < 30; ++day) night({{"a", 100 + 0.6 * day}});
  EXPECT_EQ(compare().list("comparisons").size(), 1);
  const Json series = kerf_json({"history"}).list("series").at(0);
  EXPECT_THAT(series["changes"], testing::IsEmpty());
  EXPECT_NEAR(series["drift"]["ratio"].get<double>(), 1.174, 0.02);
}

TEST_F(Nightly, HistoryFollowsGitsOrderWhereItKnowsEveryCommit) {
  const Outcome git =
      execute({"sh", "-c",
               "git init -q; for n in 1 2; do git -c user.name=t -c user.email=t@example.com "
               "commit -qm $n --allow-empty; git rev-parse HEAD; done"});
  const Words commits = split(trimmed(git.out), '\n');
  nights(4, slower, {"--commit", commits.at(1)});
  nights(4, usual, {"--commit", commits.at(0).substr(0, 12)});  // measured later, as in a bisection
  const Json change = kerf_json({"history", "^a"}).list("series").at(0)["changes"].at(0);
  EXPECT_EQ(change["run"], 1);
  EXPECT_EQ(change["commit_after"], commits[1]);
  EXPECT_GT(change["ratio"], 1.9);
}

TEST_F(Nightly, OtherBranchesTrialsAndTestbedsStayOutOfTheBaseline) {
  nights(2, usual, {"--branch", "trunk"});
  night(usual);
  nights(4, slower, {"--branch", "feature"});
  EXPECT_EQ(compare().code, 1) << "a branch is judged against the main one";
  nights(4, slower, {"--branch", "trunk", "--no-history"});
  nights(4, slower, {"--branch", "trunk", "--testbed", "beta"});
  EXPECT_EQ(compare().comparison("a")["evidence"], 3);
  EXPECT_EQ(compare().code, 0);
  night(usual, {"--branch", "trunk"});
  EXPECT_EQ(compare().comparison("a")["evidence"], 3);
  EXPECT_EQ(compare().verdict("a"), "unchanged");
  EXPECT_NEAR(compare({"--main-branch", "feature"}).comparison("a")["ratio"], 0.5, 0.01);
  EXPECT_EQ(compare({"--testbed", "beta"}).json["run"]["id"], 15);
  EXPECT_THAT(kerf_json({"history", "^a"}).column("series", "testbed"), ElementsAre("", "beta"));
}

TEST_F(Nightly, RunsAreOrderedByDateAndNotByArrival) {
  night(slower, {"--label", "x"}, {{"date", "2031-01-02T00:00:00+00:00"}});
  night(usual, {"--label", "x"}, {{"date", "2031-01-01T00:00:00+00:00"}});
  EXPECT_EQ(kerf_json({"show", "x"}).json["run"]["id"], 1);
  EXPECT_EQ(compare().verdict("a"), "regression");
}

TEST_F(Nightly, AVanishedCaseStaysMissingUntilItIsAcceptedAndOutranksARegression) {
  nights(2, usual);
  for (int later = 0; later < 2; ++later) {
    night({{"a", 200}});
    EXPECT_EQ(compare().code, 3);
    EXPECT_EQ(compare().verdict("b"), "missing");
  }
  EXPECT_EQ(kerf({"accept", "^b$", "--reason", "removed"}).code, 0);
  EXPECT_EQ(compare().code, 1);
}

TEST_F(Nightly, ARenameJoinsTheHistoriesOfACaseOrAFamily) {
  nights(3, {{"old/n:1", 100}, {"old/n:2", 100}, {"older", 100}});
  night({{"new/n:1", 200}, {"new/n:2", 100}, {"older", 100}});
  EXPECT_EQ(compare().code, 3);
  EXPECT_EQ(kerf({"accept", "--reason", "taken for a removal at first"}).code, 0);
  EXPECT_THAT(kerf_json({"accept", "--rename", "old", "new"}).column("renamed", "to"),
              ElementsAre("new/n:1", "new/n:2"));
  for (const Outcome& outcome : {compare(), compare({"1", "4"})}) {
    EXPECT_THAT(outcome.column("comparisons", "verdict"),
                ElementsAre("regression", "unchanged", "unchanged"));
  }
  EXPECT_EQ(kerf_json({"history", "new/n:2"}).list("series").at(0)["points"].size(), 4);
  EXPECT_TRUE(
      refused(kerf({"accept", "--rename", "absent", "x"}), "no stored case is named 'absent'"));
}

TEST_F(Nightly, APolicySetsThresholdsMutesCasesAndGatesOtherMetrics) {
  nights(3, usual);
  night(slower, {"--no-history"});
  EXPECT_EQ(compare({"--threshold", "150%"}).code, 0);
  write("kerf.yaml", "rules:\n  - {case: ^a$, threshold: 150%}\n");
  EXPECT_EQ(compare().code, 0);
  write("kerf.yaml", "rules:\n  - {case: ^a$, device: elsewhere, mute: true}\n");
  EXPECT_EQ(compare().code, 1);
  write("kerf.yaml", "rules:\n  - {case: ^a$, mute: true}\n");
  EXPECT_EQ(compare().code, 0);
  EXPECT_THAT(kerf({"compare"}).out, HasSubstr("regression (muted)"));
  write("kerf.yaml",
        "rules:\n  - {metric: time, mute: true}\n  - {metric: bytes_per_second, threshold: 10%}\n");
  const Json rate = compare().comparison("a", "bytes_per_second");
  EXPECT_EQ(rate["verdict"], "regression") << "higher is better";
  EXPECT_NEAR(rate["ratio"].get<double>(), 0.5, 0.01);
  EXPECT_LT(rate["ratio_low"], rate["ratio_high"]);
  write("other.yaml", "rules: [{metric: tiem, mute: true}]");
  EXPECT_THAT(compare({"--policy", "other.yaml"}).err, HasSubstr("the metric 'tiem'"));
  EXPECT_EQ(compare().code, 1);
}

TEST_F(Nightly, ADeviceThatSlowsAsAWholeIsSaidOnceWithWhatElseChanged) {
  Levels levels;
  for (int index = 0; index < 8; ++index) levels[fmt::format("case{}", index)] = 100;
  for (int day = 0; day < 3; ++day) night(levels, {}, {{"host_name", "old-box"}});
  for (auto& level : levels) level.second *= 1.5;
  night(levels, {}, {{"host_name", "new-box"}});
  EXPECT_THAT(compare().column("comparisons", "verdict"), Each("regression"));
  EXPECT_THAT(kerf({"compare"}).out, AllOf(HasSubstr("8 of 8 cases"), Not(HasSubstr("case0")),
                                           HasSubstr("also changed: host old-box → new-box")));
  EXPECT_THAT(kerf({"compare", "--all"}).out, HasSubstr("case0"));
}

TEST_F(Nightly, AnInconclusiveVerdictPassesAndSaysWhatCouldHaveBeenSeen) {
  for (int day = 0; day < 16; ++day) night({{"a", 100.0 + (day * 7 % 5) * 10}});
  EXPECT_EQ(compare().verdict("a"), "inconclusive");
  EXPECT_EQ(compare().code, 0);
  EXPECT_GT(compare().comparison("a")["detectable"], 1.2);
  EXPECT_THAT(kerf({"compare"}).out, HasSubstr("was too small to see"));
}

TEST_F(Nightly, ASuspectIsGreenAndShownInEveryFormatUntilTheNextNightConfirmsIt) {
  int day = 0;
  const auto file = [&](double time) {
    const Json rows{{{"name", "a"}, {"real_time", time + 0.1 * (day % 5)}}};
    const Json context{{"date", fmt::format("2021-03-{:02}T12:00:00Z", ++day)}};
    std::string name = fmt::format("{}.json", day);
    write(name, Json{{"context", context}, {"benchmarks", rows}}.dump());
    return name;
  };
  for (int each = 0; each < 20; ++each) file(each == 9 ? 130 : 100);
  kerf({"import", "."});
  EXPECT_EQ(compare().comparison("a")["suspect"], false);

  kerf({"import", file(130)});
  const Outcome first = compare();
  EXPECT_EQ(first.code, 0);
  EXPECT_EQ(first.verdict("a"), "inconclusive");
  EXPECT_EQ(first.comparison("a")["suspect"], true);
  for (const char* format : {"text", "markdown"}) {
    EXPECT_THAT(kerf({"compare", "--format", format}).out,
                AllOf(HasSubstr("inconclusive (suspect)"), HasSubstr("1 suspect")));
  }
  EXPECT_THAT(kerf({"compare", "--format", "junit"}).out,
              AllOf(HasSubstr("<skipped"), HasSubstr("(suspect)"), Not(HasSubstr("<failure"))));
  write("strict.yaml", "fail_on_suspects: true");
  std::filesystem::copy_file(path("kerf.db"), path("strict.db"));
  EXPECT_EQ(compare({"--policy", "strict.yaml", "--db", "strict.db"}).code, 1);

  kerf({"import", file(130)});
  const Outcome second = compare();
  EXPECT_EQ(second.code, 1);
  EXPECT_EQ(second.comparison("a")["suspect"], false);
  EXPECT_THAT(second.comparison("a")["message"], HasSubstr("2 nights in a row were 30% worse"));
  EXPECT_EQ(compare({"--run", "21"}).comparison("a")["suspect"], true);
}

TEST_F(Nightly, LosingAnImprovementThatNobodyAcceptedIsARegression) {
  nights(8, slower);
  nights(5, usual);
  night(slower);
  EXPECT_EQ(compare().verdict("a"), "regression");
}

TEST_F(Nightly, AReadOnlyDatabaseIsJudgedWithAWarning) {
  night(usual);
  night(slower);
  std::filesystem::permissions(path("kerf.db"), std::filesystem::perms::owner_read);
  const Outcome outcome = unprivileged({"compare"});
  EXPECT_EQ(outcome.code, 1);
  EXPECT_THAT(outcome.err, HasSubstr("not recorded"));
}

TEST_F(Nightly, AnImportStoresARunForEachFileOrNothingAtAll) {
  night(usual);
  write("bad.json", "{");
  EXPECT_TRUE(refused(kerf({"import", "launch0.json", "bad.json"}), "bad.json"));
  EXPECT_THAT(
      kerf_json({"import", "launch0.json", "launch1.json", "--device", "box"}).column("runs", "id"),
      ElementsAre("2", "3"));
  EXPECT_THAT(compare().column("comparisons", "device"), Each("box"));
  EXPECT_THAT(compare().column("comparisons", "verdict"), Not(Contains("missing")));
}

}  // namespace
}  // namespace kerf::test
