// The CUDA back end and NVML, as far as a machine with no GPU can show; and what explains a change.
#include "support/fake_nvidia.hpp"

namespace kerf::test {
namespace {

using testing::AnyOf;
using testing::Contains;

class Nvidia : public FakeNvidia {
 protected:
  Outcome run_watched(Environment variables, Words words = {}) const {
    variables.insert({{"FAKE_PLATFORM", "NVIDIA CUDA"}, {"FAKE_UUIDS", "a"}});
    words.insert(words.end(), {plugin("adjustable"), "--sample-time", "1m", "--max-samples", "30"});
    variables.emplace("HOST_US", "2000");
    return run(on_fake(words), with_library("fake_nvml", variables));
  }
};

TEST_F(Nvidia, WithNoCudaDeviceOpenClRunsInSilenceAndAskingForCudaIsRefused) {
  EXPECT_EQ(kerf({"devices"}).err, "");
  EXPECT_TRUE(refused(kerf({"devices", "--backend", "cuda"}), "--backend cuda has no device"));
  EXPECT_TRUE(refused(kerf({"devices", "--backend", "hip"}), "not one of: opencl, cuda"));
  EXPECT_THAT(kerf({"doctor"}).out, HasSubstr("libcuda.so.1"));
}

TEST_F(Nvidia, ACardWithoutNvrtcGetsAWarningAndARemedy) {
  const Environment variables = with_library("fake_cuda", {{"KERF_NVRTC", "/no/libnvrtc.so"}});
  const Outcome listed = kerf_json({"devices"}, variables);
  EXPECT_THAT(listed.column("devices", "backend"), ElementsAre("opencl"));
  EXPECT_THAT(listed.err, HasSubstr("NVRTC"));
  EXPECT_THAT(kerf_json({"doctor"}, variables).column("findings", "remedy"),
              Contains(HasSubstr("NVRTC")));
  EXPECT_EQ(kerf({"devices", "--backend", "opencl"}, variables).err, "");
}

TEST_F(Nvidia, ACardTellsItsCacheAndItsPeakBandwidth) {
  if (!has_nvrtc()) GTEST_SKIP() << "this machine has no NVRTC";
  const Json card =
      kerf_json({"devices", "--backend", "cuda"}, with_library("fake_cuda")).list("devices")[0];
  EXPECT_EQ(card["name"], "Dummy [cuda/nvidia]");
  EXPECT_EQ(card["cache_bytes"], 50 << 20);
  EXPECT_NEAR(card["peak_gb_per_s"], 3352.3, 0.1);
}

// No kernel runs, so a case that gets as far as its check is wrong.
// Label: slow
TEST_F(Nvidia, EveryBuiltInKernelCompilesThroughNvrtcAndAcceptsItsCalls) {
  if (!has_nvrtc()) GTEST_SKIP() << "this machine has no NVRTC";
  const Outcome outcome = run({"--once", "--isolate", "--backend", "cuda", "--timeout", "5m"},
                              with_library("fake_cuda"));
  EXPECT_EQ(outcome.list("results").size(), kerf_json({"list"}).list("cases").size());
  for (const Json& result : outcome.list("results")) {
    EXPECT_THAT(result["status"], AnyOf("ok", "wrong")) << result["case"] << result["message"];
  }
}

// Label: slow
TEST_F(Nvidia, TheCardsStateIsRecordedAndOtherProcessesAreNamed) {
  const Outcome alone = run_watched({{"NVML_PROCESSES", "1"}});
  const auto metrics = metrics_of(alone.result("one"));
  EXPECT_EQ(metrics.at("gpu_clock"), 1980);
  EXPECT_EQ(metrics.at("gpu_memory_clock"), 2619);
  EXPECT_EQ(metrics.at("gpu_power"), 350.5);
  EXPECT_EQ(metrics.at("gpu_other_processes"), 0);
  EXPECT_FALSE(metrics.contains("gpu_temperature"));
  EXPECT_EQ(alone.result("one")["throttled_samples"], 0);
  EXPECT_EQ(alone.message("one"), "");

  const Outcome crowded = run_watched({{"NVML_PROCESSES", "3"}});
  EXPECT_EQ(metrics_of(crowded.result("one")).at("gpu_other_processes"), 2);
  EXPECT_THAT(crowded.err, HasSubstr("other processes are using this card"));
}

// Label: slow
TEST_F(Nvidia, ThrottledSamplesAreMarkedAndCountedAndNeverAllDropped) {
  const int some =
      run_watched({{"NVML_THROTTLED", "1"}, {"NVML_FREE", "1"}}).result("one")["throttled_samples"];
  EXPECT_GE(some, 1);
  EXPECT_LT(some, 30);
  EXPECT_THAT(sql("SELECT sum(throttled), count(*) FROM samples"),
              ElementsAre(std::to_string(some) + "|30"));
  EXPECT_THAT(kerf({"show"}).out, HasSubstr("of 30 samples throttled"));

  const Outcome all = run_watched({{"NVML_THROTTLED", "1000"}}, {"--drop-throttled"});
  EXPECT_EQ(all.result("one")["throttled_samples"], 30);
  EXPECT_GT(all.result("one")["time_ns"], 0);
  EXPECT_THAT(all.message("one"), HasSubstr("so they are kept"));
}

// Label: slow
TEST_F(Nvidia, ALaunchWaitsForTheThrottlingOfEarlierLoadToEnd) {
  EXPECT_EQ(run_watched({{"NVML_THROTTLED", "2"}}).result("one")["throttled_samples"], 0);
}

// Label: slow
TEST_F(Nvidia, ASustainedResultIsASeriesOfItsOwnWithTheEnergyOfAnIteration) {
  const Outcome outcome = run_watched({}, {"--sustained"});
  const auto metrics = metrics_of(outcome.result("one/load:sustained"));
  EXPECT_EQ(metrics.at("gpu_clock"), 1980);
  EXPECT_EQ(metrics.at("gpu_power"), 350.5);
  EXPECT_GE(metrics.at("gpu.energy"), 350.5 * 2) << "an iteration takes 2 ms at least";
}

TEST_F(Nvidia, CountersOnOpenClAreDeclinedAndTheRunGoesOn) {
  const Outcome outcome = run({plugin("adjustable"), "--counters"});
  EXPECT_EQ(outcome.code, 0);
  EXPECT_THAT(outcome.err, HasSubstr("no hardware counters"));
}

class Explaining : public Sandbox {
 protected:
  Json measure(Environment variables) const {
    variables.emplace("KERF_CACHE_DIR", path("cache"));
    return run({plugin("scheduled"), "--filter", "two_kernels", "--launches", "3"}, variables)
        .result("scheduled/two_kernels");
  }
};

// Label: slow
TEST_F(Explaining, AResultKeepsEachKernelsShareAndTheTimeOfTheFirstBuild) {
  const auto first = metrics_of(measure({}));
  EXPECT_GT(first.at("share:spin"), first.at("share:touch"));
  EXPECT_NEAR(first.at("share:spin") + first.at("share:touch"), 100, 1e-6);
  EXPECT_GT(first.at("compile_time"), 0);
  EXPECT_EQ(metrics_of(measure({})).at("compile_time"), first.at("compile_time"));
  EXPECT_THAT(kerf({"show", "--metrics"}).out, HasSubstr("local_bytes:spin"));
  EXPECT_THAT(kerf({"show"}).out, Not(HasSubstr("local_bytes")));
  EXPECT_FALSE(
      metrics_of(measure({{"KERF_CACHE_DIR", "/dev/null/none"}})).contains("compile_time"));
}

TEST_F(Explaining, CompareShowsWhatMovedAndAPolicyGatesItForEveryKernel) {
  measure({{"LOCAL", "1000"}});
  measure({{"LOCAL", "1200"}});
  EXPECT_THAT(kerf({"compare"}).out, HasSubstr("local_bytes:spin 1000 B → 1200 B"));
  write("kerf.yaml", "rules: [{metric: local_bytes, threshold: 10%}]");
  for (const Words& words : {Words{"compare"}, Words{"compare", "1", "2"}}) {
    const Outcome outcome = kerf_json(words);
    EXPECT_EQ(outcome.code, 1);
    EXPECT_EQ(outcome.verdict("scheduled/two_kernels", "local_bytes:spin"), "regression");
    EXPECT_EQ(outcome.verdict("scheduled/two_kernels", "local_bytes:touch"), "unchanged");
    EXPECT_THAT(outcome.err, Not(HasSubstr("the policy names")));
  }
}

}  // namespace
}  // namespace kerf::test
