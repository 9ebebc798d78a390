// The recipes in examples/ci, with their own steps, on a small project that changes between jobs.
#include <fmt/core.h>

#include "base/text.hpp"
#include "runners.hpp"

namespace kerf::test {
namespace {

class Recipes : public Runners {
 protected:
  Recipes() {
    std::filesystem::create_directory(path("origin"));
    commit("git init -q -b main; echo text > README");
  }

  void commit(const std::string& change) const {
    const Outcome outcome =
        shell("origin", change +
                            "\ngit add .\ngit -c user.name=test -c user.email=test@example.org "
                            "-c commit.gpgsign=false commit -qm change");
    EXPECT_EQ(outcome.code, 0) << outcome;
  }

  // In C, which compiles at once. The policy keeps this machine's noise out of the test.
  void add_benchmarks() const {
    commit("mkdir benchmarks; cp '" KERF_SOURCE_DIR R"(/tests/plugins/in_c.c' benchmarks
           echo 'benchmarks export-ignore' > .gitattributes
           echo 'threshold: 100000%' > kerf.yaml
           echo 'cmake_minimum_required(VERSION 3.25)
                 project(benchmarks C)
                 find_package(kerf REQUIRED)
                 kerf_add_plugin(in_c in_c.c)' > benchmarks/CMakeLists.txt)");
  }

  void rename_a_case() const { commit("sed -i s,c/shorter_struct,c/other, benchmarks/in_c.c"); }

  void expect_three_nights(const std::function<JobOutcome(const Environment&)>& night,
                           const std::string& verdicts, const Environment& at_first) {
    add_benchmarks();
    const JobOutcome first = night(at_first);
    EXPECT_EQ(first.code, 0) << first.log;
    EXPECT_THAT(first.log, HasSubstr("no earlier run"));

    cache_works = false;
    const JobOutcome blind = night({});
    EXPECT_EQ(blind.code, 2) << blind.log;
    EXPECT_THAT(blind.log, HasSubstr("No history was restored"));
    cache_works = true;

    // Whatever lies among the builds on this night must be there on the next.
    commit("echo 'file(WRITE ../kerf.db.builds/note kept)' >> benchmarks/CMakeLists.txt");
    rename_a_case();
    const JobOutcome red = night({});
    EXPECT_EQ(red.code, 3) << red.log;
    EXPECT_THAT(artifact(verdicts), AllOf(HasSubstr("shorter"), HasSubstr("missing")));
    EXPECT_THAT(artifact("kerf.html"), HasSubstr("<html"));

    commit("sed -i /WRITE/d benchmarks/CMakeLists.txt");
    const JobOutcome accepted = night({{"ACCEPT", "it's \"gone\""}});
    EXPECT_EQ(accepted.code, 0) << accepted.log;
    EXPECT_THAT(sql("SELECT count(*) FROM runs", "artifacts/kerf.db"), ElementsAre("3"));
    EXPECT_EQ(artifact("kerf.db.builds/note"), "kept");

    write("backup.db", artifact("kerf.db"));
    cache_works = false;
    const JobOutcome restored = night({{"START", path("backup.db")}});
    EXPECT_EQ(restored.code, 0) << restored.log;
    EXPECT_THAT(sql("SELECT count(*) FROM runs", "artifacts/kerf.db"), ElementsAre("4"));
  }

  void expect_three_changes(const std::function<JobOutcome()>& job, const std::string& verdicts) {
    add_benchmarks();
    const JobOutcome first = job();
    EXPECT_EQ(first.code, 0) << first.log;
    EXPECT_THAT(first.log, HasSubstr("no benchmarks to compare with"));

    commit("echo more >> README");
    const JobOutcome harmless = job();
    EXPECT_EQ(harmless.code, 0) << harmless.log;
    EXPECT_NE(artifact(verdicts), "");

    rename_a_case();
    const JobOutcome red = job();
    EXPECT_EQ(red.code, 3) << red.log;
    EXPECT_THAT(artifact(verdicts), AllOf(HasSubstr("shorter"), HasSubstr("missing")));

    commit(
        "sed -i s,c/other,c/third, benchmarks/in_c.c; echo 'renames: {c/other: c/third}' >> "
        "kerf.yaml");
    const JobOutcome renamed = job();
    EXPECT_EQ(renamed.code, 0) << renamed.log;
  }
};

TEST_F(Recipes, GitHubKeepsTheDatabaseThroughAFirstARedAndAnAcceptedNight) {
  expect_three_nights([&](const auto& set) { return github("github-nightly.yml", set); }, "summary",
                      {});
}

TEST_F(Recipes, GitLabKeepsTheDatabaseThroughAFirstARedAndAnAcceptedNight) {
  expect_three_nights([&](const auto& set) { return gitlab("kerf-nightly", set); }, "kerf.xml",
                      {{"START", "afresh"}});
}

TEST_F(Recipes, ThePageJobsMakeTheReportTheSitesIndex) {
  write("kerf.html", "report");
  EXPECT_EQ(shell(".", script_of("gitlab-ci.yml", "pages")).code, 0);
  EXPECT_EQ(shell(".", script_of("github-nightly.yml", "page")).code, 0);
  EXPECT_EQ(read("public/index.html") + read("site/index.html"), "reportreport");
}

TEST_F(Recipes, RedNightsShareOneIssueAndAGreenOneClosesIt) {
  // Both stand for a server that has the issue OPEN, if that is set.
  write("gh", R"(#!/bin/sh
      echo "$*" >> calls
      [ "$2" != list ] || echo "$OPEN")");
  write("curl", R"(#!/bin/sh
      echo "$*" >> calls
      [ "$4" != --output ] || echo "[${OPEN:+{\"iid\": $OPEN\}}]" > "$5")");
  const auto last_calls = [&](const char* status, const char* open) {
    write("kerf.status", status);
    Words calls;
    for (const std::string& script :
         {script_of("github-nightly.yml", "issue"), script_of("gitlab-ci.yml", "kerf-issue")}) {
      const Outcome job = shell(".", "chmod +x gh curl; PATH=$PWD:$PATH\n" + script,
                                {{"OPEN", open},
                                 {"RESULT", *status == '0' ? "success" : "failure"},
                                 {"KERF_ISSUE_TOKEN", "sesame"}});
      EXPECT_EQ(job.code, 0) << job;
      calls.push_back(split(trimmed(read("calls")), '\n').back());
    }
    return calls;
  };
  EXPECT_THAT(last_calls("1", ""), ElementsAre(HasSubstr("issue create"), HasSubstr("title=")));
  EXPECT_THAT(last_calls("3", "7"), ElementsAre(HasSubstr("issue edit 7 --body-file kerf.md"),
                                                HasSubstr("issues/7 --data-urlencode")));
  EXPECT_THAT(last_calls("0", "7"),
              ElementsAre(HasSubstr("issue close 7"), HasSubstr("issues/7 -d state_event=close")));
  EXPECT_THAT(last_calls("0", ""), ElementsAre(HasSubstr("issue list"), HasSubstr("state=opened")));
  EXPECT_THAT(read("calls"), Not(HasSubstr("sesame")));
}

TEST_F(Recipes, GitHubJudgesAPullRequestAgainstItsBase) {
  expect_three_changes([&] { return github("github-pull-request.yml"); }, "summary");
}

TEST_F(Recipes, GitLabJudgesAMergeRequestAgainstItsBase) {
  expect_three_changes([&] { return gitlab("kerf-merge-request"); }, "kerf.xml");

  // The request forked before the target renamed that case, and is merged into its tip.
  commit("echo more >> README");
  const JobOutcome merged =
      gitlab("kerf-merge-request", {{"CI_MERGE_REQUEST_DIFF_BASE_SHA", "HEAD~2"},
                                    {"CI_MERGE_REQUEST_TARGET_BRANCH_SHA", "HEAD^"}});
  EXPECT_EQ(merged.code, 0) << merged.log;
}

TEST_F(Recipes, SlurmsGateFailsUntilEveryShardIsThere) {
  const auto job = [&](const std::string& words, const char* task) {
    return shell(
        ".", fmt::format("mkdir -p nights/n; '{}/examples/ci/slurm/'{}", KERF_SOURCE_DIR, words),
        {{"SLURM_ARRAY_TASK_ID", task}, {"PLUGIN", plugin("in_c")}});
  };
  EXPECT_EQ(job("shard.sh n 2 \"$PLUGIN\" --launches 1", "1").code, 0);
  write("nights/n/shard-2.db", "what a full disk left of it");
  const Outcome early = job("gate.sh n", "");
  EXPECT_EQ(early.code, 3) << early;
  EXPECT_THAT(early.err, HasSubstr("shard 2/2: it is missing"));
  std::filesystem::remove(path("nights/n/shard-2.db"));
  EXPECT_EQ(job("shard.sh n 2 \"$PLUGIN\" --launches 1", "2").code, 0);
  const Outcome whole = job("gate.sh n", "");
  EXPECT_EQ(whole.code, 0) << whole;
  EXPECT_THAT(sql("SELECT run_id, count(*) FROM results GROUP BY 1"), ElementsAre("1|3"));
  EXPECT_EQ(read("nights/n/status"), "0\n");
  EXPECT_THAT(read("nights/n/report.html"), HasSubstr("<html"));
}

TEST_F(Recipes, ASlurmShardSeesTheHistoryItsBuildsAndOnlyTheCardsThatItAskedFor) {
  write("kerf.db", "history");
  const Outcome shard = shell(".", R"(mkdir -p bin nights/n kerf.db.builds; touch kerf.db.builds/pin
      printf '#!/bin/sh\necho "$CUDA_VISIBLE_DEVICES"' > bin/kerf; chmod +x bin/kerf
      PATH=$PWD/bin:$PATH "$SLURM/shard.sh" n 2)",
                              {{"SLURM", KERF_SOURCE_DIR "/examples/ci/slurm"},
                               {"SLURM_ARRAY_TASK_ID", "1"},
                               {"SLURM_GPUS", "h100:1"},
                               {"CUDA_VISIBLE_DEVICES", "0,1,2,3"}});
  EXPECT_EQ(shard.out, "0\n") << shard;
  EXPECT_EQ(read("nights/n/shard-1.db"), "history");
  EXPECT_TRUE(exists(path("nights/n/shard-1.db.builds/pin")));
}

TEST_F(Recipes, SlurmsGateJudgesByTheOptionsThatTheNightWasGiven) {
  write("sbatch", R"(#!/bin/bash
      [ "$1" != --wait ] || "${@:4}")");
  write("kerf", "#!/bin/sh\necho \"$@\"");
  const Outcome night = shell(".", R"(chmod +x sbatch kerf
      PATH=$PWD:$PATH "$SLURM/submit.sh" 2 k.so --threshold 1% --large --policy=gate.yaml)",
                              {{"SLURM", KERF_SOURCE_DIR "/examples/ci/slurm"}});
  EXPECT_THAT(night.out,
              testing::ContainsRegex("compare --run [^ ]+ --threshold 1% --policy=gate.yaml\n"));
}

TEST_F(Recipes, SlurmTellsAKilledGateFromARegression) {
  // For either, sbatch exits with 1.
  write("sbatch", R"(#!/bin/bash
      [ "$1" = --wait ] || { echo 7; exit 0; }
      [ -z "$VERDICT" ] || echo "$VERDICT" > "nights/${!#}/status"
      exit 1)");
  const auto submit = [&](const char* verdict) {
    return shell(".", R"(chmod +x sbatch; PATH=$PWD:$PATH "$SLURM/submit.sh" 2)",
                 {{"SLURM", KERF_SOURCE_DIR "/examples/ci/slurm"}, {"VERDICT", verdict}})
        .code;
  };
  EXPECT_EQ(submit("1"), 1);
  EXPECT_EQ(submit(""), 2);
}

}  // namespace
}  // namespace kerf::test
