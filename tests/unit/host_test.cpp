#include <gmock/gmock.h>

#include "base/error.hpp"
#include "base/family.hpp"
#include "base/system/files.hpp"
#include "worker/device/queue.hpp"
#include "worker/measure/launcher.hpp"
#include "worker/measure/timed_loop.hpp"

namespace kerf::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::vector<std::string> names(Family family, const std::vector<ParamOverride>& overrides) {
  std::vector<std::string> all;
  override_axes(family, overrides);
  for (const Point& point : expand(family)) all.push_back(point.definition.name);
  return all;
}

TEST(Family, AnOverrideReplacesAnAxisAndLeavesTheOthers) {
  const Family family{"f", {{{"a"}, {{"1"}, {"2"}}}, {{"b"}, {{"x"}, {"y"}}}}};
  EXPECT_THAT(names(family, {}), ElementsAre("f/a:1/b:x", "f/a:1/b:y", "f/a:2/b:x", "f/a:2/b:y"));
  EXPECT_THAT(names(family, {{"a", {"7"}}, {"other", {"1"}}}),
              ElementsAre("f/a:7/b:x", "f/a:7/b:y"));
}

TEST(Family, AnOverrideSelectsTheRowsThatHoldItOrElseEntersEveryRow) {
  const Family family{"f", {{{"n", "batch"}, {{"2", "8"}, {"4", "4"}}}}};
  EXPECT_THAT(names(family, {{"n", {"4"}}}), ElementsAre("f/n:4/batch:4"));
  EXPECT_THAT(names(family, {{"n", {"9"}}}), ElementsAre("f/n:9/batch:8", "f/n:9/batch:4"));
}

TEST(Family, RefusesASecondParameterOfOneName) {
  Family family{"f"};
  add_axis(family, {{"n"}, {{"1"}}});
  EXPECT_THROW(add_axis(family, {{"m", "n"}, {{"1", "2"}}}), Error);
}

std::optional<DeviceTimes> read(const std::vector<Stamps>& stamps, double wall_ns = 1000,
                                double tick_ns = 1) {
  return read_stamps(stamps, wall_ns, tick_ns);
}

TEST(Stamps, TheDeviceTimeLeavesOutTheGapsAndTheSpanKeepsThem) {
  const auto times = read({{100, 130}, {200, 250}});
  ASSERT_TRUE(times);
  EXPECT_EQ(times->device_ns, 80);
  EXPECT_EQ(times->span_ns, 150);
}

TEST(Stamps, TheTimeThatTracedCommandsShareCountsOnceInAnyOrder) {
  const auto times =
      read_trace(std::vector<Stamps>{{150, 400}, {100, 200}, {500, 510}, {160, 170}}, 1000, 1);
  EXPECT_EQ(times->device_ns, 300 + 10);
  EXPECT_EQ(times->span_ns, 410);
}

TEST(Stamps, KeepTheirPrecisionLateInTheLifeOfACounter) {
  constexpr std::uint64_t late = 1'800'000'000'000'000'001;
  EXPECT_EQ(read({{late, late + 33}})->device_ns, 33);
}

TEST(Stamps, UntrueOnesGiveNoTime) {
  EXPECT_FALSE(read({{0, 0}})) << "zero";
  EXPECT_FALSE(read({{0, 50}})) << "no start";
  EXPECT_FALSE(read({{200, 100}})) << "reversed";
  EXPECT_FALSE(read({{100, 100 + (std::uint64_t{1} << 32)}})) << "wrapped";
  EXPECT_FALSE(read({{0xffffff00, 0xffffff80}, {16, 64}})) << "wrapped between commands";
  EXPECT_FALSE(read({{100, 300}, {200, 400}})) << "overlapping";
  EXPECT_FALSE(read({{100, 2000}})) << "longer than the wall time";
}

