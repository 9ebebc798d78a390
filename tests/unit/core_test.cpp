#include <gmock/gmock.h>

#include "base/error.hpp"
#include "base/order_statistics.hpp"
#include "base/policy.hpp"
#include "base/quantity.hpp"
#include "base/result.hpp"
#include "base/selection.hpp"
#include "base/system/machine.hpp"
#include "base/system/supervision.hpp"
#include "base/text.hpp"
#include "property.hpp"

namespace kerf::test {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;

TEST(Text, ValidUtf8KeepsWhatIsValidAndSpellsOutTheRest) {
  EXPECT_EQ(valid_utf8("µs \xf0\x9f\x98\x80\n"), "µs \xf0\x9f\x98\x80\n");
  EXPECT_EQ(valid_utf8("a\xff"), "a\\xff");
  EXPECT_EQ(valid_utf8("\xc0\x80"), "\\xc0\\x80");           // overlong
  EXPECT_EQ(valid_utf8("\xed\xa0\x80"), "\\xed\\xa0\\x80");  // a surrogate
  EXPECT_EQ(valid_utf8("\xe2\x82"), "\\xe2\\x82");           // cut off
  EXPECT_EQ(printable("\x1b[0m\xc2\x9b\n"), "\\x1b[0m\\xc2\\x9b\\x0a");
}

TEST(Text, PrintableTextHasNoControlCharacterAndIsStable) {
  expect_always([](const std::string& bytes) {
    const std::string shown = printable(bytes);
    for (const char byte : shown) RC_ASSERT(static_cast<unsigned char>(byte) >= 0x20);
    RC_ASSERT(valid_utf8(shown) == shown);
    RC_ASSERT(valid_utf8(valid_utf8(bytes)) == valid_utf8(bytes));
  });
}

TEST(Text, AShellReadsAQuotedWordBackAsItWas) {
  for (const std::string word : {"plain", "", "'", "it's $(true) `x` \"y\"; *", "a\\b"}) {
    EXPECT_EQ(supervise({{"sh", "-c", "printf '<%s>' " + shell_word(word)}}, 1min, 1000).out,
              "<" + word + ">");
  }
}

TEST(Text, TheStableHashKeepsItsValues) {
  EXPECT_EQ(stable_hash("a"), 0xaf63dc4c8601ec8c ^ 0xaf63dc4c);  // FNV-1a's published value, folded
}

TEST(Quantity, DurationsTakeUnitsAndRefuseNonsense) {
  EXPECT_EQ(parse_duration("500ms"), 500ms);
  EXPECT_EQ(parse_duration("1.5s"), 1500ms);
  EXPECT_EQ(parse_duration("10m"), 10min);
  EXPECT_EQ(parse_duration("2"), 2s);
  for (const char* bad : {"", "s", "0s", "-1s", "nan", "inf", "1e30s", "5 parsecs", "1,5s"}) {
    EXPECT_THROW(parse_duration(bad), Error) << bad;
  }
}

TEST(Quantity, SizesCountInPowersOfTwo) {
  EXPECT_EQ(parse_bytes("512"), 512);
  EXPECT_EQ(parse_bytes("1.5k"), 1536);
  EXPECT_EQ(parse_bytes("10 GiB"), std::uint64_t{10} << 30);
  for (const char* bad : {"", "G", "0", "-1M", "1,5G", "1e99", "5 floppies", "99999999T"}) {
    EXPECT_THROW(parse_bytes(bad), Error) << bad;
  }
}

TEST(Quantity, APercentageNeedsItsSign) {
  EXPECT_DOUBLE_EQ(parse_percentage("0.5%"), 0.005);
  EXPECT_DOUBLE_EQ(parse_percentage("5 %"), 0.05);
  for (const char* bad : {"5", "0.05", "%", "-1%", "nan%", "inf%"}) {
    EXPECT_THROW(parse_percentage(bad), Error) << bad;
  }
}

TEST(Quantity, TimesGetThreeDigitsInAReadableUnit) {
  EXPECT_EQ(format_time(0.25), "0.250 ns");
  EXPECT_EQ(format_time(5600.0), "5.60 µs");
  EXPECT_EQ(format_time(999'900.0), "1.00 ms");
  EXPECT_EQ(format_time(7200e9), "7200 s");
}

TEST(OrderStatistics, QuantilesInterpolate) {
  EXPECT_EQ(median({3, 1, 2}), 2);
  EXPECT_EQ(median({4, 1, 3, 2}), 2.5);
  EXPECT_EQ(quantile({10, 20, 30}, 1), 30);
}

TEST(DeviceIdentity, SurvivesPoclsRenamingAndLlvmsNameForTheProcessor) {
  const std::string model = "Intel(R) Xeon(R) CPU E5-2680 v4";
  EXPECT_EQ(normalised_model("pocl", "pthread-skylake-avx512-" + model), model);
  EXPECT_EQ(normalised_model("pocl", "cpu-sapphirerapids-" + model), model);
  EXPECT_EQ(normalised_model("pocl", "pthread-" + model), model);
  EXPECT_EQ(normalised_model("pocl", "cpu-alderlake-12th Gen Core"), "12th Gen Core");
  EXPECT_EQ(normalised_model("pocl", "basic-haswell-X"),
            normalised_model("pocl", "cpu-minimal-haswell-X"));
  EXPECT_NE(normalised_model("pocl", "basic-haswell-X"), normalised_model("pocl", "cpu-haswell-X"));
}

TEST(DeviceIdentity, IgnoresPaddingAndMesasVersions) {
  EXPECT_EQ(normalised_model("nvidia", std::string("  NVIDIA  H100\0\0", 16)), "NVIDIA H100");
  EXPECT_EQ(normalised_model("rusticl", "llvmpipe (LLVM 15.0.6, 256 bits)"), "llvmpipe");
  EXPECT_EQ(normalised_model("rusticl", "Mali-G52 (Panfrost)"), "Mali-G52 (Panfrost)");
}

TEST(Selection, AnExactPatternMatchesItsNameAlone) {
  expect_always([](const std::string& bytes) {
    const std::string name = valid_utf8(bytes);
    const NameFilter filter = compile_filter(exact_pattern(name));
    RC_ASSERT(filter(name));
    RC_ASSERT(!filter(name + "x"));
  });
}

TEST(Selection, EachCaseIsInExactlyOneShard) {
  expect_always([](const std::string& name) {
    const int count = *rc::gen::inRange(1, 9);
    int holders = 0;
    for (int number = 1; number <= count; ++number) {
      holders += Selector({.shard = {number, count}}).in_shard({.name = name}) ? 1 : 0;
    }
    RC_ASSERT(holders == 1);
  });
}

TEST(Selection, SurvivesBeingStoredAsOptions) {
  const Selection selection{{"a.so", "b"},       "^fft", {"pocl"}, {"t"},
                            {{"n", {"1", "2"}}}, true,   {2, 3}};
  EXPECT_EQ(from_options(to_options(selection)), selection);
}

TEST(Result, IsTheMedianOfLaunchMediansAndNeverOfPooledSamples) {
  const std::vector<Times> many_slow(100, {.device_ns = 90});
  const std::vector<Times> one_fast(1, {.device_ns = 10});
  Result result{
      .launches = {summarise(many_slow, {}), summarise(one_fast, {}), summarise(one_fast, {})}};
  EXPECT_EQ(medians_of(result).device_ns, 10);
  result.status = Status::wrong;
  EXPECT_EQ(medians_of(result), Times());
}

TEST(Policy, ALaterRuleWinsAndEnqueueKeepsItsWiderThreshold) {
  const Device device{.id = {"opencl", "pocl", "Xeon"}};
  const Policy policy{
      .rules = {{.cases = compile_filter("^fft/"), .threshold = 0.1},
                {.cases = compile_filter("radix"), .device = "XEON", .threshold = 0.2},
                {.device = "nvidia", .mute = true},
                {.cases = compile_filter("pass"), .metric = "enqueue", .threshold = 0.01},
                {.cases = compile_filter("pass"), .metric = "hits", .threshold = 0}}};
  EXPECT_EQ(terms_for(policy, "copy", device, "time").threshold, 0.05);
  EXPECT_EQ(terms_for(policy, "fft/pass", device, "time").threshold, 0.1);
  EXPECT_EQ(terms_for(policy, "fft/radix2", device, "time").threshold, 0.2);
  EXPECT_EQ(terms_for(policy, "fft/radix2", device, "enqueue").threshold, 0.5);
  EXPECT_EQ(terms_for(policy, "fft/pass", device, "enqueue").threshold, 0.01);
  EXPECT_EQ(terms_for(policy, "copy", device, "compile_time").threshold, 0.5);
  EXPECT_FALSE(terms_for(policy, "copy", device, "time").muted);
  const Result result{.definition = {"fft/pass"},
                      .device = device,
                      .launches = {{.metrics = {{"hits"}, {"misses"}}}}};
  EXPECT_THAT(judged_metrics(policy, result), ElementsAre("time", "enqueue", "hits"));
}

TEST(MachineNoise, EachSourceIsNamedWithARemedy) {
  const TemporaryFolder root;
  const auto subjects = [&] {
    std::vector<std::string> found;
    for (const Advice& advice : find_noise(root.path(), {})) {
      if (!advice.remedy.empty()) found.push_back(advice.subject);
    }
    return found;
  };
  EXPECT_THAT(subjects(), ElementsAre());
  for (const auto& [file, text] :
       {std::pair{"proc/loadavg", "9999.0 1 1"},
        {"proc/cpuinfo", "flags : fpu hypervisor"},
        {"sys/devices/system/cpu/cpu0/cpufreq/scaling_governor", "powersave"},
        {"sys/fs/cgroup/cpu.max", "50000 100000"}}) {
    std::filesystem::create_directories((root.path() / file).parent_path());
    write_file(root.path() / file, text);
  }
  EXPECT_THAT(subjects(), ElementsAre("load", "CPU frequency", "virtual machine", "CPU quota"));
}

}  // namespace
}  // namespace kerf::test
