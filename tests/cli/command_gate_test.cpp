// Unchanged programs under the gate: their kept builds, ab, bisect, and their figures' verdicts.
#include "support/programs.hpp"

namespace kerf::test {
namespace {

// The fake card's times have no noise. The script `app` reads its kernel's from the file
// `time.inc`.
class ProgramGate : public WithCudaPrograms {
 protected:
  static constexpr const char* kernel = "app/small/grid:1/block:128";

  ProgramGate() { write_app(2000); }

  void write_app(int kernel_ns, const std::string& steps = "cuda small 1 1 cuda timer_probe 200 1",
                 const std::string& more = "") const {
    write("time.inc", "export FAKE_KERNEL_NS=" + std::to_string(kernel_ns) + "\n");
    write_script("app", ". ./time.inc\n./launcher " + steps + "\n" + more);
  }

  Outcome night(const std::string& text = "./app") const {
    return on_card({"run", "--compare", "--command", text});
  }

  std::string git(const std::string& line) const {
    const Outcome outcome =
        execute({"sh", "-c", "git -c user.name=a -c user.email=a@example.com " + line});
    EXPECT_EQ(outcome.code, 0) << outcome;
    return outcome.out.substr(0, outcome.out.find('\n'));
  }
};

// Label: slow
TEST_F(ProgramGate, OneSlowerKernelIsNamedThoughTheWholeHardlyMoves) {
  night();
  EXPECT_EQ(night().code, 0);
  write_app(2400);
  const Outcome outcome = night();
  EXPECT_EQ(outcome.code, 1) << outcome;
  EXPECT_EQ(outcome.comparison(kernel)["basis"], "pairs");
  EXPECT_EQ(outcome.comparison(kernel)["cause"], "code");
  EXPECT_NEAR(outcome.comparison(kernel)["ratio"], 1.2, 1e-6);
  EXPECT_EQ(outcome.verdict("app"), "unchanged");
  EXPECT_THAT(kerf({"explain"}, with_library("fake_cuda")).out, HasSubstr(kernel));
}

// Label: slow
TEST_F(ProgramGate, AKernelGetsPairsUnlessItReadsAsOnItsPinsNightAndTheLatestOnes) {
  int builds = 0;
  const auto basis = [&](int time_ns) {
    write_app(time_ns, "cuda small 1 1", "# " + std::to_string(++builds));
    return night().comparison(kernel)["basis"];
  };
  basis(64000);
  EXPECT_EQ(basis(64000), "launches");
  EXPECT_EQ(basis(65280), "launches");
  EXPECT_EQ(basis(65920), "pairs");  // 1% over the night before, and 3% over the pin
  EXPECT_EQ(basis(61504), "pairs");
  EXPECT_EQ(basis(64000), "pairs");  // as the pin, but 4% over the night before
}

TEST_F(ProgramGate, APinThatHasLostItsFilesIsReplacedOnANightThatNeedsNoPairs) {
  night();
  execute({"sh", "-c", "grep -rl FAKE_KERNEL_NS=2000 kerf.db.builds | xargs rm -f"});
  write_app(2016);
  EXPECT_THAT(night().err, HasSubstr("the pinned build cannot be run"));
  write_app(3000);
  EXPECT_EQ(night().comparison(kernel)["basis"], "pairs");
}

// Label: slow
TEST_F(ProgramGate, AProgramThatMakesItsUserWaitIsRedThoughItsKernelsAreAsFast) {
  write_app(2000, "cuda small 1 4");
  night();
  write_app(2000, "cuda small 1 4", "sleep 0.7");
  const Json whole = night().comparison("app");
  EXPECT_EQ(whole["verdict"], "regression");
  EXPECT_THAT(whole["message"], HasSubstr("judged by the wall time"));
}

// Label: slow
TEST_F(ProgramGate, ALongProgramGetsThePairsThatASmallSlowdownNeeds) {
  write_app(2000, "cuda small 1 1", "sleep 0.8");
  night();
  write_app(2400, "cuda small 1 1", "sleep 0.8");
  EXPECT_EQ(night().comparison(kernel)["cause"], "code");
}

// Label: slow
TEST_F(ProgramGate, MoreCallsAndASlowerKernelOfAnotherNameShowInTheWhole) {
  write_app(2000, "cuda small 1 10");
  night();
  write_app(2000, "cuda small 1 20");
  const Outcome more = night();
  EXPECT_EQ(more.verdict("app"), "regression");
  EXPECT_EQ(more.verdict(kernel), "unchanged");
  write_app(4000, "cuda other 1 10");
  const Outcome replaced = night();
  EXPECT_EQ(replaced.code, 1) << replaced;
  EXPECT_THAT(replaced.column("comparisons", "verdict"), ElementsAre("regression", "new"));
}

TEST_F(ProgramGate, ARenamedProgramKeepsItsKernelsHistories) {
  night();
  write_app(2400);
  std::filesystem::rename(path("app"), path("tool"));
  ASSERT_EQ(kerf({"accept", "--rename", "app", "tool"}).code, 0);
  EXPECT_EQ(night("./tool").verdict("tool/small/grid:1/block:128"), "regression");
}

TEST_F(ProgramGate, TheOldBuildReadsTonightsDataAndOverwritesNoFile) {
  std::filesystem::create_directories(path("out"));
  std::filesystem::create_directories(path(".hidden"));
  write(".hidden/input", "");
  const auto writing = [](const std::string& word) {
    return "cat .hidden/input || exit 1\nfor file in log out/log .hidden/log \"$1\" \"$OUT\" " +
           word + ".txt; do echo " + word + " >> \"$file\"; done";
  };
  const std::string text =
      "OUT=" + path("out/set").string() + " ./app " + path("out/named").string();
  write_app(2000, "cuda small 1 1", writing("old"));
  night(text);
  const Words files{"log", "out/log", ".hidden/log", "out/named", "out/set", "old.txt"};
  for (const std::string& file : files) write(file, "");
  write_app(4000, "cuda small 1 1", writing("new"));
  EXPECT_EQ(night(text).comparison(kernel)["basis"], "pairs");
  for (const std::string& file : files) EXPECT_THAT(read(file), Not(HasSubstr("old"))) << file;
}

// Label: slow
TEST_F(ProgramGate, AnOldBuildThatLeavesItsCopyClearsNothing) {
  const std::string here = path("").string();
  write_script("app", ". " + here + "time.inc\n./launcher cuda small 1 1");
  night();
  write("time.inc", "export FAKE_KERNEL_NS=4000\n");
  const Outcome reads = night();
  EXPECT_EQ(reads.verdict(kernel), "regression");
  EXPECT_THAT(reads.err, HasSubstr("ran with tonight's time.inc"));

  std::filesystem::remove(path("kerf.db"));
  write_app(2000, "cuda small 1 1", "echo old > " + here + "log");
  night();
  write_app(3000, "cuda small 1 1", "echo new > " + here + "log");
  EXPECT_THAT(night().err, HasSubstr("writes log outside its copy"));
  EXPECT_EQ(read("log"), "new\n");
}

// Label: slow
TEST_F(ProgramGate, NoOutputOfTheOldBuildStaysAndNoLargeFileIsLost) {
  const std::filesystem::path elsewhere = path(".cache");  // which kerf does not watch
  std::filesystem::create_directories(elsewhere);
  const auto writing = [&](const std::string& word) {
    return "echo " + word + " > " + word + ".bin; echo " + word + " > " +
           (elsewhere / "log").string();
  };
  write_app(2000, "cuda small 1 1", writing("old"));
  night();
  constexpr std::uintmax_t large = 100 << 20;
  std::filesystem::resize_file(path("old.bin"), large);
  for (const int time : {3000, 3100, 3200, 3300}) {
    write_app(time, "cuda small 1 1", writing("new"));
    EXPECT_EQ(night().comparison(kernel)["basis"], "pairs");
    EXPECT_EQ(read(".cache/log"), "new\n");
  }
  EXPECT_EQ(file_size(path("old.bin")), large);
}

// Label: slow
TEST_F(ProgramGate, TheOldBuildIsNotMadeAgainFromTonightsSource) {
  write_script("make", "if [ source -nt time.inc ]; then cp source time.inc; fi; ./app");
  const auto build = [&](int time) {
    write("source", "export FAKE_KERNEL_NS=" + std::to_string(time) + "\n");
    write_app(time);
    return night("./make");
  };
  build(2000);
  EXPECT_NEAR(build(5000).comparison("make/small/grid:1/block:128")["ratio"], 2.5, 1e-6);
  EXPECT_EQ(build(5000).comparison("make/small/grid:1/block:128")["cause"], "code");
}

TEST_F(ProgramGate, AnInstalledInterpreterRunsTheKeptScriptAndItsModules) {
  write("main.py",
        "import os, work\nos.environ['FAKE_KERNEL_NS'] = work.NS\n"
        "os.execv('./launcher', ['launcher', 'cuda', 'small', '1', '1'])\n");
  write("work.py", "NS = '2000'\n");
  execute({"/usr/bin/python3", "-m", "compileall", "work.py"});
  night("/usr/bin/python3 main.py");
  write("work.py", "NS = '10000'\n");
  const Json slower =
      night("/usr/bin/python3 main.py").comparison("python3/small/grid:1/block:128");
  EXPECT_EQ(slower["cause"], "code");
  EXPECT_NEAR(slower["ratio"], 5, 1e-6);
}

// Label: slow
TEST_F(ProgramGate, AnAcceptedRunThatIsWithdrawnLetsNoSlowdownPass) {
  night();
  write_app(4000);
  EXPECT_EQ(night().verdict(kernel), "regression");
  ASSERT_EQ(kerf({"accept", "--reason", "meant"}).code, 0);
  ASSERT_EQ(kerf({"withdraw", "latest"}).code, 0);
  write_app(20000);
  for (int count = 0; count < 2; ++count)
    EXPECT_NEAR(night().comparison(kernel)["ratio"], 10, 1e-6);
}

TEST_F(ProgramGate, AFilterFollowsARenameToTheOtherSide) {
  write_script("before", "FAKE_KERNEL_NS=1000 ./launcher cuda tiny 1 1");
  write("kerf.yaml", "renames: {app/tiny/: app/small/}");
  for (const char* filter : {"^app/small/grid", "^app/tiny/"}) {
    const Outcome outcome =
        on_card({"ab", "--command", "./before", "--command", "./app", "--filter", filter});
    EXPECT_NEAR(outcome.comparison(kernel)["ratio"], 2, 1e-6);
  }
}

TEST_F(ProgramGate, OtherArgumentsAreAKnownChange) {
  night("./launcher cuda small 1 10");
  const Outcome outcome = night("./launcher cuda small 1 20");
  EXPECT_EQ(outcome.verdict("launcher"), "regression");
  EXPECT_THAT(outcome.comparison("launcher")["context_changes"].dump(), HasSubstr("small 1 20"));
}

// Label: slow
TEST_F(ProgramGate, AFigureIsJudgedInItsDirectionAndMayNotVanish) {
  const auto reporting = [&](const std::string& name, int rate) {
    write_app(2000, "cuda small 1 1",
              R"(echo '[{"name": ")" + name + R"(", "unit": "GB/s", "value": )" +
                  std::to_string(rate) + "}]'");
    return night();
  };
  reporting("copy", 100);
  EXPECT_EQ(reporting("copy", 50).verdict("app", "copy"), "regression");
  EXPECT_EQ(reporting("copy", 200).verdict("app", "copy"), "improvement");
  EXPECT_EQ(reporting("other", 200).verdict("app", "copy"), "missing");
}

// Label: slow
TEST_F(ProgramGate, AFigureThatHasVanishedIsMissingUntilThatIsAccepted) {
  write_app(2000, "cuda small 1 1", R"(echo '[{"name": "copy", "unit": "GB/s", "value": 9}]')");
  night();
  write_app(2000, "cuda small 1 1");
  for (int count = 0; count < 3; ++count) EXPECT_EQ(night().verdict("app", "copy"), "missing");
  ASSERT_EQ(kerf({"accept", "--reason", "no longer of use"}).code, 0);
  EXPECT_EQ(night().code, 0);
}

// Label: slow
TEST_F(ProgramGate, NightsInAnotherUnitAreNoHistoryOfAFigure) {
  const auto reporting = [&](const std::string& unit, const std::string& value) {
    write_app(2000, "cuda small 1 1",
              R"(echo '[{"name": "rate", "unit": ")" + unit + R"(", "value": )" + value + "}]'");
    return on_card({"run", "--command", "./app"});
  };
  for (int count = 0; count < 3; ++count) reporting("krows/s", "5");
  reporting("rows/s", "5000");
  EXPECT_EQ(kerf_json({"compare"}).verdict("app", "rate"), "missing");
  EXPECT_EQ(kerf_json({"compare", "1", "4"}).verdict("app", "rate"), "missing");
  reporting("rows/s", "500");
  EXPECT_EQ(kerf_json({"compare"}).verdict("app", "rate"), "regression");
}

TEST_F(ProgramGate, FiguresAreComparedInOneUnitOrNotAtAll) {
  const auto report = [&](const std::string& name, const std::string& figures) {
    write_script(name, "./launcher cuda small 1 1; echo '" + figures + "'");
  };
  report("a", R"([{"name": "step", "unit": "ms", "value": 900},
    {"name": "copy", "unit": "GB/s", "value": 2}, {"name": "load", "unit": "req/min", "value": 50},
    {"name": "odd", "unit": "rows/s", "value": 1}])");
  report("b", R"([{"name": "step", "unit": "s", "value": 4.5},
    {"name": "copy", "unit": "MB/s", "value": 400}, {"name": "load", "unit": "req/min", "value": 5},
    {"name": "odd", "unit": "krows/s", "value": 1}])");
  const Outcome outcome = on_card({"ab", "--command", "./a", "--command", "./b"});
  EXPECT_NEAR(outcome.comparison("b", "step")["ratio"], 5, 1e-6);
  EXPECT_NEAR(outcome.comparison("b", "copy")["ratio"], 0.2, 1e-6);
  for (const char* name : {"step", "copy", "load"})
    EXPECT_EQ(outcome.verdict("b", name), "regression");
  EXPECT_EQ(outcome.verdict("b", "odd"), "missing");
}