TEST(Stamps, NoDurationAtAllIsHonestOnlyOnACoarseTimer) {
  EXPECT_FALSE(read({{1000, 1000}}, 500, 1));
  EXPECT_EQ(read({{1000, 1000}}, 500, 1000)->device_ns, 0);
  EXPECT_EQ(read({{1000, 2000}}, 500, 1000)->device_ns, 1000);
}

TEST(Signature, KnowsTheSizesOfBuiltInTypesAndGuessesNoOther) {
  EXPECT_EQ(value_parameter("x", "unsigned short").bytes, 2);
  EXPECT_EQ(value_parameter("x", "float3").bytes, 16);
  EXPECT_EQ(value_parameter("x", "double").number, NumberKind::real);
  for (const char* typedef_name : {"real", "int32_t", "float_pair", "int32", "long1"}) {
    EXPECT_EQ(value_parameter("x", typedef_name).bytes, 0) << typedef_name;
  }
}

TEST(TimedLoop, RunsExactlyAsOftenAsAskedAndCanBeUsedAfterAFailure) {
  int calls = 0;
  const auto fail_at_third = [&] { return ++calls == 3 ? throw Error("third") : 1.0; };
  EXPECT_THROW(run_timed_loop(10, fail_at_third), Error);
  EXPECT_EQ(calls, 3);
  run_timed_loop(7, fail_at_third);
  EXPECT_EQ(calls, 10);
}

// Notes what is asked of it, since no real driver can tell in which order its waits came.
class ScriptedQueue final : public Queue {
 public:
  std::string log;

  const Device& device() const override { return device_; }
  const Capabilities& capabilities() const override { return capabilities_; }
  std::unique_ptr<Memory> allocate(std::uint64_t /*bytes*/) override { return nullptr; }
  std::unique_ptr<Memory> allocate_image(const ImageLayout& /*layout*/) override { return nullptr; }
  std::unique_ptr<Program> build(const ProgramSource& /*source*/) override { return nullptr; }
  void fill(Address /*to*/, std::uint64_t /*bytes*/,
            std::span<const std::byte> /*pattern*/) override {}
  void write(Address /*to*/, std::uint64_t /*bytes*/, const void* /*from*/) override {}
  void read(Address /*from*/, std::uint64_t /*bytes*/, void* /*to*/) override {}
  void copy(Address /*to*/, Address /*from*/, std::uint64_t /*bytes*/) override {}
  void enqueue_kernel(Kernel& /*kernel*/, const DispatchSize& /*shape*/,
                      std::span<const Argument> /*arguments*/) override {}
  void write_image(Memory& /*to*/, const void* /*from*/) override {}
  void read_image(Memory& /*from*/, void* /*to*/) override {}
  NativeHandles native_handles() override { return {}; }
  void* native_memory(Address /*address*/) override { return nullptr; }
  void begin_bracket() override {}
  void end_bracket() override {}
  bool adopt(void* /*start*/, void* /*end*/) override { return true; }
  void hold(std::chrono::nanoseconds /*limit*/) override { log += "hold "; }
  bool take_hold_timeout() override { return false; }
  void wait() override { log += "wait "; }
  std::span<const Stamps> collect() override { return stamps_; }

 private:
  Device device_{{opencl_backend}};
  Capabilities capabilities_;
  std::array<Stamps, 1> stamps_{{{1, 2}}};
};

// What a launch of two samples asks of its queue and its workload.
std::string script_of(Clock clock) {
  ScriptedQueue queue;
  const auto note = [&](const char* word) { return [&queue, word] { queue.log += word; }; };
  const Workload workload{.reset = note("reset "),
                          .run = note("run "),
                          .verify = note("verify "),
                          .clock = clock,
                          .poison_outputs = note("poison ")};
  std::vector<std::size_t> counts;
  const auto exchange = [&](const Samples& samples) -> std::optional<Slice> {
    queue.log += "| ";
    counts.push_back(samples.samples.size());
    if (counts.size() > 1) return std::nullopt;
    return Slice{.fewest_samples = 2, .most_samples = 2};
  };
  Stopwatch stopwatch;
  LaunchOutcome outcome;
  const Instruments instruments{
      .queue = &queue, .stopwatch = &stopwatch, .chance = [] { return 1U; }};
  const LaunchSettings settings{.timer = {.trusted = true}, .warm_up = {}};
  Launcher(instruments, workload, settings, outcome).run(exchange);
  EXPECT_THAT(counts, ElementsAre(0, 2));
  return queue.log;
}

