// What `kerf run` measures, in what order, and what it keeps beside the times.
#include <fcntl.h>
#include <sys/file.h>

#include <set>

#include "base/text.hpp"
#include "support/sandbox.hpp"

namespace kerf::test {
namespace {

// Label: slow
class Measuring : public Sandbox {
 protected:
  // The names of the cases that each worker launched, in order of the workers.
  std::vector<std::multiset<std::string>> traced_workers() const {
    std::vector<std::multiset<std::string>> workers;
    std::string previous;
    for (const std::string& line : split(trimmed(read("trace")), '\n')) {
      const Words words = split(line, ' ');
      if (std::exchange(previous, words[0]) != words[0]) workers.emplace_back();
      workers.back().insert(words[1]);
    }
    return workers;
  }

  std::string context(const std::string& key) const {
    return join(
        sql("SELECT value FROM context_view JOIN latest_view USING (result_id) WHERE key = '" +
            key + "'"),
        ",");
  }
};

TEST_F(Measuring, FiveLaunchesOrMoreAreSpreadOverRoundsInFreshWorkers) {
  const Outcome outcome = kerf({"run", plugin("adjustable"), "--max-samples", "4"},
                               {{"CASES", "a b"}, {"TRACE", "trace"}});
  EXPECT_EQ(outcome.code, 0) << outcome;
  auto workers = traced_workers();
  EXPECT_LE(workers.size(), 10);
  workers.resize(5);
  EXPECT_EQ(workers, std::vector(5, std::multiset<std::string>{"a", "b"}));
  EXPECT_THAT(sql("SELECT max(samples) FROM launches"), ElementsAre("4"));
  EXPECT_THAT(sql("SELECT count(*) FROM samples WHERE coalesce(wall_ns + enqueue_ns, 0) <= 0"),
              ElementsAre("0"));
  EXPECT_THAT(sql("SELECT count(*) > 0 FROM samples WHERE 0 < device_ns AND device_ns <= span_ns"),
              ElementsAre("1"));
}

TEST_F(Measuring, IsolateGivesEachLaunchItsOwnWorker) {
  run({plugin("adjustable"), "--isolate"}, {{"CASES", "a b"}, {"TRACE", "trace"}});
  EXPECT_EQ(traced_workers().size(), 2);
}

TEST_F(Measuring, NeitherResetNorTheFirstIterationIsInASample) {
  const Outcome outcome = run({plugin("faulty"), "--filter", "^slow/"});
  ASSERT_EQ(outcome.code, 0) << outcome;
  // The reset sleeps for 200 ms, and the first run for a second.
  EXPECT_LT(outcome.result("slow/reset")["wall_ns"], 200e6);
  EXPECT_LT(outcome.result("slow/reset")["enqueue_ns"], 200e6);
  EXPECT_THAT(sql("SELECT count(*) FROM samples WHERE enqueue_ns >= 1e9"), ElementsAre("0"));
}

TEST_F(Measuring, HostWorkShowsInTheEnqueueTimeAlone) {
  const Json result = run({plugin("adjustable")}, {{"HOST_US", "200000"}}).result("one");
  EXPECT_GE(result["enqueue_ns"], 200e6);
  EXPECT_LT(result["time_ns"], 200e6);
}

TEST_F(Measuring, MoreWorkAndASlowerHostAreEachFlagged) {
  const auto measure = [&](const Environment& variables) {
    run({plugin("adjustable"), "--launches", "7"}, variables);
  };
  measure({{"WORK", "2000"}});
  measure({{"WORK", "200000"}});
  measure({{"WORK", "2000"}, {"HOST_US", "50000"}});
  const Outcome more_work = kerf_json({"compare", "1", "2"});
  EXPECT_EQ(more_work.code, 1);
  EXPECT_EQ(more_work.verdict("one"), "regression") << more_work;
  EXPECT_EQ(kerf_json({"compare", "2", "1"}).verdict("one"), "improvement");
  EXPECT_EQ(kerf_json({"compare", "1"}).verdict("one", "enqueue"), "regression");
}

TEST_F(Measuring, ARunWithCompareMeasuresASuspectAgainBeforeItAccuses) {
  const Words nightly{plugin("adjustable"), "--launches",          "5",
                      "--compare",          "--enqueue-threshold", "1000000%"};
  const Outcome first = run(nightly, {{"WORK", "2000"}});
  EXPECT_EQ(first.code, 0);
  EXPECT_EQ(first.verdict("one"), "new");

  const Outcome spell = run(nightly, {{"WORK", "2000"}, {"TRACE", "trace"}, {"SLOW_UNTIL", "5"}});
  EXPECT_THAT(spell.err, HasSubstr("measuring 1 case again"));
  EXPECT_LT(spell.comparison("one")["ratio"], 10) << "the first five launches were 30 times slower";
  EXPECT_THAT(sql("SELECT count(*) FROM launches WHERE confirmation"), ElementsAre("10"));

  const Outcome slower = run(nightly, {{"WORK", "200000"}});
  EXPECT_GT(slower.comparison("one")["ratio"], 10);
  EXPECT_EQ(slower.comparison("one")["cause"], "environment") << "its build is the same";
}

TEST_F(Measuring, AMissingCheckAndAForgottenResetAreBothPointedOut) {
  const Outcome outcome =
      kerf({"run", plugin("faulty"), "--launches", "1", "--filter", "unverified|fewer_commands"});
  EXPECT_EQ(outcome.code, 0) << outcome;
  EXPECT_THAT(outcome.out, HasSubstr("  unverified\n"));
  EXPECT_THAT(outcome.err,
              AllOf(HasSubstr("issued 5 commands and a later one only 1"), HasSubstr("`reset`")));
}

TEST_F(Measuring, ASkipKeepsItsReasonAndARunOfOnlySkipsFails) {
  const Outcome partly = run({plugin("adjustable")}, {{"CASES", "a b"}, {"SKIPPED", "b"}});
  EXPECT_EQ(partly.code, 0);
  EXPECT_EQ(partly.message("b"), "not tonight");
  const Outcome wholly = run({plugin("adjustable")}, {{"SKIPPED", "one"}});
  EXPECT_EQ(wholly.code, 2);
  EXPECT_THAT(wholly.err, HasSubstr("every case was skipped"));
}

TEST_F(Measuring, LargeCasesRunOnACpuOnlyWhenAskedFor) {
  const auto cases = [&](Words words) {
    words.push_back(plugin("adjustable"));
    return run(words, {{"CASES", "small big"}}).column("results", "case");
  };
  EXPECT_THAT(cases({"--large"}), ElementsAre("small", "big"));
  EXPECT_THAT(cases({}), ElementsAre("small"));
  EXPECT_THAT(kerf_json({"compare"}).column("comparisons", "verdict"),
              Not(testing::Contains("missing")));
  EXPECT_THAT(cases({"--filter", "big"}), ElementsAre("big"));
}

TEST_F(Measuring, OnceRunsOneIterationShowsItsOutputAndStoresNothing) {
  const Outcome outcome = run({plugin("faulty"), "--once", "--filter", "noisy/kernel"});
  EXPECT_EQ(outcome.status("noisy/kernel"), "ok") << outcome;
  const std::size_t first = outcome.err.find("kernel chatter");
  EXPECT_NE(first, std::string::npos);
  EXPECT_EQ(outcome.err.rfind("kernel chatter"), first);
  EXPECT_FALSE(std::filesystem::exists(path("kerf.db")));
  const Outcome wrapped = run({plugin("adjustable"), "--once", "--wrap", "env BROKEN=one"});
  EXPECT_EQ(wrapped.status("one"), "wrong");
}

TEST_F(Measuring, ARunWaitsForTheMachineUnlessToldNotTo) {
  Descriptor lock(open(path("lock").c_str(), O_RDONLY | O_CREAT | O_CLOEXEC, 0600));
  ASSERT_EQ(flock(lock.get(), LOCK_EX), 0);
  EXPECT_EQ(run({plugin("adjustable"), "--concurrent"}).code, 0);
  const auto waiting = start(quick("run", {plugin("adjustable")}), {{"TRACE", "trace"}});
  ASSERT_TRUE(eventually(
      [&] { return waiting->err().find("waiting for another kerf") != std::string::npos; }));
  EXPECT_FALSE(std::filesystem::exists(path("trace")));
  lock.close();
  EXPECT_EQ(waiting->finish().code, 0);
}

TEST_F(Measuring, ContextHoldsWhatExplainsAChangeAndNoSecret) {
  run({plugin("adjustable")}, {{"POCL_WORK_GROUP_METHOD", "loopvec"},
                               {"API_TOKEN", "hunter2"},
                               {"BENCHMARK_LIST_TESTS", "true"}});
  EXPECT_THAT(sql("SELECT status FROM results"), ElementsAre("ok"));
  EXPECT_EQ(context("env.POCL_AFFINITY"), "1");
  EXPECT_EQ(context("env.POCL_WORK_GROUP_METHOD"), "loopvec");
  EXPECT_EQ(context("build_options"), "-DUNUSED=1");
  for (const char* key : {"host", "os", "kerf_version", "source_hash"})
    EXPECT_NE(context(key), "") << key;
  EXPECT_EQ(read("kerf.db").find("hunter2"), std::string::npos);
  run({plugin("adjustable")}, {{"POCL_AFFINITY", "0"}});
  EXPECT_EQ(context("env.POCL_AFFINITY"), "0");
}

TEST_F(Measuring, CommitAndBranchComeFromTheOptionsThenGitThenTheCi) {
  const Environment ci{{"GITHUB_SHA", "c1"}, {"GITHUB_REF_NAME", "from-ci"}};
  run({plugin("adjustable")}, ci);
  const Outcome git =
      execute({"sh", "-c",
               "git init -qb trunk && git -c user.name=t -c user.email=t@example.com commit -qm m "
               "--allow-empty && git rev-parse HEAD"});
  ASSERT_EQ(git.code, 0) << git;
  run({plugin("adjustable")}, ci);
  run({plugin("adjustable"), "--commit", "c3", "--branch", "given"}, ci);
  EXPECT_THAT(sql("SELECT commit_hash, branch FROM runs"),
              ElementsAre("c1|from-ci", trimmed(git.out) + "|trunk", "c3|given"));
}

TEST_F(Measuring, ARunMissesOnlyWhatItShouldHaveRun) {
  const auto missing_after = [&](Words words, const char* cases) {
    words.insert(words.end(), {plugin("adjustable"), "--threshold", "1000000%", "--compare"});
    const Outcome outcome = run(words, {{"CASES", cases}});
    Words missing;
    for (const Json& each : outcome.list("comparisons")) {
      if (each["verdict"] == "missing") missing.push_back(each["case"]);
    }
    EXPECT_EQ(outcome.code, missing.empty() ? 0 : 3) << outcome;
    return missing;
  };
  EXPECT_THAT(missing_after({}, "a b sized"), ElementsAre());
  EXPECT_THAT(missing_after({"--filter", "^a"}, "a"), ElementsAre());
  EXPECT_THAT(missing_after({"--param", "n=7"}, "a b sized"), ElementsAre());
  EXPECT_EQ(run({plugin("in_c"), "--compare"}).code, 0) << "another job's sources";
  EXPECT_THAT(missing_after({}, "a sized"), ElementsAre("b"));
  Words by_shards = missing_after({"--shard", "1/2"}, "a sized");
  for (const std::string& name : missing_after({"--shard", "2/2"}, "a sized"))
    by_shards.push_back(name);
  EXPECT_THAT(by_shards, ElementsAre("b"));
}

TEST_F(Measuring, CompareJudgesEveryShardOfTheNewestRunAndGuardedRunsAreNoHistory) {
  run({plugin("adjustable"), "--check"}, {{"CASES", "a b c d"}});
  for (const char* shard : {"1/2", "2/2"}) {
    run({plugin("adjustable"), "--shard", shard, "--run-key", "night"}, {{"CASES", "a b c d"}});
  }
  const Outcome outcome = kerf_json({"compare"});
  EXPECT_THAT(outcome.column("comparisons", "case"),
              testing::UnorderedElementsAre("a", "b", "c", "d"));
  EXPECT_THAT(outcome.column("comparisons", "verdict"), testing::Each("new"));
  EXPECT_THAT(sql("SELECT count(DISTINCT run_id) FROM results"), ElementsAre("2"));
}

TEST_F(Measuring, ACaseThatWasOkAndIsNowSkippedOrWrongFailsTheGate) {
  run({plugin("adjustable")}, {{"CASES", "a b c never"}, {"SKIPPED", "never"}});
  run({plugin("adjustable")}, {{"CASES", "a b c"}, {"SKIPPED", "a"}, {"BROKEN", "b"}});
  for (const Words& words : {Words{"compare"}, Words{"compare", "1", "2"}}) {
    const Outcome outcome = kerf_json(words);
    EXPECT_EQ(outcome.code, 3);
    EXPECT_EQ(outcome.verdict("a"), "missing");
    EXPECT_EQ(outcome.verdict("b"), "broken");
    EXPECT_THAT(outcome.column("comparisons", "case"), Not(testing::Contains("never")));
  }
  run({plugin("adjustable")}, {{"CASES", "a b c"}});
  EXPECT_EQ(kerf_json({"compare"}).comparison("b")["evidence"], 1)
      << "the wrong night is no baseline";
}

}  // namespace
}  // namespace kerf::test
