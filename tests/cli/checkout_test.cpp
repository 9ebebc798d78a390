// Which checkouts enter the main branch's history, and which cases a run is expected to have.
#include <fmt/core.h>

#include "base/text.hpp"
#include "support/sandbox.hpp"

namespace kerf::test {
namespace {

class Checkouts : public Sandbox {
 protected:
  Checkouts() { git("git init -qb main; commit"); }

  std::string git(const std::string& script) const {
    const Outcome outcome = execute(
        {"sh", "-ec",
         "commit() { git -c user.name=t -c user.email=t@example.com commit -q --allow-empty -m "
         "\"$(git rev-list --all --count)$1\"; }\n" +
             script});
    EXPECT_EQ(outcome.code, 0) << outcome;
    return trimmed(outcome.out);
  }

  Outcome night(const Environment& variables = {}) const {
    return run({plugin("adjustable"), "--launches", "1", "--compare", "--threshold", "1000000%"},
               variables);
  }

  int baseline_of_a_night() const { return night().comparison("one")["evidence"]; }

  // By an import, which is quicker than a run.
  std::string branch_under(const Environment& variables) {
    write("fresh.json",
          fmt::format(R"({{"benchmarks": [{{"name": "a", "real_time": {}}}]}})", ++imports_));
    return kerf_json({"import", "fresh.json"}, variables).column("runs", "branch").at(0);
  }

 private:
  int imports_ = 0;
};

// Label: slow
TEST_F(Checkouts, ARemoteGivesTheCommitsPagesAndNoPassword) {
  for (const auto& [remote, pages] : std::vector<std::pair<std::string, std::string>>{
           {"https://me:sesame@example.org:8443/a/b.git/", "https://example.org:8443/a/b/commit/"},
           {"git@example.org:a/b.git", "https://example.org/a/b/commit/"},
           {"ssh://git@example.org:22/a/b", "https://example.org/a/b/commit/"},
           {"../a:b", ""},
           {"file:///a/b", ""}}) {
    git("git config remote.origin.url " + remote);
    EXPECT_EQ(run({plugin("adjustable")}).json["run"]["context"].value("commit_pages", ""), pages);
  }
  EXPECT_THAT(read("kerf.db"), Not(HasSubstr("sesame")));
}

// Label: slow
TEST_F(Checkouts, ADetachedHeadIsHistoryOnlyOnTheMainBranchAndGoingForward) {
  night();
  git("commit; commit; git checkout -q HEAD~1");
  night();
  git("git checkout -q --detach main");
  EXPECT_EQ(baseline_of_a_night(), 2);
  git("commit experiment");
  EXPECT_THAT(night().err, HasSubstr("unmerged commit"));
  git("git checkout -q main~2");
  EXPECT_THAT(night().err, HasSubstr("behind a commit that has been measured"));
  git("git checkout -q main");
  EXPECT_THAT(kerf({"compare"}).err, HasSubstr("is checked out"));
  EXPECT_THAT(kerf({"accept", "one", "--reason", "r"}).out, HasSubstr("with run 3"));
  EXPECT_EQ(baseline_of_a_night(), 1);
  EXPECT_EQ(kerf_json({"history"}).list("series").at(0)["points"].size(), 5);
}

TEST_F(Checkouts, ARequestOrATagNeverPassesForTheMainBranch) {
  git("git tag main");
  EXPECT_EQ(branch_under({}), "main");
  const std::string head = git("git checkout -q --detach; commit; git rev-parse HEAD");
  const std::vector<std::pair<Environment, const char*>> jobs{
      {{{"GITHUB_REF_NAME", "main"}, {"GITHUB_SHA", head}}, "main"},
      {{{"GITHUB_REF_NAME", "main"}, {"GITHUB_SHA", "another"}}, "null"},
      {{{"GITHUB_REF_NAME", "7/merge"}, {"GITHUB_HEAD_REF", "topic"}}, "topic"},
      {{{"GITHUB_REF_NAME", "7/merge"}, {"GITHUB_HEAD_REF", "main"}}, "request/main"},
      {{{"GITHUB_HEAD_REF", "live"}, {"GITHUB_BASE_REF", "live"}}, "request/live"},
      {{{"GITHUB_REF_NAME", "main"}, {"GITHUB_REF_TYPE", "tag"}}, "tag/main"},
      {{{"CI_COMMIT_REF_NAME", "main"}, {"CI_MERGE_REQUEST_IID", "7"}}, "request/main"},
      {{{"CI_COMMIT_REF_NAME", "v1"}, {"CI_COMMIT_TAG", "v1"}}, "v1"},
      {{{"GIT_BRANCH", "refs/remotes/origin/main"}}, "main"}};
  for (const auto& [variables, branch] : jobs)
    EXPECT_EQ(branch_under(variables), branch) << testing::PrintToString(variables);
}

// Label: slow
TEST_F(Checkouts, TheHistoryFollowsARenamedDefaultBranch) {
  git("git branch -m master; git update-ref refs/remotes/origin/master HEAD\n"
      "git symbolic-ref refs/remotes/origin/HEAD refs/remotes/origin/master");
  night();
  git("git branch -m main; commit; git update-ref refs/remotes/origin/main HEAD");
  EXPECT_EQ(baseline_of_a_night(), 1);
  EXPECT_EQ(baseline_of_a_night(), 2);
}

// Label: slow
TEST_F(Checkouts, ARepositoryThatGitRefusesIsNamedAndGivesNoHistory) {
  night();
  const Outcome refusal = night({{"GIT_TEST_ASSUME_DIFFERENT_OWNER", "1"},
                                 {"GIT_CONFIG_GLOBAL", "/dev/null"},
                                 {"GIT_CONFIG_NOSYSTEM", "1"}});
  EXPECT_THAT(refusal.err, HasSubstr("git does not tell"));
  EXPECT_EQ(baseline_of_a_night(), 1);
}

class ExpectedCases : public Sandbox {
 protected:
  ExpectedCases() {
    std::filesystem::create_directory(path("suites"));
    write("suites/k.cl", "kernel void a(global int* out) { *out = 1; }");
    suite("a", "nightly");
    suite("b", "nightly");
  }

