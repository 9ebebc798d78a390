// Times from CUPTI's records, the hardware's counters, and what bounds a result, on a fake card.
#include "support/fake_nvidia.hpp"

namespace kerf::test {
namespace {

class Cupti : public FakeNvidia {
 protected:
  static constexpr const char* short_case = "short/groups:2000/bytes:1000/flops:1000";
  const Environment by_events{{"KERF_CUPTI", "off"}};

  void SetUp() override {
    if (!has_nvrtc()) GTEST_SKIP() << "this machine has no NVRTC";
  }

  Outcome on_card(const std::string& filter, const Environment& variables = {},
                  Words words = {}) const {
    words.insert(words.end(), {plugin("on_fake_card"), "--backend", "cuda", "--filter", filter});
    return run(words, with_library("fake_cuda", variables));
  }
};

// Label: slow
TEST_F(Cupti, AShortKernelReadsItsOwnTimeWhereEventsAddTheirs) {
  const Outcome outcome = on_card("short");
  const Json& result = outcome.result(short_case);
  EXPECT_EQ(result["clock"], "cupti");
  EXPECT_EQ(result["time_ns"], 1888);
  EXPECT_THAT(outcome.out + outcome.err,
              Not(AnyOf(HasSubstr("timed by"), HasSubstr("first iteration"))));
  EXPECT_EQ(on_card("short", by_events).result(short_case)["time_ns"], 1888 + 2208);
  EXPECT_THAT(
      kerf({"doctor"}, with_library("fake_cuda")).out,
      AllOf(HasSubstr("its clock is CUPTI's records"), HasSubstr("empty kernel reads 576 ns")));
}

TEST_F(Cupti, ALibraryCallOnAnyStreamShowsEachOfItsKernels) {
  const Json result = on_card("library").result("library");
  EXPECT_EQ(result["time_ns"], 1024 + 2 * 1888);
  const auto metrics = metrics_of(result);
  EXPECT_NEAR(metrics.at("share:(fill)"), 100.0 * 1024 / 4800, 1e-6);
  for (const std::string kernel : {"fold<float>", "f"}) {
    EXPECT_EQ(metrics.at("grid.groups:" + kernel), 30);
    EXPECT_EQ(metrics.at("grid.group_size:" + kernel), 128);
    EXPECT_EQ(metrics.at("registers:" + kernel), 32);
    EXPECT_EQ(metrics.at("local_bytes:" + kernel), 1536);
  }
}

TEST_F(Cupti, TheTimeThatTwoKernelsShareCountsOnce) {
  const Json result = on_card("library", {{"FAKE_EARLY_NS", "1600"}}).result("library");
  EXPECT_EQ(result["time_ns"], 1024 + 2 * 1888);
  EXPECT_EQ(metrics_of(result).at("commands.sum"), 1024 + 2 * 1888 + 1600);
  EXPECT_NEAR(metrics_of(result).at("share:f"), 100.0 * (1888 + 1600) / 6400, 1e-6);
}

TEST_F(Cupti, WhereItCannotBeUsedOrBelievedEventsAreAndTheReasonIsGivenOnce) {
  const std::vector<std::pair<Environment, std::string>> faults{
      {{{"KERF_CUPTI", "/no/libcupti.so"}}, "KERF_CUPTI names no usable CUPTI"},
      {{{"FAKE_CUPTI", "taken"}}, "another profiler has taken CUPTI"},
      {{{"FAKE_CUPTI", "too_old"}}, "install a newer one"},
      {{{"FAKE_CUPTI", "silent"}}, "CUPTI gives no usable records"},
      {{{"FAKE_CUPTI", "slow"}}, "by events"}};
  for (const auto& [variables, reason] : faults) {
    const Outcome outcome = on_card("short", variables, {"--param", "groups=1,2"});
    EXPECT_EQ(outcome.code, 0) << outcome;
    EXPECT_THAT(outcome.column("results", "clock"), ElementsAre("device", "device"));
    EXPECT_THAT(outcome.err, HasSubstr(reason));
    EXPECT_EQ(outcome.err.find("timed by events"), outcome.err.rfind("timed by events"));
  }
  EXPECT_THAT(kerf({"doctor"}, with_library("fake_cuda", faults[1].first)).out,
              AllOf(HasSubstr("its clock is CUDA's events"), HasSubstr(faults[1].second)));
}

TEST_F(Cupti, RecordsThatAnUnforcedFlushKeepsCountForTheirOwnIteration) {
  on_card("library", {{"FAKE_CUPTI", "holds"}, {"FAKE_KERNEL_NS", "32000"}});
  EXPECT_THAT(sql("SELECT DISTINCT device_ns FROM samples WHERE wall_ns IS NULL"),
              ElementsAre("65024.0"));
}

TEST_F(Cupti, ASampleWithADroppedRecordIsVoid) {
  const Outcome outcome = on_card("library", {{"FAKE_CUPTI", "drops"}, {"FAKE_KERNEL_NS", "32000"}},
                                  {"--sample-time", "1m", "--max-samples", "12"});
  EXPECT_THAT(outcome.message("library"), HasSubstr("dropped or untrue records are left out"));
  EXPECT_THAT(sql("SELECT device_ns, count(*) FROM samples WHERE wall_ns IS NULL GROUP BY 1"),
              ElementsAre("|4", "65024.0|8"));
}

TEST_F(Cupti, CountersAreStoredShownBesideARegressionAndGated) {
  const Words words{"--counters", "--launches", "3"};
  const auto metrics = metrics_of(on_card("short", {}, words).result(short_case));
  EXPECT_EQ(metrics.at("hw.dram_bytes"), 4e6);
  EXPECT_NEAR(metrics.at("hw.dram_rate"), 4e6 / 1888, 1e-6);
  EXPECT_EQ(metrics.at("hw.spill_traffic"), 2 * 40 * 32);
  EXPECT_FALSE(metrics.contains("hw.l1_hit_rate"));
  EXPECT_FALSE(metrics.contains("hw.tensor_utilisation"));

  on_card("short", {{"FAKE_DRAM", "6e6"}, {"FAKE_KERNEL_NS", "3008"}}, words);
  EXPECT_THAT(kerf({"compare", "1", "2"}).out, HasSubstr("hw.dram_bytes"));
  write("kerf.yaml", "rules: [{metric: hw.dram_bytes, threshold: 10%}]");
  EXPECT_EQ(kerf_json({"compare", "1", "2"}).verdict(short_case, "hw.dram_bytes"), "regression");
}

TEST_F(Cupti, WithoutTheRightToCountersTheRemedyIsNamedAndTheTimesStand) {
  const Outcome outcome = on_card("short", {{"FAKE_CUPTI", "no_privileges"}}, {"--counters"});
  EXPECT_EQ(outcome.code, 0);
  EXPECT_EQ(outcome.result(short_case)["time_ns"], 1888);
  EXPECT_THAT(outcome.err, HasSubstr("NVreg_RestrictProfilingToAdminUsers=0"));
}

TEST_F(Cupti, AResultSaysWhatBoundsItAndHowNearlyItIsReached) {
  const auto expect_bound = [&](const char* time, const char* param, const char* bound,
                                double share) {
    const Json result =
        on_card("short", {{"FAKE_KERNEL_NS", time}}, {"--param", param}).list("results").at(0);
    EXPECT_EQ(result["bound"], bound) << param;
    EXPECT_NEAR(result["share_of_bound"], share, 0.01) << param;
  };
  expect_bound("32000", "bytes=100000000", "memory", 1e8 / 32000 / 3352.3);
  expect_bound("32000", "flops=1600000000", "arithmetic", 1.6e9 / 32000 / 64400);
  expect_bound("32000", "groups=132", "occupancy", 256.0 / 2048);
  expect_bound("640", "groups=1", "launch", 576.0 / 640);
  EXPECT_THAT(kerf({"show"}).out, HasSubstr("launch 90%"));
}

}  // namespace
}  // namespace kerf::test
