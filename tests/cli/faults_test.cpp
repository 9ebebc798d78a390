// One fault costs one case.
#include <csignal>

#include "base/text.hpp"
#include "support/sandbox.hpp"

namespace kerf::test {
namespace {

struct Expected {
  const char* name;
  const char* status;
  const char* message;
};

class Faults : public Sandbox {
 protected:
  // Runs the cases between two sound ones.
  void expect_contained(const std::vector<Expected>& cases, Words words = {}) {
    std::string filter = "^sound/";
    for (const Expected& each : cases) filter += std::string("|^") + each.name + "$";
    words.insert(words.end(), {plugin("faulty"), "--filter", filter});
    const Outcome outcome = run(words);
    EXPECT_EQ(outcome.code, 3) << outcome;
    EXPECT_EQ(outcome.status("sound/first"), "ok");
    EXPECT_EQ(outcome.status("sound/last"), "ok");
    for (const Expected& each : cases) {
      EXPECT_EQ(outcome.status(each.name), each.status) << each.name;
      EXPECT_THAT(outcome.message(each.name), HasSubstr(each.message)) << each.name;
      EXPECT_TRUE(outcome.result(each.name)["time_ns"].is_null()) << each.name;
    }
  }

  // Fills the driver's cache, so that a short timeout is not spent on compiling.
  void warm_the_cache() const { run({plugin("faulty"), "--filter", "^sound/first"}); }

