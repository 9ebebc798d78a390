// `kerf bisect` on real repositories. Their steps are hundredfold, and only a tenfold one counts.
#include <fmt/core.h>

#include <csignal>

#include "base/text.hpp"
#include "report/bisection.hpp"
#include "support/sandbox.hpp"

namespace kerf::test {
namespace {

using testing::IsEmpty;

constexpr int little_work = 2'000;
constexpr int much_work = 2'000'000;

// It is in pyoclk's dialect, and its kernel file is found through the working folder alone.
constexpr const char* spin_suite = R"(
- suite_name: spin
  kernel_file: kernels/spin.cl
  kernels:
    - name: spin
      global_work_size: [1]
      args: [{name: out, type: array, shape: [1], value: 1}]
)";

constexpr const char* spin_kernel = R"(
#include "work.h"
kernel void spin(global float* out) {
  float x = out[0];
  for (int i = 0; i < WORK; ++i) x = x * 0.5f + 1;
  out[0] = x;
})";

class Bisect : public Sandbox {
 protected:
  Bisect() {
    shell("git init -qb main repo && mkdir repo/bench repo/kernels", ".");
    write("repo/bench/spin.yaml", spin_suite);
    write("repo/kernels/spin.cl", spin_kernel);
    write("repo/.gitattributes", "kernels export-ignore\n");
  }

  Environment variables(Environment more = {}) const {
    more.insert({{"KERF_CACHE_DIR", path("cache")},
                 {"GIT_CONFIG_GLOBAL", "/dev/null"},
                 {"SANDBOX", path("")}});
    for (const std::string role : {"GIT_AUTHOR", "GIT_COMMITTER"})
      more.insert({{role + "_NAME", "A"}, {role + "_EMAIL", "a@example.org"}});
    return more;
  }

  std::string shell(const std::string& command, const std::string& folder = "repo") const {
    const Outcome outcome = execute({"env", "-C", folder, "sh", "-ec", command}, variables());
    EXPECT_EQ(outcome.code, 0) << command << outcome;
    return trimmed(outcome.out);
  }

  static std::string set_work(int work) {
    return fmt::format("echo '#define WORK {}' > kernels/work.h", work);
  }

  std::string commit(const std::string& change = "true", const std::string& folder = "repo") {
    return shell(fmt::format("{}; git add -A; git commit -q --allow-empty -m 'change {}'; "
                             "git rev-parse HEAD",
                             change, ++commits_),
                 folder);
  }

  static Words command(const std::string& good, const std::string& build, const Words& more = {},
                       const std::string& source = "bench/spin.yaml") {
    Words words = quick("bisect", {source, "--good", good, "--bad", "HEAD", "--build", build,
                                   "--launches", "6", "--max-samples", "4", "--threshold", "900%"});
    words.insert(words.begin(), {"env", "-C", "repo"});
    words.insert(words.end(), more.begin(), more.end());
    return words;
  }

  std::string all_files() const { return shell("find . -type f -exec cksum {} + | sort; find ."); }
  std::string leftovers() const { return shell("find cache/bisect -mindepth 1", "."); }

 private:
  int commits_ = 0;
};

// Label: slow
TEST_F(Bisect, StepsRoundWhatCannotBeMeasuredAndLeavesTheCheckoutAlone) {
  const std::string good = commit(set_work(little_work));
  const std::string unbuilt = commit("touch broken");
  const std::string wrong = commit("rm broken; echo nonsense > kernels/work.h");
  const std::string absent = commit("mv bench/spin.yaml bench/away");
  const std::string slow = commit("mv bench/away bench/spin.yaml; " + set_work(much_work));
  shell("echo 'not committed' > kernels/work.h");
  const std::string before = all_files();
  // As in a hook, where git in a copy must not act on the checkout.
  const Outcome outcome = execute(command(good, "git checkout -q . && test ! -e broken"),
                                  variables({{"GIT_DIR", path("repo/.git")}}));
  EXPECT_EQ(outcome.code, 1) << outcome;
  ASSERT_EQ(outcome.list("culprits").size(), 1) << outcome;
  const Json& culprit = outcome.list("culprits")[0];
  EXPECT_EQ(culprit["commits"], Json({unbuilt, wrong, absent, slow}));
  EXPECT_EQ(culprit["case"], "spin");
  EXPECT_THAT(culprit["device"], HasSubstr("pocl"));
  EXPECT_GT(culprit["ratio"], 10);
  EXPECT_THAT(
      outcome.column("skipped", "reason"),
      testing::UnorderedElementsAre("the build exited with code 1", HasSubstr("spin is broken"),
                                    "after the build, there is no bench/spin.yaml"));
  EXPECT_EQ(all_files(), before);
  EXPECT_EQ(leftovers(), "");
}

