// A time is the time of the work, on the chosen cores, and under its own device's name.
#include <sched.h>

#include "support/sandbox.hpp"

namespace kerf::test {
namespace {

class TrueTimes : public Sandbox {
 protected:
  const std::string misleading = program_folder() / "executables/misleading";
};

TEST_F(TrueTimes, AnInitialisationInABenchmarksFirstCallDoesNotCutItsRepetitionsShort) {
  const Outcome outcome = run({misleading, "--filter", "lazy", "--launches", "2"});
  for (const Json& reported : outcome.result("lazy/manual_time")["launch_times_ns"])
    EXPECT_NEAR(reported.get<double>(), 1000, 100);
  EXPECT_EQ(outcome.result("lazy/manual_time")["context"]["warm_up_call"], "yes");
}

// Label: slow
TEST_F(TrueTimes, AManualTimeThatIsASliverOfItsIterationIsStillMeasured) {
  const Outcome outcome = run({misleading, "--filter", "untimed", "--launches", "2"});
  ASSERT_EQ(outcome.status("mostly_untimed/manual_time"), "ok") << outcome;
  EXPECT_NEAR(outcome.result("mostly_untimed/manual_time")["time_ns"].get<double>(), 10, 1e-3);
}

TEST_F(TrueTimes, WorkThatOnlyTheFirstIterationDoesIsWarnedOfUnlessTheCaseSpeaksOfAReset) {
  write("k.cl", R"(kernel void k(global uint* found) {
    if (found[0] != 0) return;
    uint x = 1;
    for (int i = 0; i < 4000000; ++i) x = x * x + i;
    found[0] = x | 1;
  })");
  const auto kernel = [](const std::string& suffix, const std::string& reset) {
    return "{name: k, suffix: " + suffix + ", global_work_size: [1], args: [{type: uint*" + reset +
           "}]}, ";
  };
  write("s.yaml", "{kernel_file: k.cl, pad: false, kernels: [" + kernel("idle", "") +
                      kernel("restored", ", reset: true") + kernel("meant", ", reset: false") +
                      "]}");
  const Outcome outcome = run({"s.yaml"});
  EXPECT_THAT(outcome.message("k.idle"), HasSubstr("the first iteration takes over"));
  EXPECT_THAT(outcome.result("k.restored").dump(), Not(HasSubstr("the first iteration")));
  EXPECT_THAT(outcome.result("k.meant").dump(), Not(HasSubstr("the first iteration")));
  EXPECT_THAT(outcome.result("k.meant")["metrics"].dump(), HasSubstr("private_bytes:k"));
}

TEST_F(TrueTimes, PoclIsNotToldToPinItsThreadsWhenTheUserHasChosenCores) {
  cpu_set_t allowed;
  ASSERT_EQ(sched_getaffinity(0, sizeof allowed, &allowed), 0);
  if (CPU_COUNT(&allowed) < 2) GTEST_SKIP() << "there is no core to choose";
  Words words = quick("run", {plugin("adjustable")});
  words.insert(words.begin(), {"taskset", "-c", std::to_string(sched_getcpu())});
  EXPECT_FALSE(execute(words).result("one")["context"].contains("env.POCL_AFFINITY"));
}

// Label: slow
TEST_F(TrueTimes, CardsOfOneInstructionSetAreToldApart) {
  const auto on_board = [&](const char* board) {
    return run(
        {plugin("adjustable"), "--icd", plugin("fake_driver"), "--device", "gfx900"},
        {{"FAKE_PLATFORM", "AMD APP"}, {"FAKE_NAME", "gfx900:xnack-"}, {"FAKE_BOARD", board}});
  };
  EXPECT_EQ(on_board("").result("one")["device"], "gfx900:xnack- [opencl/amd]");
  EXPECT_EQ(on_board("Vega 56").result("one")["device"], "Vega 56 (gfx900) [opencl/amd]");
}

}  // namespace
}  // namespace kerf::test
