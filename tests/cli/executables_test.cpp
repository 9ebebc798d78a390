// Ordinary Google Benchmark executables under list, run, ab and noise.
#include <csignal>
#include <set>

#include "base/text.hpp"
#include "support/sandbox.hpp"

namespace kerf::test {
namespace {

class Executables : public Sandbox {
 protected:
  void script(const std::string& name, const std::string& body) const {
    write(name, "#!/bin/sh\n" + body + "\n");
    std::filesystem::permissions(path(name), std::filesystem::perms::owner_all);
  }

  Environment without_drivers() const {
    std::filesystem::create_directory(path("none"));
    return {{"OCL_ICD_VENDORS", path("none")}};
  }

  const std::string ordinary = program_folder() / "executables/ordinary";
  const std::string one = "steady/n:1/manual_time";
  const std::string odd = R"(odd<a[2], b{3}>(c*) \d+?|^$ "é")";
};

TEST_F(Executables, TheListHasEachNameOnceAndNoneOfWhatMainPrints) {
  const Outcome listed = kerf_json({"list", ordinary});
  EXPECT_THAT(listed.column("cases", "case"),
              ElementsAre(one, "steady/n:10/manual_time", "spin", odd, "odd.", "odds", "bad/crash",
                          "twice", "bad/hang", "bad/quit", "bad/fail"));
  EXPECT_EQ(listed.list("cases")[1]["params"], Json({{"n", "10"}}));
  EXPECT_EQ(kerf_json({"list", ordinary, "--shard", "1/2"}).list("cases").size() +
                kerf_json({"list", ordinary, "--shard", "2/2"}).list("cases").size(),
            11);
}

TEST_F(Executables, EachLaunchIsAFreshProcessAndNeedsNoDriver) {
  Environment variables = without_drivers();
  variables["LAUNCH_LOG"] = path("log");
  variables["BENCHMARK_LIST_TESTS"] = "true";
  const Outcome outcome = run({ordinary, "--filter", "n:1/|spin", "--launches", "3"}, variables);
  ASSERT_EQ(outcome.code, 0) << outcome;
  EXPECT_NEAR(outcome.result(one)["time_ns"].get<double>(), 1000.25, 1e-3);
  EXPECT_EQ(outcome.result(one)["clock"], "device");
  EXPECT_EQ(outcome.result("spin")["clock"], "wall");
  EXPECT_EQ(outcome.result(one)["samples"], 15);
  EXPECT_THAT(outcome.result(one)["metrics"].dump(),
              AllOf(HasSubstr("hits"), HasSubstr("cpu_time")));
  const Words processes = split(trimmed(read("log")), '\n');
  EXPECT_EQ(std::set(processes.begin(), processes.end()).size(), 3);
}

TEST_F(Executables, OddAndRepeatedNamesRunThemselvesAlone) {
  const Outcome outcome = run({ordinary, "--filter", "odd[<.]|twice"});
  EXPECT_EQ(outcome.code, 0) << outcome;
  EXPECT_THAT(outcome.column("results", "case"), ElementsAre(odd, "odd.", "twice"));
  EXPECT_THAT(outcome.message("twice"), HasSubstr("several benchmarks have this name"));
}

// Label: slow
TEST_F(Executables, ACrashAHangOrAnErrorCostsOneCase) {
  const Outcome outcome = run({ordinary, "--filter", "bad/|spin", "--timeout", "3s"});
  EXPECT_EQ(outcome.code, 3) << outcome;
  EXPECT_THAT(outcome.column("results", "status"),
              ElementsAre("ok", "crashed", "timeout", "failed", "failed"));
  EXPECT_THAT(outcome.message("bad/crash"), HasSubstr("SIGABRT"));
  EXPECT_THAT(outcome.result("bad/crash")["output"].get<std::string>(), HasSubstr("last words"));
  EXPECT_EQ(outcome.message("bad/fail"), "no GPU");

  const std::string debug = outcome.result("bad/crash")["debug_command"];
  const Outcome once = execute({"sh", "-c", shell_word(kerf_path()) + debug.substr(4)});
  EXPECT_EQ(once.code, 3) << once;
  EXPECT_THAT(once.err, HasSubstr("last words"));
}

TEST_F(Executables, ACrashAfterTheReportIsStillACrash) {
  script("late", shell_word(ordinary) + R"( "$@"; case "$*" in *_out=*) exit 7;; esac)");
  EXPECT_THAT(run({"late", "--filter", "spin"}).message("spin"), HasSubstr("exited with code 7"));
}

TEST_F(Executables, ABudgetEndsAHangAndAnInterruptEndsTheProcess) {
  EXPECT_THAT(
      kerf_json({"run", ordinary, "--filter", "hang", "--budget", "1s"}).message("bad/hang"),
      HasSubstr("--budget"));
  script("told", R"(case "$*" in *_out=*) echo $$ > pid;; esac; exec )" + shell_word(ordinary) +
                     R"( "$@")");
  const auto running = start(quick("run", {"told", "--filter", "hang"}));
  ASSERT_TRUE(eventually([&] { return !read_if_present(path("pid")).value_or("").empty(); }));
  running->signal(SIGTERM);
  EXPECT_EQ(running->finish().code, 128 + SIGTERM);
  EXPECT_FALSE(is_running(std::stoi(read("pid"))));
}

// Label: slow
TEST_F(Executables, ARunContinuesTheHistoryOfThisMachinesImports) {
  for (const char* file : {"1.json", "2.json", "3.json"}) {
    execute({ordinary, "--benchmark_filter=n:1/", "--benchmark_min_time=0.001",
             std::string("--benchmark_out=") + file});
  }
  ASSERT_EQ(kerf({"import", "--as-launches", "1.json", "2.json", "3.json"}).code, 0);
  const Words night{ordinary, "--filter", "n:1/", "--launches", "3", "--compare"};
  EXPECT_NEAR(run(night).comparison(one)["ratio"].get<double>(), 1, 1e-6);
  // Its file is the same, but kerf cannot see what else it reads.
  const Outcome slower = run(night, {{"NANOSECONDS", "400000"}});
  EXPECT_EQ(slower.verdict(one), "regression");
  EXPECT_EQ(slower.code, 1);
  EXPECT_EQ(run(night, {{"KERF_MACHINE", "other"}}).result(one)["device"], "other");
}

TEST_F(Executables, AbAndNoiseJudgePairsOfProcesses) {
  script("slower", "NANOSECONDS=1200 exec " + shell_word(ordinary) + R"( "$@")");
  const Words options{"--filter", "n:1/", "--sample-time", "1ms"};
  const auto with = [&](Words words) {
    words.insert(words.end(), options.begin(), options.end());
    return kerf_json(words, without_drivers());
  };
  const Outcome outcome = with({"ab", ordinary, "slower"});
  EXPECT_EQ(outcome.code, 1) << outcome;
  EXPECT_NEAR(outcome.comparison(one)["ratio"].get<double>(), 1200 / 1000.25, 1e-3);
  EXPECT_EQ(with({"noise", ordinary, "--trials", "1"}).json["red_trials"], 0);

  const Outcome side = kerf({"export", "--side", "b"});
  EXPECT_NEAR(side.list("benchmarks")[0]["real_time"].get<double>(), 1200, 1e-3);
  EXPECT_EQ(side.list("benchmarks")[0]["name"], one);
  EXPECT_EQ(kerf({"export"}).list("benchmarks")[0]["name"], one + "/side:a");
}

// Label: slow
TEST_F(Executables, BesidePluginsEachRunsOnItsOwnDevice) {
  const Words both{ordinary, plugin("in_c"), "--filter", "spin|counter/threads:64$"};
  const Outcome outcome = run(both);
  EXPECT_THAT(outcome.column("results", "device"),
              ElementsAre(HasSubstr("pocl"), Not(HasSubstr("pocl"))));
  EXPECT_TRUE(refused(run(both, without_drivers()), "no device was found"));
  EXPECT_TRUE(refused(run({ordinary, "--require-device", "H100"}), "matches no device"));
}

TEST_F(Executables, OtherFilesAreRefusedWithTheCause) {
  script("echo", R"(echo "$@")");
  EXPECT_TRUE(refused(run({"echo"}), "as a Google Benchmark executable does"));
  write("results.json", std::string(100, ' ') + "{}");
  EXPECT_TRUE(refused(run({"results.json"}), "`kerf import`"));
  write("unpacked", read_file(ordinary, std::size_t{1} << 30));
  EXPECT_TRUE(refused(run({"unpacked"}), "chmod +x"));
}

}  // namespace
}  // namespace kerf::test
