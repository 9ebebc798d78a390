// The paired gate on real builds. A slow build does a hundred times the work or more, and only a
// fivefold change counts, so that this machine's noise decides nothing.
#include <fmt/core.h>

#include <csignal>

#include "base/text.hpp"
#include "support/sandbox.hpp"

namespace kerf::test {
namespace {

constexpr int light = 3'000;
constexpr int heavy = 1'500'000;

class Pairs : public Sandbox {
 protected:
  Pairs() {
    write("spin.yaml", R"(
- suite_name: spin
  kernel_file: spin.cl
  kernels:
    - name: spin
      global_work_size: [1]
      args: [{name: out, type: float*, shape: [1], value: 1}]
)");
    write("spin.cl", R"(#include "work.h"
kernel void spin(global float* out) {
  float x = out[0];
  for (int i = 0; i < WORK; ++i) x = x * 0.5f + 1;
  out[0] = x;
})");
    write("kerf.yaml", "threshold: 400%\nrules: [{metric: enqueue, mute: true}]");
    set_work(light);
  }

  void set_work(int work, const std::string& comment = "") const {
    write("work.h", fmt::format("#define WORK {} // {}\n", work, comment));
  }

  void shell(const std::string& command) const {
    const Outcome outcome =
        execute({"sh", "-ec", command},
                {{"CXX", KERF_COMPILER}, {"SDK", KERF_SOURCE_DIR "/framework/sdk/include"}});
    ASSERT_EQ(outcome.code, 0) << command << outcome;
  }

  // Its commit is c1, c2 and so on.
  Outcome night(const Words& more = {}, const Environment& variables = {}) {
    Words words{source, "--compare", "--launches", "7",        "--max-samples",
                "4",    "--branch",  "main",       "--commit", fmt::format("c{}", ++nights_)};
    words.insert(words.end(), more.begin(), more.end());
    return run(words, variables);
  }

  // One launch is enough to pin a build.
  Outcome first_night() { return night({"--launches", "1"}); }

  // The exit status, the verdict, its cause, and "pairs" if it rests on them.
  static std::string gist(const Outcome& outcome, const std::string& name = "spin") {
    const Json& judged = outcome.comparison(name);
    const std::string verdict = judged["verdict"];
    return fmt::format("{} {}{}{}", outcome.code,
                       verdict == "unchanged" || verdict == "inconclusive" ? "level" : verdict,
                       judged["cause"].is_null() ? "" : " " + judged["cause"].get<std::string>(),
                       judged["basis"] == "pairs" ? " pairs" : "");
  }

  // The plugin asks a library for its work.
  void build_plugin() const {
    write("work.c", "#include \"work.h\"\nint work(void) { return WORK; }\n");
    write("plugin.cpp", R"(#include <kerf/plugin.hpp>
extern "C" int work();
KERF_PLUGIN(cases) {
  cases.add("spin", [](kerf::State& state) {
    auto out = state.output<float>(1);
    auto spin = state.kernel("kernel void spin(global float* out, int n) { float x = n; "
                             "while (n--) x = x * 0.5f + 1; *out = x; }", "spin");
    state.measure({.run = [&] { spin({.global = 1}, out, work()); }});
  });
})");
    shell("mkdir lib; $CXX -std=c++20 -fPIC -c -I \"$SDK\" plugin.cpp");
  }

  void build_library(int work) const {
    set_work(work);
    shell("$CXX -shared -fPIC -x c work.c -o lib/libwork.so");
  }

  std::string source = "spin.yaml";

