// Placements, untraced host times and the wall time's say in a verdict, on a fake card.
#include <set>

#include "support/fake_nvidia.hpp"

namespace kerf::test {
namespace {

class GpuVerdicts : public FakeNvidia {
 protected:
  static constexpr const char* short_case = "short/groups:2000/bytes:1000/flops:1000";

  void SetUp() override {
    if (!has_nvrtc()) GTEST_SKIP() << "this machine has no NVRTC";
  }

  // At kerf's defaults.
  Outcome on_card(const char* subcommand, const char* filter, const Environment& variables,
                  Words words = {}) const {
    words.insert(words.begin(),
                 {subcommand, plugin("on_fake_card"), "--backend", "cuda", "--filter", filter});
    return kerf_json(words, with_library("fake_cuda", variables));
  }

  // Each worker in which alike.so runs takes the next `rank`, and leaves a folder named for it.
  void build_counting_plugin(const std::string& fills) const {
    write("alike.cpp", R"(#include <kerf/plugin.hpp>
#include <filesystem>
KERF_PLUGIN(cases) {
  cases.add("alike", [](kerf::State& state) {
    static int rank = 0;
    static bool has_rank = false;
    while (!has_rank) has_rank = std::filesystem::create_directory(FOLDER "/worker" + std::to_string(++rank));
    auto out = state.buffer<unsigned>(1);
    state.measure({.run = [&] { for (int turn = 0; turn < FILLS; ++turn) out.fill(0x01020304); }});
  }).axis("way", {1, 2, 3, 4, 5});
})");
    const char* sdk = KERF_SOURCE_DIR "/framework/sdk/include";
    ASSERT_EQ(execute({KERF_COMPILER, "-std=c++20", "-shared", "-fPIC", "-DFILLS=" + fills,
                       "-DFOLDER=\"" + path("").string() + "\"", "-I", sdk, "alike.cpp", "-o",
                       "alike.so"})
                  .code,
              0);
  }

