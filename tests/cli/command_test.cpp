// Unchanged programs as sources: their cases, their devices, their faults and their own figures.
#include "support/programs.hpp"

namespace kerf::test {
namespace {

using testing::UnorderedElementsAre;
using Commands = WithPrograms;
using CudaCommands = WithCudaPrograms;

constexpr const char* two_kernels =
    "./launcher opencl k.cl spin 4096 5 opencl k.cl fill 64 3 opencl k.cl fill 128 2";

TEST_F(Commands, EachKernelAndGridIsACaseAndSoIsTheWhole) {
  const Outcome outcome = command(two_kernels);
  EXPECT_EQ(outcome.code, 0) << outcome;
  EXPECT_THAT(outcome.column("results", "case"),
              UnorderedElementsAre("launcher", "launcher/spin/global:4096",
                                   "launcher/fill/global:64", "launcher/fill/global:128"));
  EXPECT_EQ(metrics_of(outcome.result("launcher/fill/global:64")).at("calls"), 3);
  const Json& whole = outcome.result("launcher");
  EXPECT_EQ(metrics_of(whole).at("calls"), 10);
  EXPECT_EQ(metrics_of(whole).at("commands.count"), 13);
  EXPECT_GE(whole["time_ns"],
            metrics_of(outcome.result("launcher/spin/global:4096"))["commands.sum"]);
  EXPECT_GT(whole["wall_ns"], whole["time_ns"]);
  EXPECT_THAT(kerf_json({"list", "--command", two_kernels}).out,
              HasSubstr("launcher/fill/global:128"));
}

TEST_F(Commands, AKernelsTimeIsTheMedianOfTheProgramsOwnEvents) {
  write("own.yaml", R"(
- command: [./launcher, opencl, k.cl, spin, 4096, 101]
  figures: [{name: own, pattern: ': (\d+) ns$', unit: ns}])");
  const Outcome outcome = run({"own.yaml"});
  const double own = metrics_of(outcome.result("launcher")).at("own");
  EXPECT_NEAR(outcome.result("launcher/spin/global:4096")["time_ns"], own, 0.002 * own);
}

TEST_F(Commands, AllCasesShareEachRunAndChildProcessesCount) {
  write_script("both.sh",
               "echo >> runs\n./launcher opencl k.cl fill 64 3 &\n"
               "./launcher opencl k.cl fill 64 4 opencl k.cl spin 64 1 _exit\nwait");
  const Outcome outcome = command("./both.sh", {"--launches", "3"});
  EXPECT_EQ(metrics_of(outcome.result("both.sh/fill/global:64")).at("calls"), 7);
  EXPECT_EQ(lines_in("runs"), 3);
  EXPECT_THAT(sql("SELECT count(*) FROM launches"), ElementsAre("9"));
}

TEST_F(Commands, ItsWordsAreSplitAsAShellSplitsThemAndNothingIsExpanded) {
  write_script("my args", R"(printf '[%s]' "$SET" "$@" > got)");
  command(R"(SET='a b' ./my\ args "x \" y" '$HOME' * '' a'|'b)");
  EXPECT_EQ(read("got"), R"([a b][x " y][$HOME][*][][a|b])");
  EXPECT_TRUE(refused(command("./launcher | tee log"), "sh -c"));
  EXPECT_TRUE(refused(command("./launcher 'open"), "never closed"));
  EXPECT_TRUE(refused(command(" "), "names no program"));
  EXPECT_TRUE(refused(command("launcher"), "write ./launcher"));
  EXPECT_TRUE(refused(command("./launcher a", {"--command", "./launcher b"}), "into a suite"));
}

TEST_F(Commands, AFailureACrashAndAHangEachCostOneCommand) {
  write_script("fails", "./launcher opencl k.cl fill 64 1; echo last words; exit 3");
  write_script("crashes", "kill -SEGV $$");
  write_script("hangs", "sleep 600");
  const Outcome outcome = command(two_kernels, {"--command", "./fails", "--command", "./crashes"});
  EXPECT_EQ(outcome.code, 3) << outcome;
  EXPECT_EQ(outcome.status("launcher"), "ok");
  EXPECT_THAT(outcome.message("fails"), HasSubstr("exited with code 3"));
  EXPECT_THAT(outcome.result("fails")["output"].get<std::string>(), HasSubstr("last words"));
  EXPECT_EQ(outcome.status("crashes"), "crashed");
  EXPECT_EQ(command("./hangs", {"--timeout", "500ms"}).status("hangs"), "timeout");
}

TEST_F(Commands, AProgramThatFailsLaterIsNotRunAgainForEachKernel) {
  write_script("once", std::string("echo >> runs; mkdir first || exit 1\n") + two_kernels);
  const Outcome outcome = command("./once", {"--launches", "4", "--filter", "fill"});
  EXPECT_THAT(outcome.column("results", "status"), ElementsAre("failed", "failed"));
  EXPECT_EQ(lines_in("runs"), 2);
}

TEST_F(Commands, OneThatStopsLaunchingIsBrokenAndSoIsOneThatFailsAfterChoosingADevice) {
  write_script("cached", "! mkdir first || ./launcher opencl k.cl fill 64 1");
  EXPECT_EQ(kerf_json({"run", "--command", "./cached"}).status("cached"), "failed");
  write_script("tries",
               "./launcher gpu opencl k.cl fill 64 1 || ./launcher opencl k.cl absent 64 1");
  EXPECT_EQ(command("./tries").status("tries"), "failed");
}

// Label: slow
TEST_F(Commands, ABudgetBoundsTheSearchForKernels) {
  write("s.yaml",
        "{command: [sh, -c, 'echo {n} >> runs; sleep 1'], axes: {n: {from: 1, to: 200, step: 1}}}");
  const Outcome outcome = kerf({"run", "s.yaml", "--budget", "2s"});
  EXPECT_THAT(outcome.err, HasSubstr("no time to find the kernels"));
  EXPECT_LE(lines_in("runs"), 3);
}

TEST_F(Commands, ItIsShownOneDeviceAtATime) {
  write("own.yaml", R"(
- command: [sh, -c, './launcher opencl k.cl fill 64 1 >> seen'])");
  const Outcome outcome =
      run({"own.yaml", "--filter", "^sh$"}, {{"POCL_DEVICES", "pthread basic"}});
  EXPECT_THAT(outcome.column("results", "status"), ElementsAre("ok", "ok"));
  EXPECT_THAT(read("seen"), AllOf(HasSubstr("on pthread"), HasSubstr("on basic")));
}

TEST_F(Commands, OneThatLaunchesNothingHasNoTime) {
  const Outcome idle = command("./launcher");
  EXPECT_EQ(idle.code, 2);
  EXPECT_THAT(idle.message("launcher"), HasSubstr("launched nothing"));
  const Outcome choosy = command("./launcher gpu opencl k.cl fill 64 1");
  EXPECT_EQ(choosy.status("launcher"), "skipped");
  EXPECT_THAT(choosy.message("launcher"), HasSubstr("another type of device"));
}

TEST_F(Commands, AFilterChoosesKernelsAndAShardTakesAProgramWhole) {
  EXPECT_THAT(command(two_kernels, {"--filter", "spin"}).column("results", "case"),
              ElementsAre("launcher/spin/global:4096"));
  EXPECT_TRUE(refused(command(two_kernels, {"--filter", "spun"}), "no case matches"));
  const auto count = [&](const char* shard) {
    return command(two_kernels, {"--shard", shard, "--run-key", "k"}).list("results").size();
  };
  EXPECT_THAT((std::vector{count("1/2"), count("2/2")}), UnorderedElementsAre(0, 4));
}

TEST_F(Commands, ASuiteGivesAxesVariablesAndFiguresBesideItsKernels) {
  write("s.yaml", R"(
- command: [sh, -c, 'echo "rate $RATE"; echo "took 1 ms, took 9 ms, took 2 ms" >&2;
                     ./launcher opencl k.cl fill {n} 1']
  name: app
  axes: {n: [64, 2**7]}
  env: {RATE: "{2 * n}"}
  figures:
    - {name: rate, pattern: '^rate (\S+)', unit: GB/s, better: higher}
    - {name: time, pattern: 'took (\d+)', unit: ms}
- kernel_file: k.cl
  kernels: [{name: fill, global_work_size: [4], args: [{type: float*, shape: [4]}]}])");
  const Outcome outcome = run({"s.yaml", "--param", "n=128"});
  EXPECT_THAT(outcome.column("results", "case"),
              UnorderedElementsAre("fill", "app/n:128", "app/fill/n:128/global:128"));
  EXPECT_EQ(metrics_of(outcome.result("app/n:128")).at("rate"), 256);
  EXPECT_EQ(metrics_of(outcome.result("app/n:128")).at("counter:time"), 2);
}

TEST_F(Commands, APatternThatFindsNoPlainNumberBreaksTheCase) {
  const auto with = [&](const std::string& figure) {
    write("s.yaml", "{command: [echo, 'took 1,5 s'], figures: [" + figure + "]}");
    return run({"s.yaml"});
  };
  EXPECT_THAT(with("{name: t, unit: s, pattern: 'took (\\S+)'}").message("echo"),
              HasSubstr("'1,5', which is no plain number"));
  EXPECT_THAT(with("{name: t, unit: s, pattern: 'lasted (\\S+)'}").message("echo"),
              HasSubstr("finds nothing"));
  EXPECT_TRUE(refused(with("{name: t, unit: s, pattern: took}"),
                      "s.yaml:1: pattern: 'took' needs a group"));
  EXPECT_TRUE(refused(with("{name: t, pattern: '(1)'}"), "lower or higher"));
  EXPECT_TRUE(refused(with("{name: t, patern: '(1)'}"), "did you mean 'pattern'"));
}

TEST_F(Commands, KnownReportsGiveFiguresWithNoPattern) {
  write("values.txt",
        "a banner {}\n"
        R"([{"name": "copy", "unit": "GB/s", "value": 12.5}] bye)");
  EXPECT_EQ(metrics_of(command("cat values.txt").result("cat")).at("copy"), 12.5);
  write("google.txt", R"({"benchmarks": [{"name": "BM_a", "real_time": 3, "time_unit": "us"}]})");
  EXPECT_EQ(metrics_of(command("cp google.txt out.json").result("cp")).at("BM_a"), 3000);
  // One that this run has not written is stale.
  EXPECT_EQ(command("true out.json").status("true"), "skipped");
}

TEST_F(Commands, NoSecretOfItsCommandLineIsStored) {
  command(
      "./launcher opencl k.cl fill 64 1 --api-key hunter2hunter2== s3cr3tvalue "
      "pg://u:hunter22@h/db?a=b -H 'Authorization: Bearer hunter2x' -token=hunter2y "
      "GH=ghp_hunter2abc123def456",
      {"--compare"}, {{"MY_TOKEN", "s3cr3tvalue"}});
  EXPECT_THAT(read("kerf.db"),
              AllOf(HasSubstr("${MY_TOKEN}"), Not(HasSubstr("s3cr3t")), Not(HasSubstr("hunter2"))));
}

TEST_F(CudaCommands, KernelsHaveTheirRecordsTimesAndLastingNames) {
  const Outcome outcome =
      on_card({"run", "--command",
               "./launcher cuda _ZN3cub17CUB_200700_900_NS4scanIfEEvPT_ 30 7 cuda plain 2 1"});
  const Json& scan = outcome.result("launcher/cub::scan<float>/grid:30/block:128");
  EXPECT_EQ(scan["clock"], "cupti");
  EXPECT_EQ(scan["time_ns"], 1888);
  EXPECT_EQ(metrics_of(scan).at("calls"), 7);
  EXPECT_EQ(outcome.result("launcher")["time_ns"], 8 * 1888);
}

TEST_F(CudaCommands, AQuietNightTakesFourRunsOfWhichOneGivesTheWallTime) {
  write_script("app", "echo >> runs; FAKE_CUPTI=logs ./launcher cuda plain 2 1");
  const Outcome outcome =
      kerf_json({"run", "--command", "./app", "--compare"}, with_library("fake_cuda"));
  EXPECT_THAT(outcome.column("results", "status"), ElementsAre("skipped", "ok", "ok"));
  EXPECT_THAT(outcome.list("results")[0]["message"].get<std::string>(), HasSubstr("on CUDA"));
  EXPECT_EQ(lines_in("runs"), 4);
  EXPECT_THAT(sql("SELECT count(wall_ns) FROM launches"), ElementsAre("1"));
  EXPECT_EQ(lines_in("traced"), 3);
}

TEST_F(CudaCommands, WhatCuptiHasNotSeenIsSaid) {
  const Outcome unseen = on_card({"run", "--command", "./launcher cuda plain 2 1"},
                                 {{"KERF_CUPTI", "/no/libcupti.so"}});
  EXPECT_EQ(unseen.result("launcher")["clock"], "wall");
  EXPECT_THAT(unseen.message("launcher"), HasSubstr("KERF_CUPTI names no usable CUPTI"));
  EXPECT_THAT(on_card({"run", "--command", "./launcher cuda plain 2 1 _exit"}).message("launcher"),
              HasSubstr("without its exit handlers"));
}

// Label: slow
TEST_F(CudaCommands, ATableOfThousandsOfKernelsIsShort) {
  std::string text = "./launcher cuda timer_probe 5000 1";
  for (int groups = 1; groups <= 2000; ++groups)
    text += " cuda small " + std::to_string(groups) + " 1";
  const Outcome outcome =
      kerf({"run", "--backend", "cuda", "--compare", "--command", text}, with_library("fake_cuda"));
  EXPECT_LT(std::ranges::count(outcome.out, '\n'), 70) << outcome;
  EXPECT_THAT(outcome.out, AllOf(HasSubstr("launcher/timer_probe/grid:5000"),
                                 HasSubstr("1981 more of launcher")));
  EXPECT_THAT(sql("SELECT count(*) FROM results"), ElementsAre("2002"));
}

TEST_F(CudaCommands, AnNvbenchExecutableGivesItsBenchmarksAndItsKernels) {
  write("report", R"({"devices": [{"id": 0, "name": "Dummy"}], "benchmarks": [{"name": "base",
    "states": [{"device": 0, "axis_values": [{"name": "N", "value": "8"}], "summaries": [{
    "tag": "nv/cold/time/gpu/mean", "data": [{"name": "value", "value": "4e-06"}]}]}]}]})");
  write_script("scan.bench",
               R"sh([ "$1" = --json ] || { echo NVBench encountered an error; exit 1; }
./launcher cuda scan 4 2; cat report > "$2")sh");
  const Outcome outcome = on_card({"run", "scan.bench"});
  EXPECT_THAT(outcome.column("results", "case"),
              ElementsAre("scan.bench/base/N:8", "scan.bench/scan/grid:4/block:128"));
  EXPECT_EQ(outcome.result("scan.bench/base/N:8")["time_ns"], 4000);
}

TEST_F(CudaCommands, CaptureSaysThatItCannotReplayOne) {
  const Outcome outcome = kerf({"capture", "--out", "c", "--", "./launcher", "cuda", "k", "1", "1"},
                               with_library("fake_cuda"));
  EXPECT_THAT(outcome.err, HasSubstr("kerf run --command './launcher cuda k 1 1'"));
}

}  // namespace
}  // namespace kerf::test
