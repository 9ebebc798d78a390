#include <gmock/gmock.h>

#include "core/error.hpp"
#include "formats/google_benchmark.hpp"
#include "formats/policy_file.hpp"
#include "runner/provenance.hpp"
#include "system/files.hpp"

namespace kerf::test {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

class Formats : public testing::Test {
 protected:
  std::string file_with(const std::string& text) const {
    write_file(folder_.path() / "file", text);
    return folder_.path() / "file";
  }

  BenchmarkFile import_rows(const std::string& rows,
                            const std::string& date = "2031-02-01T01:00:00+02:00") const {
    return read_google_benchmark(
        file_with(R"({"context": {"date": ")" + date + R"("}, "benchmarks": [)" + rows + "]}"));
  }

 private:
  TemporaryFolder folder_;
};

TEST_F(Formats, APolicyReadsTheSameHoweverItWasSaved) {
  const std::string plain =
      "threshold: 7%\r\nmain_branch: trunk\r\nrules:\r\n  - {case: fft, mute: yes}\r\n";
  std::string little = "\xff\xfe";
  std::string big;
  for (const char letter : plain) little += {letter, '\0'}, big += {'\0', letter};
  for (const std::string& text : {plain, "\xef\xbb\xbf" + plain, little, big}) {
    const Policy policy = read_policy(file_with(text));
    EXPECT_DOUBLE_EQ(policy.threshold, 0.07);
    EXPECT_EQ(policy.main_branch, "trunk");
    EXPECT_EQ(policy.rules.at(0).mute, true);
  }
  EXPECT_EQ(read_policy(file_with("# nothing yet\n")).threshold, Policy().threshold);
}

TEST_F(Formats, APolicysErrorsGiveTheLineAndTheKey) {
  const std::vector<std::pair<std::string, std::string>> mistakes{
      {"\nthreshhold: 5%", "file:2: 'threshhold' is no key of a policy"},
      {"threshold: 0.05", "file:1: threshold: '0.05' is not a percentage"},
      {"threshold: 5%\nthreshold: 6%", "file:2: 'threshold' is given twice"},
      {"rules:\n  - case: '('\n    mute: true", "file:2: case: '(' is not a regular expression"},
      {"rules:\n  - case: a", "file:2: a rule needs `threshold` or `mute`"},
      {"rules:\n  - case:\n    mute: true", "file:2: case: it needs one value"},
      {"rules:\n  - mute: perhaps", "file:2: mute: it must be true or false"},
      {"rules: &loop [*loop]", "an alias is inside the node that it names"},
      {"rules: {", "not valid YAML"},
      {"rules:\n\t- mute: true", "indented with a tab"},
      {"rules: " + std::string(100'000, '['), "the nesting is above the limit"},
      {std::string(2 << 20, '#'), "above the limit"}};
  for (const auto& mistake : mistakes) {
    EXPECT_THAT([&] { read_policy(file_with(mistake.first)); },
                ThrowsMessage<Error>(HasSubstr(mistake.second)));
  }
}

TEST_F(Formats, RepetitionsAreTheSamplesOfOneLaunchAndAggregatesAreNot) {
  const BenchmarkFile file = import_rows(R"(
      {"name": "a/8", "real_time": 1.5, "time_unit": "us", "hits": 4, "odd": NaN, "label": "NaN"},
      {"name": "a/8", "real_time": 0.25, "time_unit": "ns", "hits": 6},
      {"name": "a/8_mean", "aggregate_name": "mean", "real_time": 99},
      {"name": "a_BigO", "aggregate_name": "BigO", "real_coefficient": 2})");
  ASSERT_EQ(file.launches.size(), 1);
  EXPECT_EQ(file.launches[0].case_name, "a/8");
  EXPECT_EQ(file.launches[0].samples, (std::vector<Times>{{.wall_ns = 1500}, {.wall_ns = 0.25}}));
  EXPECT_EQ(file.launches[0].outcome.metrics,
            (std::vector<Metric>{{"hits", "", Better::lower, 5}}));
  EXPECT_EQ(utc_text(*file.date), "2031-01-31T23:00:00.000Z");
}

TEST_F(Formats, AggregatesAloneGiveTheirMedianAndErrorRowsFail) {
  const BenchmarkFile file = import_rows(R"(
      {"name": "a_mean", "aggregate_name": "mean", "real_time": 9},
      {"name": "a_median", "aggregate_name": "median", "real_time": 7},
      {"name": "b", "error_occurred": true, "error_message": "no GPU", "real_time": 0})");
  EXPECT_EQ(file.launches.at(0).samples.at(0).wall_ns, 7);
  EXPECT_EQ(file.launches.at(1).outcome.status, Status::failed);
  EXPECT_EQ(file.launches.at(1).outcome.message, "no GPU");
}

TEST_F(Formats, AnImportWithAnUntrueTimeOrDateIsRefused) {
  for (const char* row :
       {R"({"name": "a", "real_time": -1})", R"({"name": "a", "real_time": NaN})",
        R"({"name": "a"})", R"({"name": "a", "real_time": 1, "time_unit": "days"})"}) {
    EXPECT_THAT([&] { import_rows(row); }, ThrowsMessage<Error>(HasSubstr("benchmark a: its")));
  }
  EXPECT_THAT([&] { import_rows("", "01/02/31"); }, ThrowsMessage<Error>(HasSubstr("its date")));
  EXPECT_THAT([&] { import_rows(""); }, ThrowsMessage<Error>(HasSubstr("no benchmark")));
  EXPECT_THAT([&] { import_rows(R"({"name": 5})"); },
              ThrowsMessage<Error>(HasSubstr("not Google Benchmark's")));
}

}  // namespace
}  // namespace kerf::test