 private:
  int nights_ = 0;
};

// Label: slow
TEST_F(Pairs, ASlowerHeaderIsRedFromTheSecondNightUntilItIsAccepted) {
  EXPECT_EQ(gist(first_night()), "0 new");
  set_work(light, "another build");
  EXPECT_EQ(gist(night()), "0 level pairs");
  set_work(heavy);
  EXPECT_EQ(gist(night()), "1 regression code pairs");
  const Outcome again = night();
  EXPECT_EQ(gist(again), "1 regression code pairs");
  EXPECT_EQ(again.comparison("spin")["last_good_commit"], "c2");
  EXPECT_EQ(again.comparison("spin")["first_bad_commit"], "c3");
  EXPECT_EQ(kerf_json({"compare"}).comparison("spin"), again.comparison("spin"));
  for (const char* format : {"text", "markdown"}) {
    EXPECT_THAT(kerf({"compare", "--format", format}).out,
                HasSubstr("kerf bisect spin.yaml --good c2 --bad c3"));
    EXPECT_THAT(kerf({"compare", "--format", format}).out, HasSubstr("--threshold 400% --build"));
  }
  EXPECT_THAT(kerf({"compare", "--format", "junit"}).out, HasSubstr("cause: code"));

  ASSERT_EQ(kerf({"accept", "--reason", "intended"}).code, 0);
  EXPECT_EQ(gist(kerf_json({"compare"})), "0 new");
  const Outcome accepted = night();
  EXPECT_EQ(gist(accepted), "0 level");
  EXPECT_THAT(accepted.err, Not(HasSubstr("in turns"))) << "the pinned build is run once";
}

// Label: slow
TEST_F(Pairs, AnImprovementMovesThePinSoThatLosingItIsRed) {
  set_work(heavy);
  first_night();
  set_work(light);
  EXPECT_EQ(gist(night()), "0 improvement code pairs");
  set_work(heavy);
  EXPECT_EQ(gist(night()), "1 regression code pairs");
}

// Label: slow
TEST_F(Pairs, AnImprovementUnderOneDriverLeavesThePinOfAnother) {
  std::filesystem::copy(plugin("fake_driver"), path("twin.so"));
  write("twin.so.options", "-DTWIN=1");
  set_variable("FAKE_PLATFORM", "Portable Computing Language");
  set_variable("FAKE_NAME", kerf_json({"devices"}).list("devices")[0]["reported_name"]);
  const auto works = [&](int own, int twins) {
    write("work.h", fmt::format("#ifdef TWIN\n#define WORK {}\n#else\n#define WORK {}\n#endif\n",
                                twins, own));
    return gist(night({"--icd", "twin.so"}));
  };
  works(heavy, light);
  ASSERT_EQ(works(light, heavy), "1 regression code pairs");
  ASSERT_EQ(kerf({"prune", "--yes"}).code, 0);
  EXPECT_EQ(works(light, heavy), "1 regression code pairs");
}

// Label: slow
TEST_F(Pairs, AWithdrawnNightAndAnUndoneAcceptanceGiveTheirPinsBack) {
  set_work(light, "withdrawn");
  first_night();
  set_work(light);
  night();
  ASSERT_EQ(kerf({"withdraw", "1"}).code, 0);
  EXPECT_THAT(night().err, Not(HasSubstr("in turns"))) << "the second night's build is the pin";
  set_work(heavy);
  EXPECT_EQ(gist(night()), "1 regression code pairs");
  ASSERT_EQ(kerf({"accept", "--reason", "by mistake"}).code, 0);
  EXPECT_EQ(gist(night()), "0 level");
  ASSERT_EQ(kerf({"accept", "--undo"}).code, 0);
  EXPECT_EQ(gist(night()), "1 regression code pairs");
}

// Label: slow
TEST_F(Pairs, AGreenNightLeavesThePinSoThatCreepAddsUp) {
  first_night();
  set_work(heavy);
  EXPECT_EQ(gist(night({"--threshold", "10000000%"})), "0 level pairs");
  set_work(heavy + 1);
  EXPECT_EQ(gist(night()), "1 regression code pairs");
}

// Label: slow
TEST_F(Pairs, ANightWithoutPairsIsNeverTakenForTheLastGoodOne) {
  first_night();
  set_work(heavy);
  run({source, "--branch", "main", "--commit", "unpaired"});
  EXPECT_EQ(night().comparison("spin")["last_good_commit"], "c1");
}

// Label: slow
TEST_F(Pairs, ANewClockMovesNoPinAndStaysRedThroughLaterBuilds) {
  first_night();
  write("spin.yaml", read("spin.yaml") + "      timing: wall\n");
  for (const int work : {heavy, heavy + 1}) {
    set_work(work);
    EXPECT_EQ(gist(night({"--launches", "2"})), "3 missing");
  }
  EXPECT_THAT(sql("SELECT pin FROM result_builds"), ElementsAre("first", "", ""));
}

// Label: slow
TEST_F(Pairs, ACaseGetsAllItsLaunchesThoughItsOldBuildFails) {
  write("work.h", "#ifndef LUCK\n#error out of luck\n#endif\n#define WORK 3000\n");
  night({"--launches", "1"}, {{"POCL_EXTRA_BUILD_FLAGS", "-DLUCK"}});
  // Slow for certain, as a busy host can earn even a level case the confirming launches.
  set_work(heavy);
  EXPECT_THAT(night().err, HasSubstr("the old build ended as failed"));
  EXPECT_THAT(sql("SELECT confirmation, count(*) FROM launches "
                  "WHERE result_id = (SELECT max(id) FROM results) GROUP BY 1 ORDER BY 1"),
              ElementsAre("0|7", "1|10"));
}

// Label: slow
TEST_F(Pairs, ABaselineThatSharesAFileClearsNothing) {
  shell("cp spin.yaml old.yaml");
  night();
  set_work(heavy);
  const Outcome outcome = night({"--baseline", "old.yaml"});
  EXPECT_EQ(gist(outcome), "1 regression code");
  EXPECT_THAT(outcome.comparison("spin")["message"], HasSubstr("the --baseline uses"));
}

// Label: slow
TEST_F(Pairs, ARequestIsPairedWithMainsPinAndMovesNone) {
  set_work(heavy);
  first_night();
  set_work(light);
  EXPECT_EQ(gist(night({"--branch", "topic"})), "0 improvement code pairs");
  set_work(heavy, "another build");
  EXPECT_EQ(gist(night()), "0 level pairs");
}

// Label: slow
TEST_F(Pairs, EachSideLoadsItsOwnLibraryHoweverThePluginFindsIt) {
  build_plugin();
  source = "spin.so";
  const std::vector<std::pair<std::string, Environment>> ways{
      {"-Wl,--enable-new-dtags,-rpath,$PWD/lib", {}},
      {"-Wl,--disable-new-dtags,-rpath,$PWD/lib", {}},
      {"-Wl,-rpath,'$ORIGIN/lib'", {}},
      {"", {{"LD_LIBRARY_PATH", path("lib")}}}};
  for (const auto& [flag, variables] : ways) {
    build_library(light);
    shell("rm -rf kerf.db*; $CXX -shared plugin.o -Llib -lwork -o spin.so " + flag);
    night({"--launches", "1"}, variables);
    build_library(heavy);
    EXPECT_EQ(gist(night({}, variables)), "1 regression code pairs") << flag;
  }
}

TEST_F(Pairs, AnExecutableIsPairedWithItsOldLibrary) {
  write("work.c", "#include \"work.h\"\nint work(void) { return WORK; }\n");
  write("main.cpp", R"(#include <benchmark/benchmark.h>
extern "C" int work();
void spin(benchmark::State& state) {
  for (auto _ : state) {
    for (int left = work(); left > 0; --left) benchmark::DoNotOptimize(left);
  }
}
BENCHMARK(spin);
BENCHMARK_MAIN();)");
  shell("mkdir lib");
  build_library(light);
  shell("$CXX main.cpp -Llib -lwork -lbenchmark -Wl,-rpath,$PWD/lib -o program");
  source = "program";
  first_night();
  build_library(heavy);
  EXPECT_EQ(gist(night()), "1 regression code pairs");
}

// Label: slow
TEST_F(Pairs, HistoryJudgesWhereTheKeptBuildIsDamagedOrGone) {
  night();
  set_work(heavy);
  for (const char* harm :
       {"sed -i 's/WORK 3000/WORK 3001/' kerf.db.builds/??????*", "rm -r *.builds"}) {
    shell(harm);
    const Outcome outcome = night();
    EXPECT_EQ(gist(outcome), "1 regression code") << harm;
    EXPECT_THAT(outcome.err, AllOf(HasSubstr("history judges"), HasSubstr("or damaged")));
  }
  // A sound night becomes the new pin.
  set_work(light, "mended");
  EXPECT_EQ(gist(night()), "0 level");
  set_work(heavy);
  EXPECT_EQ(gist(night()), "1 regression code pairs");
}

// Label: slow
TEST_F(Pairs, ASlowMachineIsRedOnlyFromTheThirdNight) {
  source = plugin("adjustable");
  for (int count = 0; count < 3; ++count) night({}, {{"WORK", "20"}});
  // As if the machine had been as much faster then as the case was.
  sql("UPDATE launch_metrics SET value = value / 1e5 WHERE metric_id IN (SELECT id FROM metrics "
      "WHERE name LIKE 'control.%')");
  const Environment slow{{"WORK", "20000"}};
  for (int count = 0; count < 2; ++count) {
    const Outcome outcome = night({}, slow);
    EXPECT_EQ(gist(outcome, "one"), "0 level machine");
    EXPECT_THAT(outcome.err, HasSubstr("not through a change of the build"));
  }
  EXPECT_THAT(sql("SELECT count(*) FROM regressions"), ElementsAre("0"));
  EXPECT_EQ(gist(night({}, slow), "one"), "1 regression machine");
}

// Label: slow
TEST_F(Pairs, AVariableThatOnlyThePluginReadsIsRedAtOnce) {
  source = plugin("adjustable");
  night({}, {{"WORK", "20"}});
  EXPECT_EQ(gist(night({}, {{"WORK", "20000"}}), "one"), "1 regression environment");
}

// Label: slow
TEST_F(Pairs, ALostPinKeepsItsTimeAndNoSlowerNightTakesItsPlace) {
  set_work(10 * heavy);
  night();
  set_work(light);
  ASSERT_EQ(gist(night()), "0 improvement code pairs");
  shell("rm -r kerf.db.builds");
  set_work(heavy / 5);
  EXPECT_EQ(gist(night()), "1 regression code");
  EXPECT_EQ(gist(night()), "1 regression code");
}

// Label: slow
TEST_F(Pairs, ANightThatPairsConfirmedIsNeverAcceptedAsNoise) {
  night();
  set_work(heavy);
  ASSERT_EQ(gist(night()), "1 regression code pairs");
  ASSERT_EQ(kerf({"accept", "--noise", "--reason", "meant for another case"}).code, 0);
  shell("rm -r kerf.db.builds");
  set_work(heavy / 5);
  EXPECT_EQ(gist(night()), "1 regression code");
}

// Label: slow
TEST_F(Pairs, AcceptingACaseThatTheNewestRunLeftOutPinsItsOwnLastNight) {
  const auto other_job = [&] { run({plugin("adjustable"), "--compare", "--branch", "main"}); };
  first_night();
  other_job();
  EXPECT_THAT(kerf({"accept", "spin", "--reason", "intended"}).out, HasSubstr("with run 1"));
  set_work(heavy);
  EXPECT_EQ(gist(night()), "1 regression code pairs");

  shell("sed -i 's/- name: spin/&\\n      suffix: new/' spin.yaml");
  ASSERT_EQ(gist(first_night()), "3 missing");
  other_job();
  ASSERT_EQ(kerf({"accept", "^spin$", "--reason", "removed"}).code, 0);
  EXPECT_THAT(first_night().column("comparisons", "case"), Not(testing::Contains("spin")));
}

// Label: slow
TEST_F(Pairs, TheCasesOfAPluginThatDidNotLoadAreNotAcceptedAsRemoved) {
  std::filesystem::copy(plugin("adjustable"), path("own.so"));
  const Words both{"own.so", plugin("in_c"), "--compare"};
  run(both);
  write("own.so", read("own.so").substr(0, 5000));
  ASSERT_EQ(run(both).verdict("one"), "missing");
  kerf({"accept", "--reason", "meant for another case"});
  EXPECT_EQ(kerf_json({"compare"}).verdict("one"), "missing");
}

// Label: slow
TEST_F(Pairs, ARenamedCaseTakesItsColdModeAlongButNoOtherCaseUnderItsName) {
  run({plugin("adjustable"), "--cache", "both", "--filter", "^a(/cache:cold|/b)?$"},
      {{"CASES", "a a/b"}});
  EXPECT_THAT(kerf_json({"accept", "--rename", "a", "z"}).column("renamed", "to"),
              ElementsAre("z", "z/cache:cold"));
}

// Label: slow
TEST_F(Pairs, UncommittedWorkDoesNotReplaceACommittedPin) {
  set_work(heavy);
  shell("git init -q; git add spin.* work.h; git -c user.name=a -c user.email=a@b commit -qm a");
  first_night();
  set_work(light);
  ASSERT_EQ(run({source, "--compare", "--launches", "7", "--max-samples", "4", "--branch", "main"})
                .verdict("spin"),
            "improvement");
  EXPECT_THAT(sql("SELECT count(*) FROM result_builds WHERE pin != ''"), ElementsAre("1"));
}

// Label: slow
TEST_F(Pairs, ADriverSettingThatCostsTimeIsRedAtOnce) {
  source = plugin("adjustable");
  night({"--launches", "1"}, {{"WORK", "20"}});
  const Outcome outcome = night({}, {{"WORK", "20"}, {"POCL_MISCHIEF", "slow"}});
  EXPECT_EQ(gist(outcome, "one"), "1 regression driver pairs");
  EXPECT_THAT(outcome.comparison("one")["context_changes"].dump(), HasSubstr("POCL_MISCHIEF"));
}

// Label: slow
TEST_F(Pairs, AShardsPairsAndBuildsSurviveAMerge) {
  const auto sharded_night = [&](const std::string& key) {
    for (const std::string shard : {"1", "2"}) {
      shell(
          fmt::format("rm -rf {0}.db*; test ! -e kerf.db || (cp kerf.db {0}.db; "
                      "cp -r kerf.db.builds {0}.db.builds)",
                      shard));
      run({source, "--launches", "7", "--max-samples", "4", "--shard", shard + "/2", "--run-key",
           key, "--db", shard + ".db", "--builds", shard + ".db.builds"});
    }
    EXPECT_EQ(kerf({"merge", "1.db", "2.db"}).code, 0);
    return kerf_json({"compare"});
  };
  EXPECT_EQ(gist(sharded_night("first")), "0 new");
  set_work(heavy);
  EXPECT_EQ(gist(sharded_night("second")), "1 regression code pairs");
}

// Label: slow
TEST_F(Pairs, PruningKeepsThePinAndWhatAnAcceptanceWouldPin) {
  night({"--builds", "kept", "--launches", "1"});
  set_work(light, "spare");
  night({"--builds", "kept", "--launches", "2"});
  set_work(heavy);
  night({"--builds", "kept"});
  const Outcome pruned = kerf_json({"prune", "--yes", "--builds", "kept"});
  EXPECT_GT(pruned.json["spare_build_bytes"], 0) << pruned;
  shell("! grep -rq spare kept && test ! -e kerf.db.builds && grep -rq 'WORK 3000' kept/texts");
  EXPECT_EQ(gist(night({"--builds", "kept"})), "1 regression code pairs");
  kerf({"accept", "--reason", "intended"});
  kerf({"prune", "--yes", "--builds", "kept"});
  shell("! grep -rq 'WORK 3000' kept");
  set_work(heavy, "another build");
  EXPECT_EQ(gist(night({"--builds", "kept"})), "0 level pairs");
}

// Label: slow
TEST_F(Pairs, PruneKeepsThePinsOfAnotherMainBranchAndOfAnotherDatabase) {
  night({"--builds", "kept", "--launches", "1", "--branch", "live", "--main-branch", "live"});
  set_work(light, "other");
  night({"--builds", "kept", "--launches", "1", "--db", "other.db"});
  run({source, "--branch", "main"});
  EXPECT_TRUE(refused(kerf({"prune", "--yes", "--main-branch", "liev"}), "'liev'"));
  EXPECT_EQ(kerf_json({"prune", "--yes", "--builds", "kept"}).json["spare_build_bytes"], 0);
  shell("rm other.db");
  EXPECT_GT(kerf_json({"prune", "--yes", "--builds", "kept"}).json["spare_build_bytes"], 0);
}

// Label: slow
TEST_F(Pairs, PruneLeavesWhatARunningNightUsesAndClearsWhatAKilledOneLeft) {
  first_night();
  set_work(light, "tonight");
  const TemporaryFolder scratch;
  shell("echo half > kerf.db.builds/.draft-1");
  const Environment variables{{"TMPDIR", scratch.path()}};
  const auto running = start(quick("run", {source, "--compare", "--launches", "1000"}), variables);
  ASSERT_TRUE(eventually([&] { return running->err().find("in turns") != std::string::npos; }))
      << running->err();
  EXPECT_EQ(kerf({"prune", "--yes"}, variables).code, 0);
  shell("grep -rq tonight kerf.db.builds; grep -rq WORK " + scratch.path().string());
  running->signal(SIGKILL);
  running->finish();
  kerf({"prune", "--yes"}, variables);
  shell("test ! -e kerf.db.builds/.draft-1 && ! grep -rq WORK " + scratch.path().string());
}

// Label: slow
TEST_F(Pairs, ABaselineStandsInForThePinEvenOnTheFirstNight) {
  shell("mkdir old new; cp spin.* work.h old; mv spin.* work.h new");
  write("new/work.h", fmt::format("#define WORK {}\n", heavy));
  source = "new/spin.yaml";
  EXPECT_EQ(gist(night({"--baseline", "old/spin.yaml"})), "1 regression code pairs");
  EXPECT_TRUE(refused(night({"--baseline", "absent.yaml"}), "absent.yaml"));
}

}  // namespace
}  // namespace kerf::test