  pid_t wait_for_hung_worker() const {
    EXPECT_TRUE(eventually([&] { return !read_if_present(path("trace")).value_or("").empty(); }));
    return std::stoi(read("trace"));
  }
};

// Label: slow
TEST_F(Faults, ACrashIsReportedWithItsSignalAndPhase) {
  expect_contained({{"crash/setup", "crashed", "SIGSEGV, Segmentation fault) in setup"},
                    {"crash/reset", "crashed", "in reset"},
                    {"crash/run", "crashed", "in run"},
                    {"crash/later", "crashed", "in reset or run"},
                    {"crash/verify", "crashed", "in verify"},
                    {"crash/teardown", "crashed", "in teardown"},
                    {"crash/kernel", "crashed", "SIGSEGV"},
                    {"crash/abort", "crashed", "SIGABRT"},
                    {"crash/with_child", "crashed", "SIGSEGV"},
                    {"crash/exit_0", "crashed", "exited with code 0 in run"},
                    {"crash/exit_7", "crashed", "exited with code 7 in setup"},
                    {"crash/socket", "crashed", "descriptor 3"}});
}

TEST_F(Faults, ASecretVariablesValueIsHiddenInAMessageAndInTheOutput) {
  run({plugin("faulty"), "--filter", "^(crash/run|throw/standard)$"},
      {{"A_TOKEN", "last words"}, {"PGPASSWORD", "index 9"}, {"PLAIN", "SIGSEGV"}});
  EXPECT_THAT(sql("SELECT message || output FROM results"),
              ElementsAre(AllOf(HasSubstr("SIGSEGV"), HasSubstr("${A_TOKEN}")),
                          HasSubstr("${PGPASSWORD}")));
}

// Label: slow
TEST_F(Faults, AHangOnTheHostIsATimeoutInItsPhase) {
  warm_the_cache();
  expect_contained({{"hang/setup", "timeout", "still in setup after 3.00 s"},
                    {"hang/teardown", "timeout", "still in teardown"}},
                   {"--timeout", "3s", "--isolate"});
}

// Label: slow
TEST_F(Faults, AnEndlessKernelADeafWorkerAndEndlessPrintingAreTimeoutsToo) {
  warm_the_cache();
  expect_contained({{"hang/kernel", "timeout", "still in run"},
                    {"hang/deaf", "timeout", "still in run"},
                    {"hang/printing", "timeout", "still in run"}},
                   {"--timeout", "3s", "--isolate"});
}

TEST_F(Faults, AnExceptionOfAnyTypeFailsItsCase) {
  expect_contained({{"throw/standard", "failed", "index 9"},
                    {"throw/integer", "failed", "no std::exception"},
                    {"throw/text", "failed", "plain text"},
                    {"throw/teardown", "failed", "after measure"}});
}

TEST_F(Faults, AWrongCallNamesTheKernelAndTheArgument) {
  expect_contained(
      {{"misuse/argument_count", "failed",
        "kernel scale(float* values, float factor) takes 2 arguments, but got 1"},
       {"misuse/argument_size", "failed",
        "kernel scale, argument 1 (float factor): takes 4 bytes, but got 8"},
       {"misuse/int_for_float", "failed",
        "(float factor): takes a floating-point value, but got an integer"},
       {"misuse/value_for_buffer", "failed", "argument 0 (float* values): takes a buffer"},
       {"misuse/empty_grid", "failed", "global size is 0"},
       {"misuse/uneven_grid", "failed", "global size 10 is not a multiple of local size 4"},
       {"misuse/long_write", "failed", "does not fit a buffer of 16 bytes"},
       {"misuse/swallowed_error", "failed", "takes 2 arguments"}});
}

TEST_F(Faults, ASetupThatMeasuresNothingFails) {
  expect_contained({{"misuse/no_command", "failed", "issued no command"},
                    {"misuse/no_measure", "failed", "without calling `measure`"},
                    {"misuse/no_run", "failed", "has no `run`"},
                    {"misuse/measure_twice", "failed", "called twice"},
                    {"misuse/build_error", "failed", "undeclared_thing"},
                    {"misuse/kernel_name", "failed", "no kernel named 'bmup'; it has: bump"},
                    {"misuse/param_name/n:1", "failed", "no parameter named 'm'; this case has: n"},
                    {"misuse/param_type/n:-1", "failed", "parameter n is '-1'"},
                    {"misuse/nan_counter", "failed", "counter ratio is nan"}});
}

TEST_F(Faults, ABrokenResultKeepsItsLastWordsAndACommandThatRepeatsIt) {
  const Outcome outcome = run({plugin("faulty"), "--filter", "^noisy/host|^crash/run"});
  EXPECT_EQ(outcome.result("crash/run")["output"], "last words");
  const std::string command = outcome.result("crash/run")["debug_command"];
  EXPECT_THAT(kerf({"show"}).out, AllOf(HasSubstr("| last words"), HasSubstr(command)));
  const Outcome again =
      execute({"sh", "-c", shell_word(kerf_path()) + command.substr(4) + " --format json"});
  EXPECT_THAT(again.column("results", "status"), ElementsAre("crashed")) << again;
  EXPECT_THAT(again.err, HasSubstr("last words"));
}

TEST_F(Faults, WhatACasePrintsReachesNeitherStreamAndCannotSteerATerminal) {
  const Outcome noisy = run({plugin("faulty"), "--filter", "^noisy/"});
  EXPECT_THAT(noisy.column("results", "status"), ElementsAre("ok", "ok"));
  EXPECT_THAT(noisy.out + noisy.err, AllOf(Not(HasSubstr("xxxx")), Not(HasSubstr("chatter"))));
  const Outcome escapes = kerf({"run", plugin("faulty"), "--filter", "escapes"});
  EXPECT_THAT(escapes.out, HasSubstr("\\x1b[2Jwiped\\xff"));
  EXPECT_EQ((escapes.out + escapes.err).find_first_of("\x1b\xff"), std::string::npos);
}

TEST_F(Faults, ACaseIsNotBlamedForAWorkerThatAnotherSpoilt) {
  const Outcome outcome = run({plugin("faulty"), "--filter", "^shared/", "--launches", "3"});
  EXPECT_EQ(outcome.code, 0) << outcome;
  EXPECT_THAT(outcome.message("shared/victim"), HasSubstr("it works alone"));
  EXPECT_EQ(outcome.result("shared/victim")["launch_times_ns"].size(), 3);
}

TEST_F(Faults, ACaseThatBrokeAloneIsNotLaunchedAgain) {
  run({plugin("faulty"), "--filter", "^sound/first|^traced/", "--launches", "4"},
      {{"TRACE", "trace"}});
  EXPECT_EQ(read("trace"), "launch\nlaunch\n") << "once in the shared worker, and once alone";
}

// Label: slow
TEST_F(Faults, AWorkerThatCannotBeKilledCostsItsDeviceAndNoOther) {
  warm_the_cache();
  const Outcome outcome = run({plugin("faulty"), "--filter", "unkillable|sound/last", "--timeout",
                               "3s", "--icd", plugin("fake_driver"), "--launches", "2"},
                              {{"HELD_BY", path("vendors")}, {"UNKILLABLE_ON", "Card"}});

  EXPECT_THAT(outcome.column("results", "status"),
              ElementsAre("timeout", "failed", "skipped", "ok"))
      << outcome;
  EXPECT_THAT(outcome.message("hang/unkillable"), HasSubstr("cannot be killed and is left behind"));
  EXPECT_THAT(outcome.message("sound/last"), HasSubstr("the device is given up"));
}

TEST_F(Faults, NoWorkerOutlivesAKilledKerf) {
  const auto running =
      start(quick("run", {plugin("faulty"), "--filter", "announced"}), {{"TRACE", "trace"}});
  const pid_t worker = wait_for_hung_worker();
  EXPECT_TRUE(is_running(worker));
  running->signal(SIGKILL);
  EXPECT_TRUE(eventually([&] { return !is_running(worker); }));
}

TEST_F(Faults, AnInterruptStopsAHungCaseAndKeepsWhatWasMeasured) {
  for (const int signal : {SIGINT, SIGTERM}) {
    std::filesystem::remove(path("trace"));
    const auto running =
        start(quick("run", {plugin("faulty"), "--filter", "^sound/|announced", "--timeout", "1h"}),
              {{"TRACE", "trace"}});
    const pid_t worker = wait_for_hung_worker();
    running->signal(signal);
    const Outcome outcome = running->finish();
    EXPECT_EQ(outcome.code, 128 + signal) << outcome;
    EXPECT_FALSE(is_running(worker));
    EXPECT_THAT(outcome.column("results", "case"), ElementsAre("sound/first"));
    EXPECT_THAT(sql("SELECT case_name, status, complete FROM latest_view"),
                ElementsAre("sound/first|ok|0"));
  }
}

}  // namespace
}  // namespace kerf::test