TEST_F(ProgramGate, AbFacesTwoProgramsWhateverTheirNames) {
  write_script("before", "FAKE_KERNEL_NS=1000 ./launcher cuda small 1 1 cuda gone 1 1");
  const Outcome outcome = on_card({"ab", "--command", "./before", "--command", "./app"});
  EXPECT_EQ(outcome.code, 1) << outcome;
  EXPECT_NEAR(outcome.comparison(kernel)["ratio"], 2, 1e-6);
  EXPECT_THAT(outcome.out, Not(HasSubstr("missing")));
  EXPECT_EQ(on_card({"noise", "--command", "./app", "--trials", "2"}).json["red_trials"], 0);
}

// Label: slow
TEST_F(ProgramGate, EachSideRunsItsOwnInterpreter) {
  for (const auto& [name, time] : {std::pair{"a", "1000"}, {"b", "3000"}}) {
    std::filesystem::create_directories(path(name) / "bin");
    write_script(std::string(name) + "/bin/python",
                 std::string("FAKE_KERNEL_NS=") + time + " ./launcher cuda small 1 1");
  }
  const Outcome outcome =
      on_card({"ab", "--command", "python3 x.py", "--python-a", "a", "--python-b", "b/bin/python"});
  EXPECT_NEAR(outcome.comparison("python3/small/grid:1/block:128")["ratio"], 3, 1e-6);
  EXPECT_TRUE(refused(on_card({"ab", "--command", "python3", "--python-b", "c/python"}),
                      "cannot run the interpreter"));

  write("a/pyvenv.cfg", "");
  write("script", "#!" + path("a/bin/python").string() + "\n");
  permissions(path("script"), std::filesystem::perms::owner_all);
  for (const auto& [text, name] :
       {std::pair{"./script", "script"}, {"env X=1 a/bin/python", "env"}}) {
    const Outcome named = on_card({"ab", "--command", text, "--python-a", "a", "--python-b", "b"});
    EXPECT_NEAR(named.comparison(name + std::string("/small/grid:1/block:128"))["ratio"], 3, 1e-6);
  }
  EXPECT_TRUE(
      refused(on_card({"ab", "--command", "N=1 ./app", "--env-b", "N=2"}), "sets N itself"));
  write("n.yaml", "{command: [./app], env: {N: 1}}");
  EXPECT_TRUE(refused(on_card({"ab", "n.yaml", "--env-b", "N=2"}), "sets N itself"));
}

