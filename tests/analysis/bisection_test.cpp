#include "verdict/statistics/bisection.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <map>
#include <random>
#include <set>

namespace kerf::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using Commits = std::vector<std::string>;

// The commits "0" to "N", whose times are scripted.
class ScriptedCommits : public testing::Test {
 protected:
  static constexpr double threshold = 0.05;

  void make(int last, const std::map<int, double>& factors) {
    line.clear();
    double time = 1;
    for (int number = 0; number <= last; ++number) {
      if (factors.contains(number)) time *= factors.at(number);
      times[line.emplace_back(std::to_string(number))] = time;
    }
  }

  static PairReading sure(double ratio) {
    return {ratio, ratio > 1 + threshold         ? Verdict::regression
                   : ratio < 1 / (1 + threshold) ? Verdict::improvement
                                                 : Verdict::unchanged};
  }

  // Each step as its commits, joined by bars.
  Commits search() {
    const CommitProbe probe{
        [&](const std::string& before, const std::string& after,
            std::size_t attempt) -> std::optional<PairReading> {
          tried.insert({before, after});
          if (broken.contains(before) || broken.contains(after)) return std::nullopt;
          const auto lie = lies.find(before + " " + after + " " + std::to_string(attempt));
          return lie != lies.end() ? lie->second : read(times.at(after) / times.at(before));
        },
        [&](const std::string& /*parent*/, const std::string& commit) { return merged[commit]; }};
    const PairReading whole = *probe.compare(line.front(), line.back(), 0);
    steps = find_commit_steps(line, whole, threshold, probe);
    unexplained = unexplained_ratio(whole, steps, threshold);
    Commits names;
    for (const CommitStep& step : steps) {
      std::string& name = names.emplace_back();
      for (const std::string& commit : step.commits) name += (name.empty() ? "" : "|") + commit;
    }
    return names;
  }

  Commits line;
  std::map<std::string, double> times;
  std::set<std::string> broken;
  std::map<std::string, Commits> merged;
  std::map<std::string, PairReading> lies;  // by "BEFORE AFTER ATTEMPT"
  std::function<PairReading(double)> read = sure;

  std::set<std::string> tried;
  std::vector<CommitStep> steps;
  std::optional<double> unexplained;
};

TEST_F(ScriptedCommits, OneStepIsFoundWhereverItIsWithFewBuilds) {
  for (int at = 1; at <= 64; ++at) {
    make(64, {{at, 1.2}});
    tried.clear();
    EXPECT_THAT(search(), ElementsAre(std::to_string(at)));
    EXPECT_LE(tried.size(), 2 + 6);
    EXPECT_NEAR(steps.at(0).reading.ratio, 1.2, 1e-9);
    EXPECT_FALSE(unexplained);
  }
}

TEST_F(ScriptedCommits, ALevelRangeBlamesNobodyAndBuildsOnlyItsEnds) {
  make(20, {{7, 1.02}});
  EXPECT_THAT(search(), IsEmpty());
  EXPECT_THAT(tried, ElementsAre("0", "20"));
  EXPECT_FALSE(unexplained);
}

TEST_F(ScriptedCommits, StepsThatCancelInPartAreBothNamed) {
  for (const int faster : {2, 6, 19}) {
    make(24, {{5, 1.5}, {faster, 0.8}});
    EXPECT_THAT(search(), testing::UnorderedElementsAre("5", std::to_string(faster)));
    EXPECT_EQ(steps.at(faster < 5 ? 0 : 1).reading.verdict, Verdict::improvement);
  }
}

TEST_F(ScriptedCommits, BrokenCommitsWidenAStepOnlyWhereTheyComeJustBeforeIt) {
  make(24, {{6, 1.15}, {18, 1.15}});
  broken = {"12", "7", "16", "17"};
  EXPECT_THAT(search(), ElementsAre("6", "16|17|18"));
  broken = {"6"};
  EXPECT_THAT(search(), ElementsAre("6|7", "18"));
}

TEST_F(ScriptedCommits, CreepBlamesNobodyAndIsLeftUnexplained) {
  std::map<int, double> factors;
  for (int at = 1; at <= 16; ++at) factors[at] = 1.02;
  make(16, factors);
  EXPECT_THAT(search(), IsEmpty());
  EXPECT_NEAR(unexplained.value_or(0), std::pow(1.02, 16), 1e-9);
  factors[3] = 2;
  make(16, factors);
  EXPECT_THAT(search(), ElementsAre("3"));
  EXPECT_NEAR(unexplained.value_or(0), std::pow(1.02, 15), 1e-9);
}

TEST_F(ScriptedCommits, OneFalseAlarmBlamesNobody) {
  make(2, {{2, 1.2}});
  lies["0 1 0"] = sure(1.3);
  EXPECT_THAT(search(), ElementsAre("2"));
}

TEST_F(ScriptedCommits, OneDoubtfulReadingLosesNoStep) {
  make(4, {{1, 1.2}});
  lies["0 2 0"] = {1, Verdict::inconclusive};
  lies["0 1 0"] = {1.01, Verdict::inconclusive};
  EXPECT_THAT(search(), ElementsAre("1"));
}

TEST_F(ScriptedCommits, AStepThatNoReadingEstablishesIsNotNamed) {
  make(4, {{3, 1.2}});
  read = [](double ratio) { return PairReading{ratio, Verdict::inconclusive}; };
  EXPECT_THAT(search(), IsEmpty());
}

TEST_F(ScriptedCommits, AMergeIsNamedOnlyIfItsBranchDoesNotExplainIt) {
  make(8, {{5, 1.3}});
  merged["5"] = {"2", "a", "b", "c"};
  times.insert({{"a", 1}, {"b", 1.3}, {"c", 1.3}});
  EXPECT_THAT(search(), ElementsAre("b"));
  times["b"] = times["c"] = 1.06;
  EXPECT_THAT(search(), ElementsAre("5"));
  broken = {"c"};
  EXPECT_THAT(search(), ElementsAre("5"));
}

TEST_F(ScriptedCommits, TwoStepsAreNamedExactlyThroughNoise) {
  std::mt19937 random(1);
  read = [&](double ratio) {
    constexpr double error = 0.025;
    const double seen = std::log(ratio) + std::normal_distribution(0.0, error)(random);
    PairReading reading = sure(std::exp(seen));
    if (std::abs(seen) < 4 * error) reading.verdict = Verdict::inconclusive;
    return reading;
  };
  int exact = 0;
  for (int trial = 0; trial < 500; ++trial) {
    const int first = 1 + trial % 11;
    const int second = 12 + trial % 12;
    make(23, {{first, 1.15}, {second, 1.15}});
    exact += search() == Commits{std::to_string(first), std::to_string(second)} ? 1 : 0;
  }
  EXPECT_GE(exact, 490);
}

}  // namespace
}  // namespace kerf::test