TEST(Launch, ResetsBeforeEveryIterationAndVerifiesTheFirstAndTheLast) {
  const std::string iteration = "reset wait run wait ";
  EXPECT_EQ(script_of(Clock::wall), "wait " + iteration + "verify wait " + iteration + "| " +
                                        iteration + iteration + "| poison wait " + iteration +
                                        "verify wait ");
}

TEST(Launch, HoldsTheQueueBackForDeviceTimeButNotWhileModulesMayLoad) {
  const std::string free = "reset wait run wait ";
  const std::string held = "reset wait hold run wait ";
  EXPECT_EQ(script_of(Clock::device), "wait " + free + "verify wait " + free + "| " + held + held +
                                          "| poison wait " + held + "verify wait ");
}

// The message of a launch whose one output reads `first` and then `later`; "verified" if it is so.
std::string checked(const RunCache& cache, const std::string& first, const std::string& later,
                    CaseOutput output) {
  ScriptedQueue queue;
  Stopwatch stopwatch;
  int reads = 0;
  output.read = [&] { return ++reads == 1 ? first : later; };
  const Workload workload{.run = [] {}, .outputs = {[&] { return std::vector{output}; }}};
  const Instruments instruments{.queue = &queue, .stopwatch = &stopwatch, .run_cache = &cache};
  const LaunchSettings settings{.tuning = {"problem", true}};
  LaunchOutcome outcome;
  try {
    CheckedIteration iteration(instruments, workload, settings, outcome);
    iteration.first();
    iteration.last();
  } catch (const CaseError& error) {
    return error.what();
  }
  return outcome.verified ? "verified" : "unverified";
}

const suite::DataType one_byte{suite::DataType::Kind::integer, 1};

TEST(CheckedIteration, HoldsAnOutputAgainstItsExpectedValuesAfterTheFirstAndTheLast) {
  const RunCache cache(make_scratch_file());
  const suite::Array expected{one_byte, "ab"};
  const CaseOutput output{
      .name = "x", .type = one_byte, .expected = &expected, .tolerance = suite::Allowed()};
  EXPECT_EQ(checked(cache, "ab", "ab", output), "verified");
  EXPECT_THAT(checked(cache, "ac", "ab", output), testing::StartsWith("x: 1 of 2 values differ"));
  EXPECT_THAT(checked(cache, "ab", "ac", output), HasSubstr("not after the last: x: 1 of 2"));
}

TEST(CheckedIteration, HoldsAnOutputOfAnySourceAgainstTheDefaultSettings) {
  for (const auto& type : {std::optional(one_byte), std::optional<suite::DataType>()}) {
    const RunCache cache(make_scratch_file());
    const CaseOutput output{.name = "x", .type = type, .is_poisoned = true};
    EXPECT_EQ(checked(cache, "abc", "abc", output), "verified");
    EXPECT_THAT(checked(cache, "abd", "abd", output), HasSubstr("the default setting"));
    EXPECT_THAT(checked(cache, "abc", "abd", output), HasSubstr("not after the last"));
    EXPECT_EQ(checked(cache, "abc", "abd", {.type = type}), "verified") << "it may accumulate";
    EXPECT_EQ(checked(cache, "ab", "ab", output), "unverified") << "it has another size";
  }
}

}  // namespace
}  // namespace kerf::test