// Label: slow
TEST_F(ProgramGate, BisectRefusesCommitsThatReadTheCheckout) {
  write(".gitignore", "*\n!app\n!launcher\n!time.inc\n");
  write_script("app", ". " + path("time.inc").string() + "\n./launcher cuda small 1 1");
  git("init -q -b main");
  for (const char* time : {"2000", "9000"}) {
    write("time.inc", std::string("export FAKE_KERNEL_NS=") + time + "\n");
    git("add -A");
    git("commit -qm next");
  }
  EXPECT_TRUE(refused(on_card({"bisect", "--command", "./app", "--good", "HEAD~1", "--bad", "HEAD",
                               "--build", "true"}),
                      "of the checkout"));
}

// Label: slow
TEST_F(ProgramGate, BisectNamesTheCommitWithTheCommandThatTheNightPrints) {
  write(".gitignore", "*\n!app\n!launcher\n!time.inc\n!note\n");
  git("init -q -b main");
  Words commits;
  for (const int time : {2000, 2000, 3000, 3000}) {
    write_app(time);
    write("note", std::to_string(commits.size()));
    git("add -A");
    git("commit -qm next");
    commits.push_back(git("rev-parse HEAD"));
    if (commits.size() == 1) night("./app 'a b'");
  }
  const std::string red =
      kerf({"run", "--compare", "--backend", "cuda", "--command", "./app 'a b'"},
           with_library("fake_cuda"))
          .out;
  const std::size_t start = red.find(" bisect --command");
  ASSERT_NE(start, red.npos) << red;
  const std::string line = red.substr(start, red.find("COMMAND", start) - start);
  const Outcome found =
      execute({"sh", "-c", kerf_path() + line + "true"}, with_library("fake_cuda"));
  EXPECT_EQ(found.code, 1) << found;
  EXPECT_THAT(found.out, HasSubstr(commits[2].substr(0, 10)));
}