  void suite(const std::string& name, const std::string& tag) const {
    write("suites/" + name + ".yaml",
          fmt::format("- suite_name: s\n  kernel_file: k.cl\n  kernels:\n"
                      "    - {{name: a/{}, tags: [{}], global_work_size: [1],\n"
                      "       args: [{{name: out, type: array, dtype: int32, shape: [1]}}]}}\n",
                      name, tag));
  }

  int gate(Words words) const {
    words.insert(words.end(), {"--launches", "1", "--compare", "--threshold", "1000000%"});
    return run(words).code;
  }
};

// Label: slow
TEST_F(ExpectedCases, AFileMissesOnlyItsOwnCasesAndAFolderThoseOfEveryFile) {
  EXPECT_EQ(gate({"suites"}), 0);
  EXPECT_EQ(gate({"suites/a.yaml"}), 0);
  EXPECT_EQ(kerf({"compare", "1", "2", "--threshold", "1000000%"}).code, 0);
  std::filesystem::remove(path("suites/a.yaml"));
  EXPECT_EQ(gate({"./suites/"}), 3);
}

// Label: slow
TEST_F(ExpectedCases, LaterTagsChangeNothingThatEarlierRunsSay) {
  EXPECT_EQ(gate({"suites", "--tag", "nightly"}), 0);
  suite("b", "weekly");
  EXPECT_EQ(gate({"suites", "--tag", "nightly"}), 3);
  run({"suites", "--launches", "1", "--no-history"});
  EXPECT_EQ(kerf({"compare", "1", "2"}).code, 3);
}

TEST_F(ExpectedCases, AbPairsACaseWithItsOldName) {
  const auto ab = [&] {
    return execute(quick("ab", {plugin("adjustable"), "--env-a", "CASES=old", "--env-b",
                                "CASES=new", "--launches", "1", "--threshold", "1000000%"}));
  };
  run({plugin("adjustable")}, {{"CASES", "old"}});
  EXPECT_EQ(ab().verdict("old"), "missing");
  EXPECT_EQ(kerf({"accept", "--rename", "old", "new"}).code, 0);
  const Outcome paired = ab();
  EXPECT_EQ(paired.code, 0) << paired;
  EXPECT_EQ(paired.comparison("new")["evidence"], 1);
}

}  // namespace
}  // namespace kerf::test