// Label: slow
TEST_F(Bisect, ANightsCommandHasItsDriverItsPolicyAndOnlyTheCasesOwnParameters) {
  write("repo/bench/gate.yaml", "rules: [{threshold: 900%}, {metric: enqueue, mute: true}]");
  write("fake.icd", plugin("fake_driver"));
  const auto night = [&] {
    Words words =
        quick("run", {"spin.yaml", plugin("adjustable"), "--compare", "--launches", "7",
                      "--max-samples", "4", "--format", "text", "--param", "n=1", "--policy",
                      "gate.yaml", "--icd", "../../fake.icd", "--device", "Card"});
    words.insert(words.begin(), {"env", "-C", "repo/bench"});
    return execute(words, variables({{"CASES", "sized"}})).out;
  };
  commit("ln -s ../kernels bench; " + set_work(little_work));
  night();
  const std::string slow = commit(set_work(much_work));
  const std::string red = night();
  const std::size_t start = red.find(" bisect bench/spin.yaml");
  ASSERT_NE(start, red.npos) << red;
  const std::string line = red.substr(start, red.find("COMMAND", start) - start);
  EXPECT_THAT(line, HasSubstr(" --icd ../fake.icd --policy bench/gate.yaml "));
  EXPECT_THAT(shell(kerf_path() + line + "true --launches 6 --max-samples 4 || test $? = 1"),
              HasSubstr(slow.substr(0, 10) + "  change 2"));
}

// Label: slow
TEST_F(Bisect, FollowsEachOfTwoDriversOfOneDevice) {
  std::filesystem::copy(plugin("fake_driver"), path("twin.so"));
  write("twin.so.options", "-DTWIN=1");
  const auto set_works = [](int own, int twins) {
    return fmt::format(
        R"(printf '#ifdef TWIN\n#define WORK {}\n#else\n#define WORK {}\n#endif\n' > kernels/work.h)",
        twins, own);
  };
  const std::string good = commit(set_works(little_work, little_work));
  const std::string first = commit(set_works(much_work, little_work));
  const std::string second = commit(set_works(much_work, much_work));
  const Outcome outcome = execute(
      command(good, "true", {"--icd", path("twin.so")}),
      variables({{"FAKE_PLATFORM", "Portable Computing Language"},
                 {"FAKE_NAME", kerf_json({"devices"}).list("devices")[0]["reported_name"]}}));
  Words blamed;
  for (const Json& each : outcome.list("culprits")) blamed.push_back(each["commits"][0]);
  EXPECT_THAT(blamed, testing::UnorderedElementsAre(first, second)) << outcome;
}

// Label: slow
TEST_F(Bisect, FindsASubmodulesChangeInsideAMergedBranch) {
  shell("git init -q library", ".");
  commit("mkdir kernels; " + set_work(little_work), "library");
  const std::string good = commit(
      "git -c protocol.file.allow=always submodule -q add ../library; "
      "echo '#include \"../library/kernels/work.h\"' > kernels/work.h");
  shell("rm -rf ../library; git checkout -qb topic");
  commit(set_work(much_work), "repo/library");
  const std::string slow = commit();
  shell("git checkout -q main; git merge -q --no-ff -m merge topic");
  const Outcome outcome = execute(command(good, "true", {"--format", "text"}), variables());
  EXPECT_EQ(outcome.code, 1) << outcome;
  EXPECT_THAT(outcome.out, HasSubstr(slow.substr(0, 10) + "  change 4\n")) << outcome;
  EXPECT_THAT(outcome.out, Not(HasSubstr("merge")));
}

// Label: slow
TEST_F(Bisect, FollowsARenamedCaseThroughAPartialCloneOfAnotherOwner) {
  const std::string good = commit(set_work(little_work));
  const std::string slow = commit(set_work(much_work));
  commit("sed -i 's/- name: spin/&\\n      suffix: new/' bench/spin.yaml");
  shell(
      "mv repo far; git -C far config uploadpack.allowFilter true; "
      "git clone -q --filter=blob:none file://$PWD/far repo",
      ".");
  shell(fmt::format(
      "cd ../far; for at in {1} main; do git checkout -q $at; "
      "{0} run bench/spin.yaml --launches 1 --concurrent --branch main --db ../repo/kerf.db; done; "
      "{0} accept --rename spin spin.new --db ../repo/kerf.db",
      kerf_path(), good));
  shell("chown -R 65534 . 2> /dev/null || true");  // only root can
  write("trust", "[safe]\ndirectory = " + path("repo").string());
  const std::string before = all_files();
  const Outcome outcome = execute(command(good, "true", {"--filter", "^spin.new$"}),
                                  variables({{"GIT_CONFIG_GLOBAL", path("trust")}}));
  ASSERT_EQ(outcome.list("culprits").size(), 1) << outcome;
  EXPECT_EQ(outcome.list("culprits")[0]["commits"], Json::array({slow}));
  EXPECT_EQ(all_files(), before);
}

TEST(Bisection, ASlowerRangeIsARegressionThoughNoStepIs) {
  Bisection found{.figures = {{}}};
  found.figures[0].ends.verdict = Verdict::regression;
  EXPECT_EQ(found.conclusion(), Conclusion::regression);
  found.figures[0].ends.muted = true;
  EXPECT_EQ(found.conclusion(), Conclusion::fine);
}

