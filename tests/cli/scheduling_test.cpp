// How a run spends its time: shared workers, extra launches, a budget, and several GPUs at once.
#include <set>

#include "base/text.hpp"
#include "support/sandbox.hpp"

namespace kerf::test {
namespace {

using testing::Each;
using testing::Gt;
using testing::SizeIs;

// Label: slow
class Scheduling : public Sandbox {
 protected:
  // The worker of each such event, in order.
  Words traced(const std::string& event) const {
    Words workers;
    for (const std::string& line : split(read("trace"), '\n')) {
      if (line.starts_with(event)) workers.push_back(line.substr(event.size()));
    }
    return workers;
  }

  static std::size_t distinct(const Words& words) {
    return std::set(words.begin(), words.end()).size();
  }

  static Environment two_gpus() {
    return {{"POCL_DEVICES", "pthread pthread cpu cpu"},
            {"FAKE_UUIDS", "abab"},
            {"FAKE_GPU_GIB", "80"}};
  }
};

TEST_F(Scheduling, PluginsThatKeepToThemselvesShareOneWorkerInEachRound) {
  std::filesystem::copy(plugin("scheduled"), path("copy.so"));
  const Outcome outcome =
      run({plugin("scheduled"), "copy.so", "--filter", "plain", "--launches", "3"});
  EXPECT_EQ(outcome.code, 0) << outcome;
  EXPECT_THAT(traced("launch"), SizeIs(6));
  EXPECT_EQ(distinct(traced("launch")), 3);
}

TEST_F(Scheduling, WhatACaseKeepsIsMadeOnceInEachRun) {
  const Words words{plugin("scheduled"), "--filter", "remembering", "--launches", "3"};
  EXPECT_EQ(run(words).code, 0);
  EXPECT_THAT(traced("made"), SizeIs(2));
  EXPECT_EQ(run(words).code, 0);
  EXPECT_THAT(traced("made"), SizeIs(4));
}

TEST_F(Scheduling, ANoisyCaseGetsMoreLaunchesUpToACapUnlessTheirNumberIsGiven) {
  Words words{"run", plugin("scheduled"), "--filter", "noisy", "--budget",
              "8m",  "--max-samples",     "5"};
  EXPECT_THAT(kerf_json(words).result("scheduled/noisy")["launch_times_ns"], SizeIs(30));
  words.insert(words.end(), {"--launches", "3"});
  EXPECT_THAT(kerf_json(words).result("scheduled/noisy")["launch_times_ns"], SizeIs(3));
}

TEST_F(Scheduling, AHangTakesOnlyItsPartOfABudgetAndIsNamed) {
  const Outcome outcome = kerf_json({"run", plugin("scheduled"), "--filter", "hanging|plain",
                                     "--budget", "12s", "--timeout", "1h"});
  EXPECT_EQ(outcome.code, 3);
  EXPECT_THAT(outcome.column("results", "status"), ElementsAre("timeout", "ok"));
  EXPECT_THAT(outcome.message("scheduled/hanging"),
              HasSubstr("fit into the --budget: it was still in setup"));
}

TEST_F(Scheduling, ACaseThatABudgetNeverReachesFailsTheRun) {
  const Outcome outcome =
      kerf({"run", plugin("scheduled"), "--filter", "plain", "--budget", "1ms"});
  EXPECT_EQ(outcome.code, 3);
  EXPECT_THAT(sql("SELECT status, message, complete FROM result_view"),
              ElementsAre("timeout|no launch of it fit into the --budget|1"));
}

TEST_F(Scheduling, GivenLaunchesOutlastABudgetWithAWarning) {
  const Outcome outcome =
      run({plugin("scheduled"), "--filter", "plain", "--launches", "2", "--budget", "1ms"});
  EXPECT_THAT(outcome.result("scheduled/plain")["launch_times_ns"], SizeIs(2));
  EXPECT_THAT(outcome.err, HasSubstr("did not fit into the --budget"));
}

TEST_F(Scheduling, JobsMeasuresSeparateGpusAtTheSameTimeButNeverCpus) {
  const Words words = on_fake({plugin("scheduled"), "--filter", "meeting", "--jobs", "2"});
  EXPECT_THAT(run(words, two_gpus()).column("results", "status"), ElementsAre("ok", "ok"));
  EXPECT_THAT(sql("SELECT count(*) FROM launches"), ElementsAre("2"));

  write("trace", "");
  Environment cpus = two_gpus();
  cpus.erase("FAKE_GPU_GIB");
  Words impatient = words;
  impatient.insert(impatient.end(), {"--timeout", "3s"});
  EXPECT_EQ(run(impatient, cpus).list("results")[0]["status"], "timeout");
}

TEST_F(Scheduling, WorkersThatStartTogetherStillGiveEachLaunchItsOwn) {
  const Outcome outcome =
      run(on_fake({plugin("scheduled"), "--filter", "plain", "--launches", "7"}),
          {{"FAKE_GPU_GIB", "80"}});
  EXPECT_EQ(outcome.code, 0) << outcome;
  EXPECT_EQ(distinct(traced("launch")), 7);
  for (const std::string& worker : traced("launch")) EXPECT_FALSE(is_running(std::stoi(worker)));
}

TEST_F(Scheduling, ACaseSetsItsOwnWarmUpAndTheRunAccountsForItsTime) {
  const Outcome outcome = run({plugin("scheduled"), "--filter", "warming"});
  EXPECT_THAT(sql("SELECT value >= 1.5 FROM launch_metrics JOIN metrics ON id = metric_id WHERE "
                  "name = 'seconds'"),
              ElementsAre("1"));
  const Json& spent = outcome.json["run"]["time_spent"];
  EXPECT_GE(spent["measuring_ns"], 1.5e9);
  EXPECT_THAT((spent.get<std::map<std::string, double>>()),
              AllOf(SizeIs(6), Each(testing::Pair(testing::_, Gt(0)))));
  EXPECT_EQ(kerf_json({"show"}).json["run"]["time_spent"], spent);
  EXPECT_THAT(kerf({"show"}).out, HasSubstr("time spent: start-up "));
}

TEST_F(Scheduling, ColdAndWarmRunsDoNotMissEachOthersCases) {
  const Words warm{plugin("scheduled"), "--filter", "plain"};
  Words cold = warm;
  cold.insert(cold.end(), {"--cache", "cold"});
  run(warm);
  EXPECT_THAT(run(cold).column("results", "case"), ElementsAre("scheduled/plain/cache:cold"));
  EXPECT_THAT(kerf_json({"compare"}).column("comparisons", "verdict"), ElementsAre("new"));
  EXPECT_THAT(kerf_json({"show", "--filter", "cold"}).list("results"), SizeIs(1));
  run(warm);
  EXPECT_THAT(kerf_json({"compare"}).column("comparisons", "case"), Each("scheduled/plain"));
  EXPECT_THAT(kerf_json({"history"}).list("series"), SizeIs(2));
}

}  // namespace
}  // namespace kerf::test
