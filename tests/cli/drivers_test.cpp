// Drivers that crash, hang, lie, change their names, or hide.
#include "base/system/machine.hpp"
#include "support/sandbox.hpp"

namespace kerf::test {
namespace {

using testing::Contains;
using testing::UnorderedElementsAre;

class Drivers : public Sandbox {
 protected:
  void install_fake() const { write("vendors/fake.icd", plugin("fake_driver") + "\r\n"); }
};

class LyingTimer : public Sandbox, public testing::WithParamInterface<const char*> {};

TEST_P(LyingTimer, GivesWayToTheWallClockWithAWarning) {
  const Outcome outcome = run(on_fake({plugin("adjustable")}), {{"FAKE_STAMPS", GetParam()}});
  EXPECT_EQ(outcome.code, 0) << outcome;
  const Json& result = outcome.result("one");
  EXPECT_EQ(result["clock"], "wall");
  EXPECT_EQ(result["time_ns"], result["wall_ns"]);
  EXPECT_THAT(outcome.err, HasSubstr("timer cannot be believed"));
  EXPECT_THAT(sql("SELECT count(device_ns), count(span_ns) FROM samples"), ElementsAre("0|0"));
}

INSTANTIATE_TEST_SUITE_P(Stamps, LyingTimer,
                         testing::Values("zero", "reversed", "wrapped", "short", "long", "absent"),
                         [](const auto& lie) { return lie.param; });

// Label: slow
TEST_F(Drivers, AnOccasionalUntrueStampIsCountedAndReachesNoStatistic) {
  for (const char* lie : {"zero", "reversed", "wrapped"}) {
    const Outcome outcome =
        run(on_fake({plugin("adjustable"), "--sample-time", "1m", "--max-samples", "20"}),
            {{"FAKE_STAMPS", lie}, {"FAKE_EVERY", "4"}});
    EXPECT_EQ(outcome.result("one")["clock"], "device") << outcome;
    EXPECT_NEAR(outcome.result("one")["rejected_samples"].get<double>(), 5, 1) << lie;
    EXPECT_THAT(outcome.message("one"), HasSubstr("left out"));
  }
  EXPECT_THAT(
      sql("SELECT count(*) FROM samples WHERE device_ns <= 0 OR device_ns > 1.03 * wall_ns"),
      ElementsAre("0"));
}

// Label: slow
TEST_F(Drivers, CommandsThatAlwaysOverlapPutTheirCaseOnTheWallClock) {
  const Outcome outcome = run(on_fake({"--filter", "radix2/n:1024$"}),
                              {{"FAKE_STAMPS", "overlapping"}, {"FAKE_EVERY", "1"}});
  const Json& result = outcome.result("fft/radix2/n:1024");
  EXPECT_EQ(result["clock"], "wall") << outcome;
  EXPECT_EQ(result["rejected_samples"], result["samples"]);
}

// Label: slow
TEST_F(Drivers, ACoarseTimerGetsMoreWorkInASampleOrElseAWarning) {
  const Outcome outcome =
      run(on_fake({"--filter", "launch/empty|atomic/counter"}), {{"FAKE_STAMPS", "coarse"}});
  ASSERT_EQ(outcome.code, 0) << outcome;
  EXPECT_GT(
      std::stoi(outcome.result("launch/empty")["context"].at("runs_in_sample").get<std::string>()),
      1);
  const Json& with_reset = outcome.result("atomic/counter/threads:4096");
  EXPECT_FALSE(with_reset["context"].contains("runs_in_sample"));
  EXPECT_THAT(with_reset["message"], HasSubstr("the timer's step of 500 µs"));
  for (const Json& result : outcome.list("results")) EXPECT_GT(result["time_ns"], 0);
}

// Label: slow
TEST_F(Drivers, PeaksOfACpuThatHadHalfOfItsCoresAreNotKept) {
  if (count_allowed_cores() < 2) GTEST_SKIP() << "it needs two cores";
  const auto peaks = [&] {
    const Outcome outcome = run(
        on_fake({plugin("adjustable"), "--launches", "1"}),
        {{"FAKE_UNITS", "2"}, {"POCL_MAX_PTHREAD_COUNT", "1"}, {"KERF_CACHE_DIR", path("cache")}});
    const auto metrics = metrics_of(outcome.result("one"));
    return std::pair(metrics.at("limit.arithmetic"), metrics.at("limit.memory"));
  };
  EXPECT_NE(peaks(), peaks());
}

// Label: slow
TEST_F(Drivers, ANightOnAnotherClockIsNotJudgedAgainstTheOldOne) {
  run(on_fake({plugin("adjustable")}));
  run(on_fake({plugin("adjustable")}), {{"FAKE_STAMPS", "zero"}});
  const Outcome outcome = kerf_json({"compare"});
  const Json& time = outcome.comparison("one");
  EXPECT_EQ(outcome.code, 3);
  EXPECT_EQ(time["verdict"], "missing");
  EXPECT_TRUE(time["ratio"].is_null());
}

TEST_F(Drivers, AFailedCommandFailsItsCaseThoughTheWaitSucceeds) {
  const Outcome outcome = run(on_fake({plugin("adjustable")}), {{"FAKE_FAULT", "event_error"}});
  EXPECT_EQ(outcome.status("one"), "failed");
  EXPECT_THAT(outcome.message("one"), HasSubstr("CL_OUT_OF_RESOURCES"));
}

TEST_F(Drivers, AHangInTheKernelCompilerIsATimeout) {
  const Outcome outcome =
      run(on_fake({plugin("adjustable"), "--timeout", "2s"}), {{"FAKE_FAULT", "build_hang"}});
  EXPECT_EQ(outcome.status("one"), "timeout");
  EXPECT_THAT(outcome.message("one"), HasSubstr("the kernel compiler"));
}

// Label: slow
TEST_F(Drivers, ACaseThatNeedsFp64IsSkippedWithoutIt) {
  const Outcome outcome = run(on_fake({"--filter", "^compute/"}), {{"FAKE_FAULT", "no_fp64"}});
  EXPECT_THAT(outcome.column("results", "status"), ElementsAre("ok", "skipped")) << outcome;
}

// Label: slow
TEST_F(Drivers, ARequiredDeviceOnWhichNothingRanFailsTheJob) {
  install_fake();
  const Words words{"--filter", "fma/type:double/threads:8192", "--require-device", "Card"};
  const Outcome outcome = run(words, {{"FAKE_FAULT", "no_fp64"}});
  EXPECT_THAT(outcome.column("results", "status"), ElementsAre("skipped", "ok"));
  EXPECT_EQ(outcome.code, 2);
}

// Label: slow
TEST_F(Drivers, AGroupAboveTheKernelsStatedLimitIsSkippedOnlyIfTheDriverRefusesIt) {
  EXPECT_EQ(run(on_fake({plugin("adjustable")}), {{"FAKE_FAULT", "understated"}}).status("one"),
            "ok");
  const Outcome outcome = run(on_fake({plugin("adjustable")}), {{"FAKE_FAULT", "small_groups"}});
  EXPECT_EQ(outcome.status("one"), "skipped");
  EXPECT_EQ(outcome.message("one"),
            "kernel spin: local size 64 is above this kernel's limit of 32");
}

// Label: slow
TEST_F(Drivers, OneThatCrashesOrHangsWhileBeingListedCostsOnlyItself) {
  install_fake();
  for (const char* fault : {"list_crash", "list_hang"}) {
    const Outcome outcome = run({plugin("adjustable"), "--timeout", "5s"}, {{"FAKE_FAULT", fault}});
    EXPECT_EQ(outcome.code, 0) << outcome;
    EXPECT_THAT(outcome.column("results", "status"), ElementsAre("ok"));
    EXPECT_THAT(outcome.err, AllOf(HasSubstr("fake.icd"), HasSubstr("the driver's start-up")));
  }
  const Outcome asked_for =
      run({plugin("adjustable"), "--icd", "vendors/fake.icd"}, {{"FAKE_FAULT", "list_crash"}});
  EXPECT_EQ(asked_for.code, 3);
  EXPECT_EQ(asked_for.status("one"), "ok");
}

TEST_F(Drivers, ADeviceThatCannotBeOpenedBreaksItsOwnCasesAlone) {
  install_fake();
  const Outcome outcome =
      run({plugin("adjustable")}, {{"FAKE_FAULT", "context_crash"}, {"CASES", "a b"}});
  EXPECT_THAT(outcome.column("results", "status"), ElementsAre("crashed", "crashed", "ok", "ok"))
      << outcome;
}

// Label: slow
TEST_F(Drivers, ADeviceKeepsItsHistoryThroughAnUpgradeThatRenamesIt) {
  const auto night = [&](const char* name, const char* version) {
    run(on_fake({plugin("adjustable")}), {{"FAKE_PLATFORM", "Portable Computing Language"},
                                          {"FAKE_NAME", name},
                                          {"FAKE_VERSION", version}});
  };
  night("pthread-skylake-avx512-Card", "3.1");
  night("cpu-sapphirerapids-Card", "7.1");
  const Json time = kerf_json({"compare"}).comparison("one");
  EXPECT_EQ(time["evidence"], 1);
  EXPECT_THAT(time["context_changes"],
              Contains(Json{{"key", "driver_version"}, {"before", "3.1"}, {"after", "7.1"}}));
}

// Label: slow
TEST_F(Drivers, TwoVersionsOfOneDriverRunTogetherAsOneDevice) {
  const std::string reported = kerf_json({"devices"}).list("devices")[0]["reported_name"];
  const Outcome outcome = run({plugin("adjustable"), "--icd", plugin("fake_driver")},
                              {{"FAKE_PLATFORM", "Portable Computing Language"},
                               {"FAKE_NAME", reported},
                               {"FAKE_VERSION", "99"}});
  EXPECT_THAT(outcome.column("results", "status"), ElementsAre("ok", "ok")) << outcome;
  EXPECT_THAT(sql("SELECT count(DISTINCT device), count(DISTINCT driver_version) FROM result_view"),
              ElementsAre("1|2"));
}

TEST_F(Drivers, EqualCardsStayApartInAnyOrderAndOneListedTwiceCountsOnce) {
  const auto names_by_card = [&](const char* uuids) {
    const Outcome listed = kerf_json(
        on_fake({"devices"}), {{"POCL_DEVICES", "pthread pthread cpu cpu"}, {"FAKE_UUIDS", uuids}});
    Words names;
    for (const Json& each : listed.list("devices")) {
      names.push_back(each["driver_version"].get<std::string>() + " " +
                      each["name"].get<std::string>());
    }
    return names;
  };
  EXPECT_THAT(names_by_card("abab"),
              UnorderedElementsAre("1.0a Card [opencl/fake]", "1.0b Card #2 [opencl/fake]"));
  EXPECT_EQ(names_by_card("baba"), names_by_card("abab"));
  EXPECT_THAT(names_by_card("aaaa"), ElementsAre("1.0a Card [opencl/fake]"));
}

// Label: slow
TEST_F(Drivers, AVanishedDeviceFailsTheGateUnlessItWasLeftOut) {
  run({plugin("adjustable"), "--icd", plugin("fake_driver")});
  run({plugin("adjustable"), "--device", "pocl"});
  EXPECT_THAT(kerf_json({"compare"}).column("comparisons", "verdict"), Not(Contains("missing")));
  run({plugin("adjustable")});
  const Outcome outcome = kerf_json({"compare"});
  EXPECT_EQ(outcome.code, 3);
  EXPECT_THAT(outcome.column("comparisons", "verdict"), Contains("missing"));
}

// Label: slow
TEST_F(Drivers, NvidiasLibraryIsFoundWithoutItsIcdFile) {
  std::filesystem::copy(plugin("fake_driver"), path("libnvidia-opencl.so.1"));
  const std::string others = variable(current_environment(), "LD_LIBRARY_PATH").value_or("");
  const Outcome outcome = run(
      {plugin("adjustable"), "--require-device", "nvidia"},
      {{"LD_LIBRARY_PATH", path("").string() + ":" + others}, {"FAKE_PLATFORM", "NVIDIA CUDA"}});
  EXPECT_THAT(outcome.column("results", "device"), Contains("Card [opencl/nvidia]")) << outcome;
}

// Label: slow
TEST_F(Drivers, RusticlRunsBesidePoclAndCloversEmptyPlatform) {
  write("vendors/mesa.icd", "libMesaOpenCL.so.1");
  write("vendors/rusticl.icd", "libRusticlOpenCL.so.1");
  const Outcome outcome =
      run({plugin("adjustable"), "--require-device", "llvmpipe"}, {{"RUSTICL_ENABLE", "llvmpipe"}});
  EXPECT_THAT(outcome.column("results", "status"), ElementsAre("ok", "ok")) << outcome;
  for (const Json& result : outcome.list("results")) EXPECT_GT(result["time_ns"], 100);
}

TEST_F(Drivers, DoctorExplainsEachDriverAndTimerWithARemedy) {
  install_fake();
  write("vendors/gone.icd", "libgone.so.1");
  const Outcome outcome = kerf_json({"doctor"}, {{"FAKE_STAMPS", "short"}});
  EXPECT_EQ(outcome.code, 0);
  EXPECT_THAT(outcome.column("findings", "finding"),
              AllOf(Contains(HasSubstr("libgone.so.1: cannot open shared object")),
                    Contains(HasSubstr("it cannot be believed")),
                    Contains(HasSubstr("% of the host's time"))));
  EXPECT_THAT(outcome.column("findings", "remedy"),
              AllOf(Contains(HasSubstr("LD_LIBRARY_PATH")), Contains(HasSubstr("wall clock"))));
  std::filesystem::remove_all(path("vendors"));
  EXPECT_EQ(kerf({"doctor"}).code, 2);
  EXPECT_TRUE(refused(run({plugin("adjustable")}), "no device was found"));
}

}  // namespace
}  // namespace kerf::test