using ProgramGateOnPocl = WithPrograms;

// Label: slow
TEST_F(ProgramGateOnPocl, AKernelFileThatTheProgramReadsIsPartOfItsBuild) {
  write("s.yaml", "command: [./launcher, opencl, k.cl, spin, 4096, 9]");
  kerf({"run", "s.yaml", "--compare"});
  write_kernels("k.cl", 30);
  const Json slower =
      kerf_json({"run", "s.yaml", "--compare"}).comparison("launcher/spin/global:4096");
  EXPECT_EQ(slower["verdict"], "regression");
  EXPECT_EQ(slower["basis"], "pairs");
}

TEST_F(ProgramGateOnPocl, KerfsTemporaryFilesAreNoPartOfABuild) {
  set_variable("TMPDIR", path("."));
  const Outcome outcome = run({"--command", "./launcher opencl k.cl spin 64 3", "--compare"});
  EXPECT_THAT(outcome.err, Not(HasSubstr("is not kept")));
  EXPECT_THAT(sql("SELECT count(*) FROM result_builds"), ElementsAre("2"));
}

TEST_F(ProgramGateOnPocl, AProgramThatOnlyCopiesNowIsNoImprovement) {
  const Outcome outcome =
      kerf_json({"ab", "--command", "./launcher opencl k.cl spin 64 3", "--command",
                 "./launcher opencl k.cl spin 64 0", "--launches", "2"});
  EXPECT_EQ(outcome.verdict("launcher", "calls"), "missing");
  EXPECT_EQ(outcome.code, 3);
}

TEST_F(ProgramGateOnPocl, ImportedValuesAreGatedAsTimesOrAsFigures) {
  const auto import = [&](int time, int rate) {
    write("v.json", R"([{"name": "load", "unit": "ms", "value": )" + std::to_string(time) +
                        R"(}, {"name": "copy", "unit": "ops/sec", "value": )" +
                        std::to_string(rate) + R"(, "range": "3"}])");
    EXPECT_EQ(kerf({"import", "v.json"}).code, 0);
  };
  for (int day = 0; day < 8; ++day) import(1000 + day, 5000 - day);
  import(4000, 1000);
  const Outcome outcome = kerf_json({"compare"});
  EXPECT_EQ(outcome.comparison("load")["new"], 4e9);
  EXPECT_EQ(outcome.verdict("load"), "regression");
  EXPECT_EQ(outcome.verdict("copy", "value"), "regression");
  EXPECT_EQ(kerf({"report", "--out", "page.html"}).code, 0);
  write("v.json", R"([{"name": "load", "unit": "ms", "value": 1}, {"name": "co)");
  EXPECT_TRUE(refused(kerf({"import", "v.json"}), "cut off"));
}

}  // namespace
}  // namespace kerf::test