  // As the last release would have stored it, which drew no placements.
  void night_of_the_first_method(const char* time_ns) const {
    on_card("run", "short", {{"FAKE_KERNEL_NS", time_ns}});
    sql("DELETE FROM context_entries WHERE key IN ('method', 'placement')");
    sql("UPDATE contexts SET digest = 'earlier ' || id");
  }
};

TEST_F(GpuVerdicts, EachLaunchDrawsAPlacementAndTheFigureAndItsSpreadCoverThem) {
  const Json result = on_card("run", "short", {{"FAKE_PLACEMENT_NS", "320"}}, {"--launches", "120"})
                          .result(short_case);
  EXPECT_THAT(result["launch_times_ns"].get<std::set<double>>(), ElementsAre(1888, 2208));
  EXPECT_THAT(result["time_ns"].get<double>(), AllOf(testing::Gt(1900), testing::Lt(2196)));
  EXPECT_NEAR(result["spread"], 0.078, 0.02);
}

TEST_F(GpuVerdicts, AQuietLongKernelNeedsThreeLaunchesAndAShortOneEight) {
  const auto launches = [&](const char* time_ns) {
    return on_card("run", "short", {{"FAKE_KERNEL_NS", time_ns}})
        .result(short_case)["launch_times_ns"]
        .size();
  };
  EXPECT_EQ(launches("64000"), 3);
  // Those beyond the third have two seconds, which an overloaded machine may use up.
  EXPECT_THAT(launches("1888"), AllOf(testing::Gt(3), testing::Le(8)));
}

TEST_F(GpuVerdicts, PeaksThatWereMeasuredBesideAnotherProcessAreNotKept) {
  const auto peak = [&](const char* processes, const char* time_ns) {
    Environment variables = with_library("fake_cuda", {{"NVML_PROCESSES", processes},
                                                       {"FAKE_PEAK_NS", time_ns},
                                                       {"KERF_CACHE_DIR", path("cache")}});
    variables["LD_LIBRARY_PATH"].insert(0, (program_folder() / "plugins/fake_nvml:").string());
    const Outcome outcome =
        run({plugin("on_fake_card"), "--backend", "cuda", "--filter", "short", "--launches", "1"},
            variables);
    return metrics_of(outcome.result(short_case)).at("limit.arithmetic");
  };
  const double crowded = peak("3", "8000000");
  const double alone = peak("1", "2000000");
  EXPECT_GT(alone, 2 * crowded);
  EXPECT_EQ(peak("1", "8000000"), alone);
}

// That cost spoils the card's peaks, which no other test must find in the cache.
// Label: slow
TEST_F(GpuVerdicts, NoCaseOfAWorkerHasTheTracersCostInItsHostTimes) {
  const Outcome outcome = on_card(
      "run", "short|chain", {{"FAKE_TRACED_NS", "50000000"}, {"KERF_CACHE_DIR", path("cache")}},
      {"--launches", "2"});
  for (const Json& result : outcome.list("results")) {
    EXPECT_EQ(result["clock"], "cupti");
    EXPECT_LT(result["enqueue_ns"], 50e6);
    EXPECT_LT(result["wall_ns"], 50e6);
  }
  EXPECT_THAT(sql("SELECT DISTINCT number FROM launches WHERE wall_ns NOT NULL"), ElementsAre("1"));
}

// Label: slow
TEST_F(GpuVerdicts, AKeptWorkerServesNoOtherPluginThatMustNotShareOne) {
  write("both.cpp", R"(#include <kerf/plugin.hpp>
#include <fstream>
#include <unistd.h>
KERF_PLUGIN(cases) {
  cases.add(NAME, [](kerf::State& state) {
    std::ofstream(NAME, std::ios::app) << getpid() << std::endl;
    auto out = state.buffer<unsigned>(1);
    state.measure({.run = [&] { out.fill(0x01020304); }});
  });
})");
  const char* build =
      "echo 'int f;' | $CXX -shared -x c - -o libown.so; for n in a b; do $CXX -std=c++20 -shared "
      "-fPIC -I \"$SDK\" -DNAME=\\\"$n\\\" both.cpp -Wl,--no-as-needed ./libown.so -o $n.so; done";
  ASSERT_EQ(execute({"sh", "-ec", build},
                    {{"CXX", KERF_COMPILER}, {"SDK", KERF_SOURCE_DIR "/framework/sdk/include"}})
                .code,
            0);
  ASSERT_EQ(
      run({"a.so", "b.so", "--backend", "cuda", "--launches", "3"}, with_library("fake_cuda")).code,
      0);
  EXPECT_EQ(execute({"sh", "-c", "uniq a | wc -l; uniq b | wc -l; sort -u a b | wc -l"}).out,
            "1\n1\n2\n");
}

TEST_F(GpuVerdicts, AWaitInANativeCallIsNoEnqueueTime) {
  const Json result = on_card("run", "chain", {{"FAKE_KERNEL_NS", "20000000"}, {"FAKE_WAITS", "1"}},
                              {"--launches", "1"})
                          .result("chain");
  EXPECT_GE(result["wall_ns"], 39e6);
  EXPECT_LT(result["enqueue_ns"], 20e6);
}

// Label: slow
TEST_F(GpuVerdicts, WhatOneProcessHasDrawnForLifeIsNoChange) {
  const Outcome outcome = on_card("ab", "short", {}, {"--env-b", "FAKE_FIRST_NS=960"});
  EXPECT_THAT(outcome.err, HasSubstr("again, in fresh processes"));
  EXPECT_EQ(outcome.verdict(short_case), "unchanged");
  EXPECT_EQ(on_card("ab", "short", {}, {"--env-b", "FAKE_KERNEL_NS=2848"}).verdict(short_case),
            "regression");
}

// Label: slow
TEST_F(GpuVerdicts, TheTunerStartsNoWorkerBeyondItsCompilersAndFavoursNoneOfThem) {
  build_counting_plugin("rank");
  const Outcome outcome =
      kerf_json({"tune", "alike.so", "--backend", "cuda", "--tune", "way", "--compile-jobs", "3"},
                with_library("fake_cuda"));
  const Json finalists = outcome.list("best").at(0)["finalists"];
  EXPECT_EQ(finalists.size(), 4) << outcome;
  for (const Json& each : finalists) EXPECT_TRUE(each["level"]) << each;
  EXPECT_TRUE(exists(path("worker3")));
  EXPECT_FALSE(exists(path("worker4")));
}

// Label: slow
TEST_F(GpuVerdicts, TheTunerMakesDoWithTheProcessesThatTheCardAdmits) {
  const Outcome outcome =
      on_card("tune", "short", {{"FAKE_PROCESSES", "2"}, {"KERF_CACHE_DIR", path("cache")}},
              {"--tune", "groups", "--param", "groups=1,2,3,4", "--compile-jobs", "4"});
  EXPECT_EQ(outcome.code, 0) << outcome;
  EXPECT_EQ(outcome.list("best").at(0)["finalists"].size(), 3);
}

// Label: slow
TEST_F(GpuVerdicts, AnUnchangedPairedNightTakesOneWorkerForEachSide) {
  build_counting_plugin("1");
  const Words night{"run", "alike.so", "--backend", "cuda", "--param", "way=1", "--compare"};
  kerf_json(night, with_library("fake_cuda"));
  write("alike.so", read("alike.so") + "x");
  EXPECT_EQ(kerf_json(night, with_library("fake_cuda")).list("comparisons").at(0)["basis"],
            "pairs");
  // Each night also loses one to the control, which this card cannot run.
  EXPECT_TRUE(exists(path("worker5")));
  EXPECT_FALSE(exists(path("worker6")));
}

TEST_F(GpuVerdicts, ANewBuildIsPairedThoughOnlyAnUntracedPassHasShownIt) {
  const auto night = [&](const char* ending) {
    write("k.so", read(plugin("on_fake_card")) + ending);
    return kerf_json({"run", "k.so", "--backend", "cuda", "--filter", "short", "--compare"},
                     with_library("fake_cuda"));
  };
  night("first");
  const Json second = night("second").comparison(short_case);
  EXPECT_EQ(second["basis"], "pairs");
  EXPECT_EQ(second["verdict"], "unchanged");
}

// Label: slow
TEST_F(GpuVerdicts, SeveralCommandsFollowTheirWallTimeAndALoneKernelDoesNot) {
  const Words to_graph{"--env-a", "FAKE_HOST_US=30000", "--env-b", "FAKE_KERNEL_NS=2848"};
  const Json several = on_card("ab", "chain", {}, to_graph).comparison("chain");
  EXPECT_EQ(several["verdict"], "improvement");
  EXPECT_THAT(several["message"], HasSubstr("judged by the wall time"));
  EXPECT_EQ(on_card("ab", "chain", {{"FAKE_KERNELS", "1"}}, to_graph).verdict("chain"),
            "regression");
}

// Label: slow
TEST_F(GpuVerdicts, AnUpgradeThatDrawsPlacementsIsNotRedAndStillSeesASlowdown) {
  for (int each = 0; each < 3; ++each) night_of_the_first_method("1888");
  const auto verdict = [&](const char* time_ns) {
    on_card("run", "short", {{"FAKE_KERNEL_NS", time_ns}, {"FAKE_PLACEMENT_NS", "640"}},
            {"--launches", "60", "--no-history"});
    return kerf_json({"compare", "--run", sql("SELECT max(id) FROM runs").at(0)})
        .verdict(short_case);
  };
  EXPECT_EQ(verdict("1888"), "new");
  EXPECT_EQ(verdict("6400"), "regression");
}

}  // namespace
}  // namespace kerf::test
