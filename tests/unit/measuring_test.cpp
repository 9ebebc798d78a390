// The decisions that measuring takes, apart from any device.
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include "base/bound.hpp"
#include "base/error.hpp"
#include "base/metrics.hpp"
#include "base/order_statistics.hpp"
#include "base/spelling.hpp"
#include "base/system/files.hpp"
#include "runner/turns.hpp"
#include "runner/worker_pool.hpp"
#include "sources/elf_file.hpp"
#include "worker/device/cuda/program.hpp"
#include "worker/measure/checked_iteration.hpp"
#include "worker/measure/run_cache.hpp"
#include "worker/measure/timing_source.hpp"

namespace kerf::test {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::Field;

Result with_launches(const std::vector<double>& times) {
  Result result;
  for (const double time : times) result.launches.push_back({.medians = {.device_ns = time}});
  return result;
}

TEST(Pacing, OnlyAnUncertainResultBelowTheCapWantsAnotherLaunch) {
  const auto wants_launch = [](Result result, bool has_budget) {
    Job job{.result = std::move(result)};
    return until_precise(has_budget ? Deadline(Instant()) : Deadline()).wants_more({{&job}});
  };
  EXPECT_FALSE(wants_launch(with_launches({100, 100.5, 99.5, 100.2, 250}), false));
  EXPECT_TRUE(wants_launch(with_launches({100, 110, 90, 105, 95}), false));
  const Result capped = with_launches({100, 110, 90, 105, 95, 120, 80, 115, 85, 100});
  EXPECT_FALSE(wants_launch(capped, false));
  EXPECT_TRUE(wants_launch(capped, true));
}

TEST(Pacing, SamplingAimsFinerWhereLaunchesAgreeAndShrinksToItsShareOfABudget) {
  const MeasureOptions usual;
  EXPECT_LT(slice_for(with_launches({100, 100.1}), usual, {}).precision, 0.001);
  EXPECT_GT(slice_for(with_launches({100, 120}), usual, {}).precision, 0.02);
  EXPECT_EQ(slice_for({}, usual, 1h).time, usual.slice.time);
  EXPECT_EQ(slice_for({}, usual, 30ms).time, 10ms);
  EXPECT_EQ(slice_for({}, usual, -1s).time, 1ms);
}

TEST(Pacing, TheErrorOfAMedianIgnoresOutliersAndFallsWithMoreValues) {
  const std::vector<double> few{98, 99, 100, 101, 1e9};
  std::vector<double> many;
  for (int copy = 0; copy < 4; ++copy) many.insert(many.end(), few.begin(), few.end());
  EXPECT_NEAR(relative_error_of_median(few), 0.0083, 0.0001);
  EXPECT_NEAR(relative_error_of_median(many), 0.0083 / 2, 0.0001);
}

TEST(Holdback, OutlastsRareTimeoutsAndEndsAtConstantOnes) {
  Holdback rare;
  EXPECT_FALSE(rare.limit());
  rare.begin(1e6);
  EXPECT_EQ(rare.limit(), 12ms);
  for (int turn = 1; turn <= 100; ++turn)
    EXPECT_EQ(rare.accept({.timed_out = turn % 10 == 0}), turn % 10 != 0);
  EXPECT_FALSE(rare.has_given_up());

  Holdback constant;
  constant.begin(0);
  for (int turn = 0; turn < 3; ++turn) EXPECT_FALSE(constant.accept({.timed_out = true}));
  EXPECT_TRUE(constant.has_given_up());
  EXPECT_FALSE(constant.limit());
}

TEST(Shares, AddUpEachLabelsCommandsAndIgnoreAnOddSample) {
  const Label pass{"pass"};
  const Label library{"library", true};
  Shares shares;
  for (const std::uint64_t end : {50, 50, 5000}) {
    shares.add(std::array{&pass, &pass, &library},
               std::vector<Stamps>{{1, 16}, {20, 35}, {40, end}}, static_cast<double>(end - 10));
  }
  EXPECT_THAT(shares.metrics(),
              ElementsAre(own::share.of(25, "library"), own::share.of(75, "pass")));
  EXPECT_THAT(shares.brackets(), ElementsAre(std::pair<const std::string, double>{"library", 10}));
}

TEST(RareWork, IsTheCasesOwnOnlyAtEvenGaps) {
  std::vector<double> times(200, 1);
  EXPECT_EQ(period_of_rare_work(times), 0);
  for (const std::size_t stall : {3, 50, 61, 170}) times[stall] = 500;
  EXPECT_EQ(period_of_rare_work(times), 1);
  for (std::size_t at = 0; at < times.size(); at += 8) times[at] = 500;
  EXPECT_EQ(period_of_rare_work(times), 8);
}

TEST(Throttling, SamplesAreDroppedOnlyWhenAskedAndEnoughRemain) {
  std::vector<Times> samples(4, {.wall_ns = 9, .throttled = true});
  samples.resize(7, {.wall_ns = 5});
  EXPECT_EQ(summarise(samples, {}).medians.wall_ns, 9);
  EXPECT_EQ(summarise(samples, {}, true).medians.wall_ns, 5);
  EXPECT_EQ(summarise(samples, {}, true).throttled, 4);
  EXPECT_EQ(summarise(std::span(samples).first(6), {}, true).medians.wall_ns, 9);
}

TEST(Metrics, ACountMovesByAnyStepAndAReadingOnlyBeyondItsNoise) {
  const auto set = [](double registers, double share, double clock, double hits) {
    return std::vector{own::registers.of(registers, "k"), own::share.of(share, "k"),
                       own::gpu_clock.of(clock), Metric{.name = "hits", .value = hits}};
  };
  EXPECT_THAT(moved_metrics(set(128, 50, 1980, 100), set(129, 54, 1965, 104)),
              ElementsAre(MetricChange{"registers:k", "", 128, 129, true}));
  EXPECT_THAT(moved_metrics(set(128, 50, 1980, 100), set(128, 60, 1410, 90)),
              AllOf(testing::SizeIs(3), testing::Each(Field(&MetricChange::exact, false))));
  EXPECT_TRUE(names_metric("registers", "registers:k"));
  EXPECT_FALSE(names_metric("hits", "hits:k"));
}

TEST(Metrics, TheShareOfThePeakNeedsBytesAndAPeak) {
  Result result = with_launches({100});
  result.bytes = 300'000;
  EXPECT_FALSE(share_of_peak(result));
  result.device.memory.peak_gb_per_s = 4000;
  EXPECT_EQ(share_of_peak(result), 0.75);
  result.bytes = 500'000;
  EXPECT_FALSE(share_of_peak(result));
}

TEST(Bounds, EachRateIsHeldAgainstThePeakThatCanExplainIt) {
  // In a microsecond, on something like an H100.
  const auto bound = [](const char* name, double gb_per_s, double gflop_per_s,
                        double cache_bytes = 1e6) {
    Result result = with_launches({1000});
    result.definition.name = name;
    result.bytes = 1000 * gb_per_s;
    result.flops = 1000 * gflop_per_s;
    result.launches[0].metrics = metrics_of({3000, 60'000, 30'000, 1'000'000, 8000, cache_bytes});
    const auto found = bound_of(result);
    if (!why_impossible(result).empty()) return std::string(found ? "both" : "impossible");
    return fmt::format("{} {:.2f}{}", to_string(found->limit), found->share,
                       sits_in_cache(result) ? ", cached" : "");
  };
  EXPECT_EQ(bound("copy", 2400, 0), "memory 0.80");
  EXPECT_EQ(bound("copy", 3100, 0), "memory 1.00");
  EXPECT_EQ(bound("copy", 2400, 0, 50e6), "cache 0.30, cached");
  EXPECT_EQ(bound("passes", 4000, 0), "cache 0.50, cached");
  EXPECT_EQ(bound("fma", 0, 27'000), "arithmetic 0.45");
  EXPECT_EQ(bound("fma/type:double", 0, 27'000), "arithmetic 0.90");
  EXPECT_EQ(bound("gemm", 0, 650'000), "tensor 0.65");
  EXPECT_EQ(bound("gemm/tf32", 0, 400'000), "tensor 0.80");
  EXPECT_EQ(bound("gemm", 0, 1'400'000), "tensor 0.70");
  EXPECT_EQ(bound("gemm", 0, 1e8), "impossible");
  EXPECT_EQ(bound("copy", 1e6, 0), "impossible");
}

TEST(CudaGrid, AChosenBlockDividesTheGridAndTooManyBlocksAreSkipped) {
  const Signature kernel{.max_group_size = 1024, .max_group_shape = {1024, 1024, 64}};
  const std::array<unsigned, 3> most{1U << 31, 65535, 65535};
  EXPECT_THAT(cuda::to_blocks(kernel, {1, {1001, 1, 1}}, most).size, ElementsAre(143, 1, 1));
  EXPECT_THAT(cuda::to_blocks(kernel, {3, {2, 1, 512}}, most).size, ElementsAre(2, 1, 64));
  EXPECT_THAT(cuda::to_blocks(kernel, {2, {64, 64, 1}, {8, 4, 0}}, most).count,
              ElementsAre(8, 16, 1));
  EXPECT_THROW(cuda::to_blocks(kernel, {2, {1, 65536, 1}, {1, 1, 0}}, most), CaseError);
}

TEST(WorkerPools, ViewsAndSlicesOfOneCardAreOnePhysicalDeviceAndUnknownCardsDoNot) {
  const auto on = [](const char* pci, const char* uuid) {
    return Target{.device = {.card = {pci, uuid}}};
  };
  const std::array targets{on("1", "a"), on("", "a"), on("1", "slice"),
                           on("2", "b"), on("", ""),  on("", "")};
  WorkerPools pools({}, {});
  for (const Target& target : targets) pools.at(target);
  std::vector<std::size_t> neighbours;
  neighbours.reserve(targets.size());
  for (const Target& target : targets)
    neighbours.push_back(pools.at(target).physical_device().pools.size());
  EXPECT_THAT(neighbours, ElementsAre(3, 3, 3, 1, 1, 1));
}

TEST(RunCache, AnEntryThatACrashCutShortIsAbsentAndHidesNoOther) {
  Descriptor file = make_scratch_file();
  const int number = file.get();
  const RunCache run_cache(std::move(file));
  run_cache.keep("first", "abc", 3);
  ASSERT_EQ(pwrite(number, "second, with no head", 20, lseek(number, 0, SEEK_END) + 16), 20);
  EXPECT_FALSE(run_cache.find("second"));
  run_cache.keep("third", "x", 1);
  std::string text(3, ' ');
  run_cache.read(run_cache.find("first").value(), text.data());
  EXPECT_EQ(text, "abc");
  EXPECT_EQ(run_cache.find("third").value().bytes, 1);
}

TEST(PluginFile, OneThatNeedsOtherLibrariesOrIsDamagedSharesNoWorker) {
  const std::string sound = read_file(program_folder() / "plugins/in_c.so", 1 << 24);
  const TemporaryFolder folder;
  const auto shares = [&](const std::string& bytes) {
    write_file(folder.path() / "p.so", bytes);
    return can_share_process(folder.path() / "p.so");
  };
  EXPECT_TRUE(shares(sound));
  for (std::size_t size = 0; size < sound.size(); size += 997)
    EXPECT_FALSE(shares(sound.substr(0, size)));
  EXPECT_FALSE(can_share_process(program_folder() / "../bin/kerf-worker"));
}

}  // namespace
}  // namespace kerf::test
