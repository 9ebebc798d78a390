// `kerf tune`: its search, its final round, what it stores, and what it writes.
#include <csignal>

#include "support/sandbox.hpp"

namespace kerf::test {
namespace {

class Tune : public Sandbox {
 protected:
  static Words command(Words words) {
    words.insert(words.begin(), {kerf_path(), "tune", "--format", "json", "--sample-time", "2ms",
                                 "--warm-up", "100us"});
    return words;
  }

  Outcome tune(const Words& words, const Environment& variables = {}) const {
    return execute(command(words), variables);
  }

  Outcome valley(Words words, const Environment& variables = {}) const {
    words.insert(words.end(), {plugin("tunable"), "--filter", "valley/n:1"});
    return tune(words, variables);
  }

  static Words tried(const Outcome& outcome, const char* key) {
    Words column;
    for (const Json& each : outcome.list("searches").at(0)["evaluations"])
      column.push_back(each[key]);
    return column;
  }
};

// Label: slow
TEST_F(Tune, EachSizeGetsAWinnerOutsideTheHistoryAndRunMeasuresJustThose) {
  const Outcome outcome =
      tune({plugin("tunable"), "--filter", "valley|sizes_only", "--param", "n=1,3", "--out",
            "won.json", "--out", "won.h", "--out", "won.flags"});
  ASSERT_EQ(outcome.code, 0) << outcome;
  EXPECT_THAT(outcome.column("best", "problem"), ElementsAre("valley/n:1", "valley/n:3"));
  EXPECT_THAT(outcome.column("best", "case"),
              ElementsAre("valley/n:1/tile:3", "valley/n:3/tile:5"));
  const Json& best = outcome.list("best")[0];
  EXPECT_EQ(best["verified"], true);
  EXPECT_LE(best["time_low_ns"], best["time_ns"]);
  EXPECT_LT(best["time_low_ns"], best["time_high_ns"]);
  EXPECT_THAT(best["finalists"], testing::Contains(testing::Truly([](const Json& each) {
                return each["default"] == true && each["ratio"] > 2 && each["pairs"] >= 6;
              })));
  EXPECT_THAT(sql("SELECT count(*), sum(dropped) > 0 FROM evaluation_view"), ElementsAre("12|1"));
  EXPECT_THAT(sql("SELECT count(*) FROM runs"), ElementsAre("0"));

  EXPECT_THAT(read("won.flags"), HasSubstr("\n-DTUNED_TILE=5\n"));
  const std::string header = read("won.h");
  const std::size_t second = header.find("TUNED_FOR_VALLEY_N_3");
  const std::string name = header.substr(second, header.find(')', second) - second);
  EXPECT_THAT(execute({KERF_COMPILER, "-E", "-dM", "-D" + name, "won.h"}).out,
              HasSubstr("#define TUNED_TILE 5\n"));
  EXPECT_NE(execute({KERF_COMPILER, "-E", "won.h"}).code, 0);

  EXPECT_THAT(run({plugin("tunable"), "--winners", "won.json"}).column("results", "case"),
              ElementsAre("valley/n:1/tile:3", "valley/n:3/tile:5"));
  const Outcome elsewhere = run(on_fake({plugin("tunable"), "--winners", "won.json"}));
  EXPECT_TRUE(refused(elsewhere, "--winners has none for the selected devices"));
  EXPECT_TRUE(
      refused(run({plugin("adjustable"), "--winners", "won.json"}), "no source has the winner"));

  EXPECT_EQ(kerf({"merge", "--db", "all.db", "kerf.db", "kerf.db"}).code, 0);
  for (const std::string view : {"evaluation_view", "setting_view", "winner_view"})
    EXPECT_EQ(sql("SELECT * FROM " + view, "all.db"), sql("SELECT * FROM " + view)) << view;
}

// Label: slow
TEST_F(Tune, ASettingThatBreaksCostsItselfAndNeverWins) {
  const Outcome outcome = tune({plugin("tunable"), "--filter", "faulty", "--strategy", "exhaustive",
                                "--timeout", "2s", "--compile-jobs", "1"});
  EXPECT_EQ(outcome.code, 0) << outcome;
  EXPECT_THAT(tried(outcome, "status"),
              ElementsAre("ok", "crashed", "timeout", "skipped", "failed", "wrong", "wrong", "ok"));
  EXPECT_THAT(tried(outcome, "message").at(6), HasSubstr("when it was measured again"));
  EXPECT_THAT(outcome.column("best", "case"), ElementsAre("faulty/way:better"));

  const Outcome none = tune({plugin("tunable"), "--filter", "faulty", "--param",
                             "way=crashes,uncompilable", "--out", "none.json"});
  EXPECT_EQ(none.code, 3);
  EXPECT_TRUE(none.list("best").empty());
  EXPECT_FALSE(exists(path("none.json")));
}

// The worker that measures is one of the six compilers, of which only two get memory.
// Label: slow
TEST_F(Tune, IdleCompilersGiveUpTheirMemoryAndAResumedSearchSetsNoStoredSettingUp) {
  const Words words{plugin("tunable"), "--filter",  "pooled", "--compile-jobs", "6",
                    "--strategy",      "exhaustive"};
  EXPECT_THAT(tried(tune(words), "status"), ElementsAre("ok", "ok", "ok", "ok", "ok", "skipped"));
  write("setups", "");
  EXPECT_THAT(tune(words).err, HasSubstr("going on"));
  EXPECT_THAT(read("setups"), AllOf(HasSubstr("1"), Not(HasSubstr("6"))));
}

// Label: slow
TEST_F(Tune, ASearchWhoseDefaultDoesNotCompileIsFoundAgainWithAnyNumberOfCompilers) {
  write("k.h", "#if W == 1\n#error no\n#endif\n");
  write("k.cl", "#include \"k.h\"\nkernel void k(global int* y) { y[get_global_id(0)] = W / W; }");
  const auto notes = [&](const char* jobs) {
    return tune({"k.cl", "--global", "4", "-D", "W=1,2", "--compile-jobs", jobs}).err;
  };
  EXPECT_THAT(notes("2"), Not(HasSubstr("going on")));
  EXPECT_THAT(notes("1"), HasSubstr("going on"));
}

// Label: slow
TEST_F(Tune, ALuckyMeasurementNeitherWinsNorIsReported) {
  const Outcome outcome = tune({plugin("tunable"), "--filter", "lucky", "--compile-jobs", "1"});
  const Json& evaluations = outcome.list("searches").at(0)["evaluations"];
  ASSERT_LT(evaluations[1]["time_ns"], evaluations[0]["time_ns"]);
  EXPECT_EQ(outcome.list("best").at(0)["case"], "lucky/unroll:1");
  EXPECT_GT(outcome.list("best").at(0)["time_ns"], 2e6);
}

// Label: slow
TEST_F(Tune, AStoppedSearchGoesOnAndOneUnderOtherSettingsStartsFromTheOldWinner) {
  const Words words{
      plugin("tunable"), "--filter",   "faulty",         "--param", "way=plain,better,hangs",
      "--strategy",      "exhaustive", "--compile-jobs", "1"};
  const auto running = start(command(words));
  ASSERT_TRUE(eventually([&] {
    return execute({"sqlite3", "-readonly", "kerf.db", "SELECT count(*) FROM evaluations"}).out ==
           "2\n";
  }));
  running->signal(SIGINT);
  EXPECT_EQ(running->finish().code, 128 + SIGINT);
  const Words stored = sql("SELECT * FROM evaluations");
  Words again = words;
  again.insert(again.end(), {"--timeout", "1s"});
  const Outcome resumed = tune(again);
  EXPECT_THAT(resumed.err, HasSubstr("going on after 2 stored evaluations"));
  EXPECT_THAT(tried(resumed, "status"), ElementsAre("ok", "ok", "timeout"));
  EXPECT_EQ(sql("SELECT * FROM evaluations WHERE number < 3"), stored);

  valley({}, {{"BEST", "5"}});
  sql("UPDATE searches SET driver_version = 'older'");
  EXPECT_THAT(tried(valley({"--evaluations", "2"}, {{"BEST", "5"}}), "case"),
              ElementsAre("valley/n:1/tile:1", "valley/n:1/tile:5"));
  EXPECT_THAT(valley({"--evaluations", "1", "--fresh"}).err,
              AllOf(Not(HasSubstr("going on")), Not(HasSubstr("starting from"))));
}

// Label: slow
TEST_F(Tune, AKernelFileWithABillionSettingsIsCheckedAgainstItsDefaultAndFindsItsWinnerAgain) {
  write("add.cl",
        "kernel void add(global float* out, global const float* in) {"
        "  out[get_global_id(0)] = in[get_global_id(0)] + (A < 5 ? 1 : 2); }");
  Words flags{"add.cl", "--global", "64", "--where", "G == A && H == B && I == C"};
  for (const std::string name : {"A", "B", "C", "D", "E", "F", "G", "H", "I"})
    flags.insert(flags.end(), {"-D", name + "=0,1,2,3,4,5,6,7,8,9"});
  Words words = flags;
  words.insert(words.end(), {"--evaluations", "5", "--seed", "2", "--out", "won.json"});
  const Outcome outcome = tune(words);
  ASSERT_EQ(outcome.code, 0) << outcome;
  const Json& search = outcome.list("searches").at(0);
  EXPECT_EQ(search["combinations"], 1e9);
  EXPECT_THAT(tried(outcome, "status"), testing::Contains("wrong"));
  for (const Json& each : search["evaluations"]) {
    EXPECT_EQ(each["setting"]["G"], each["setting"]["A"]);
    EXPECT_EQ(each["status"], each["setting"]["A"] < "5" ? "ok" : "wrong") << each;
  }
  EXPECT_EQ(search["best"]["defines"], search["best"]["setting"]);
  flags.insert(flags.end(), {"--winners", "won.json"});
  EXPECT_EQ(execute(quick("exec", flags)).column("results", "case"),
            outcome.column("best", "case"));
}

// Label: slow
TEST_F(Tune, TheExampleWorksAndAnEditToItsKernelBeginsANewSearch) {
  for (const char* file : {"gemm.cl", "gemm.yaml"})
    std::filesystem::copy_file(Path(KERF_SOURCE_DIR) / "examples/tuning" / file, path(file));
  const Words words{"gemm.yaml", "--param", "n=128", "--evaluations", "2", "--budget", "1ms"};
  const Outcome outcome = tune(words);
  EXPECT_THAT(outcome.column("best", "problem"), ElementsAre("gemm/n:128"));
  EXPECT_THAT(tried(outcome, "status"), ElementsAre("ok"));  // all that the budget allows
  write("gemm.cl", read("gemm.cl") + "// edited\n");
  EXPECT_THAT(tune(words).err, Not(HasSubstr("going on")));
  EXPECT_THAT(sql("SELECT count(*) FROM searches"), ElementsAre("2"));
}

// Label: slow
TEST_F(Tune, AnOutnumberedDefaultWinsOnlyIfItIsTrusted) {
  write("k.cl", "kernel void k(global int* y) { *y = W == 1 ? 5 : W == 2 ? 6 : 7; }");
  Words words{"k.cl", "--global", "1", "-D", "W=1,2,4,8", "--out", "won.h"};
  const Outcome doubted = tune(words);
  EXPECT_EQ(doubted.code, 3) << doubted;
  EXPECT_THAT(doubted.err, HasSubstr("the default may be wrong"));
  EXPECT_FALSE(exists(path("won.h")));
  words.insert(words.end(), {"--default", "W=1"});
  EXPECT_THAT(tune(words).column("best", "case"), ElementsAre("k/global:1/W:1"));
}

// Label: slow
TEST_F(Tune, ADefineThatNothingUsesIsNamed) {
  write("k.cl", "kernel void k(global int* y) { y[get_global_id(0)] = TILE > 0; } // TILES");
  const auto sweep = [&](const std::string& tile) {
    return tune({"k.cl", "--global", "4", "-D", tile, "-D", "TILES=1,2", "--evaluations", "1"});
  };
  EXPECT_TRUE(refused(sweep("TILE=1"), "sweeping TILES changes only defines"));
  const Outcome partly = sweep("TILE=1,2");
  EXPECT_EQ(partly.code, 0);
  EXPECT_THAT(partly.err, HasSubstr("sweeping TILES changes only defines"));
}

// Label: slow
TEST_F(Tune, EveryOutputIsCheckedWithRoomForRounding) {
  write("k.cl",
        "kernel void k(global float* x, global float* y) { *x = 1; "
        "if (W < 3) *y = W == 1 ? 1 : 1.00005f; }");
  const Outcome outcome = tune(
      {"k.cl", "--global", "1", "--expect", "x=1", "-D", "W=1,2,3", "--strategy", "exhaustive"});
  EXPECT_THAT(tried(outcome, "status"), ElementsAre("ok", "ok", "wrong"));
}

TEST_F(Tune, MistakesNameTheirCause) {
  EXPECT_TRUE(refused(tune({}), "a source is needed"));
  EXPECT_TRUE(refused(tune({plugin("adjustable")}), "name them with --tune"));
  EXPECT_TRUE(refused(valley({"--tune", "tiles"}), "no case has an axis named 'tiles'"));
  EXPECT_TRUE(refused(valley({"--default", "tile=9"}), "no such value of tile"));
  EXPECT_TRUE(refused(valley({"-D", "A=1,2"}), "are for one kernel file"));
  EXPECT_TRUE(refused(valley({"--out", "won.csv"}), "must end in .json, .flags or .h"));
  write("other.json", R"({"best": 3})");
  EXPECT_TRUE(
      refused(run({"--winners", "other.json"}), "other.json is not the JSON of `kerf tune`"));
  EXPECT_FALSE(exists(path("kerf.db")));
}

}  // namespace
}  // namespace kerf::test