TEST_F(Bisect, ALevelRangeBlamesNobody) {
  const std::string good = commit(set_work(much_work));
  commit();
  const Outcome outcome = execute(command(good, "true"), variables());
  EXPECT_EQ(outcome.code, 0) << outcome;
  EXPECT_THAT(outcome.list("culprits"), IsEmpty());
  EXPECT_EQ(outcome.list("ends").size(), 1);
}

// Label: slow
TEST_F(Bisect, GoesOnAfterAnInterruptWithoutRepeatingWhatItKnows) {
  const std::string good = commit(set_work(little_work));
  const std::string hangs = commit("touch hangs");
  const std::string unbuilt = commit("mv hangs broken");
  const std::string slow = commit("rm broken; touch slow; " + set_work(much_work));
  commit("rm slow");
  const Words words =
      command(good,
              "git rev-parse HEAD >> $SANDBOX/built; test ! -e broken || exit 1; "
              "if test -e hangs; then mkdir $SANDBOX/hung && sleep 600; exit 1; fi");
  const auto running = start(words, variables());
  ASSERT_TRUE(eventually([&] { return exists(path("hung")); })) << running->err();
  EXPECT_TRUE(refused(execute(words, variables()), "running already"));
  running->signal(SIGINT);
  EXPECT_EQ(running->finish().code, 128 + SIGINT);
  EXPECT_THAT(leftovers(), AllOf(HasSubstr("records"), Not(HasSubstr("copies"))));

  write("built", "");
  const Outcome outcome = execute(words, variables());
  ASSERT_EQ(outcome.list("culprits").size(), 1) << outcome;
  EXPECT_EQ(outcome.list("culprits")[0]["commits"], Json({hangs, unbuilt, slow}));
  EXPECT_THAT(read("built"), AllOf(HasSubstr(hangs), Not(HasSubstr(unbuilt))));
  EXPECT_EQ(leftovers(), "");
}

// The plugin's own file is the same at each commit, but for the path that it finds its library by.
// Label: slow
TEST_F(Bisect, EachSideLoadsItsOwnLibrary) {
  write("repo/work.c", "#include \"kernels/work.h\"\nint work(void) { return WORK; }\n");
  write("plugin.cpp", R"(
#include <kerf/plugin.hpp>
extern "C" int work();
KERF_PLUGIN(cases) {
  cases.add("spin", [](kerf::State& state) {
    auto out = state.output<float>(1);
    auto spin = state.kernel("kernel void spin(global float* out, int n) { float x = n; "
                             "while (n--) x = x * 0.5f + 1; *out = x; }", "spin");
    state.measure({.run = [&] { spin({.global = 1}, out, work()); }});
  });
})");
  const std::string good = commit(set_work(little_work));
  const std::string slow = commit(set_work(much_work));
  const std::string compiler = KERF_COMPILER;
  const std::string library = compiler + " -shared -fPIC -x c work.c -o libwork.so";
  shell(
      fmt::format("{}; {} -std=c++20 -fPIC -c -I {}/framework/sdk/include ../plugin.cpp -o ../p.o",
                  library, compiler, KERF_SOURCE_DIR));
  const std::string build = fmt::format(
      "{} && {} -shared $SANDBOX/p.o -L. -lwork -Wl,-rpath,$PWD -o spin.so", library, compiler);
  const Outcome outcome =
      execute(command(good, build, {}, "spin.so"), variables({{"LD_LIBRARY_PATH", path("repo")}}));
  ASSERT_EQ(outcome.list("culprits").size(), 1) << outcome;
  EXPECT_EQ(outcome.list("culprits")[0]["commits"], Json::array({slow}));
}

// Label: slow
TEST_F(Bisect, MistakesNameTheirCauseAndLeaveNothing) {
  const std::string good = commit(set_work(little_work));
  commit();
  const std::vector<std::pair<Words, std::string>> mistakes{
      {command(good, ""), "--build true"},
      {command("nowhere", "true"), "--good 'nowhere' is no commit"},
      {command("HEAD", "true", {"--bad", good}), "--bad must come after --good"},
      {command(good, "true", {}, "../spin.yaml"), "outside the repository"},
      {command(good, "true", {"typo.so"}), "after the build, there is no typo.so"},
      {command(good, "ln -s $SANDBOX/repo/bench link", {}, "link"), "leads out of the copy"},
      {command(good, "echo no compiler; false"), "no compiler"},
      {command(good, "sleep 600", {"--build-timeout", "50ms"}), "longer than the --build-timeout"},
      {command(good, "echo nonsense > kernels/work.h"), "no case can be measured"}};
  for (const auto& [words, cause] : mistakes)
    EXPECT_TRUE(refused(execute(words, variables()), cause));
  EXPECT_EQ(leftovers(), "");
}

}  // namespace
}  // namespace kerf::test
