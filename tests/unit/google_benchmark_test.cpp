#include "sources/imports/file.hpp"

#include <gmock/gmock.h>

#include <map>

#include "base/error.hpp"
#include "base/result.hpp"
#include "base/run.hpp"
#include "base/text.hpp"
#include "property.hpp"
#include "sources/imports/subjects.hpp"
#include "sources/imports/table.hpp"

namespace kerf::test {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;
using CaseTimes = std::map<std::string, double>;

constexpr const char* csv_header =
    "name,iterations,real_time,cpu_time,time_unit,label,error_occurred,error_message,\"hits\"\n";

std::string json_with(const std::string& rows) { return R"({"benchmarks": [)" + rows + "]}"; }

BenchmarkFile parsed(const std::string& text) { return parse_google_benchmark(text).value(); }

CaseTimes times_in(const std::string& text) {
  CaseTimes times;
  for (const ImportedLaunch& launch : parsed(text).launches) {
    times[launch.case_name] =
        time_on(launch.outcome.clock, medians_of(launch.samples)).value_or(-1);
  }
  return times;
}

void expect_refusal(const std::string& text, const std::string& cause) {
  EXPECT_THAT([&] { parse_google_benchmark(text); }, ThrowsMessage<Error>(HasSubstr(cause)))
      << shortened(text, 200);
}

TEST(BenchmarkFiles, RepetitionsAreTheSamplesOfOneLaunchAndAggregatesAreNot) {
  const BenchmarkFile file = parsed(json_with(R"(
      {"name": "a/8", "real_time": 1.5, "cpu_time": 1, "time_unit": "us", "hits": 4, "odd": NaN,
       "label": "NaN", "time": 3},
      {"name": "a/8", "real_time": 0.25, "time_unit": "ns", "hits": 6, "odd": -Infinity},
      {"name": "a/8_mean", "aggregate_name": "mean", "real_time": 99},
      {"name": "a_BigO", "aggregate_name": "BigO", "real_coefficient": 2})"));
  ASSERT_EQ(file.launches.size(), 1);
  const ImportedLaunch& launch = file.launches[0];
  EXPECT_EQ(launch.case_name, "a/8");
  EXPECT_EQ(launch.samples, (std::vector<Times>{{.wall_ns = 1500}, {.wall_ns = 0.25}}));
  EXPECT_EQ(launch.outcome.metrics, (std::vector<Metric>{{"counter:time", "", Better::lower, 3},
                                                         {"cpu_time", "ns", Better::lower, 1000},
                                                         {"hits", "", Better::lower, 5}}));
  EXPECT_EQ(launch.outcome.context.at("label"), "NaN");
}

TEST(BenchmarkFiles, AggregatesAloneGiveTheirMedianOrElseTheirMean) {
  EXPECT_EQ(times_in(json_with(R"(
      {"name": "a_mean", "aggregate_name": "mean", "real_time": 9},
      {"name": "a_median", "aggregate_name": "median", "real_time": 7},
      {"name": "b_p_99", "aggregate_name": "p_99", "real_time": 8},
      {"name": "b_mean", "run_type": "aggregate", "real_time": 5},
      {"name": "c_mean", "run_type": "iteration", "real_time": 4},
      {"name": "c_stddev", "run_type": "iteration", "real_time": 3})")),
            (CaseTimes{{"a", 7}, {"b", 5}, {"c_mean", 4}, {"c_stddev", 3}}));
}

TEST(BenchmarkFiles, WhereRowsHaveNoTypeTheirNeighboursTellAggregatesFromBenchmarks) {
  EXPECT_EQ(times_in(std::string(csv_header) + R"("a",100,1,1,ns,,,,
"a",100,3,3,ns,,,,
"a_mean",2,2,2,ns,,,,
"a_stddev",2,9,9,ns,,,,
"a_max",2,3,3,ns,,,,
"a_fast_mean",2,5,5,ns,,,,
"a_fast_median",2,4,4,ns,,,,
"a_fast_stddev",2,9,9,ns,,,,
"a_fast_path",700,6,6,ns,,,,
"b/8_mean",3,7,7,ns,,,,
"b_BigO",,2,2,NlgN,,,,
"b_RMS",,0.1,0.1,,,,,
"rolling_mean",500,10,10,ns,,,,
"rolling_median",300,11,11,ns,,,,
"signal_RMS",300,12,12,ns,,,,
)"),
            (CaseTimes{{"a", 2},
                       {"a_fast", 4},
                       {"a_fast_path", 6},
                       {"b/8", 7},
                       {"rolling_mean", 10},
                       {"rolling_median", 11},
                       {"signal_RMS", 12}}));
}

TEST(BenchmarkFiles, ErrorRowsFailAndSkipsAreSkips) {
  for (const std::string& text :
       {json_with(R"({"name": "a", "real_time": 1}, {"name": "a", "error_occurred": true,
                      "error_message": "no GPU", "real_time": NaN},
                     {"name": "b", "skipped": true, "skip_message": "later"})"),
        std::string(csv_header) + "\"a\",,,,,,true,\"no GPU\"\n\"b\",,,,,,false,\"later\"",
        std::string(csv_header) + "a,,,,,,TRUE,no GPU,\nb,,,,,,FALSE,later,\n"}) {
    const BenchmarkFile file = parsed(text);
    EXPECT_EQ(file.launches.at(0).outcome, (LaunchOutcome{Status::failed, "no GPU"}));
    EXPECT_EQ(file.launches.at(1).outcome, (LaunchOutcome{Status::skipped, "later"}));
  }
}

TEST(BenchmarkFiles, ACutAtAnyByteGivesExactlyTheWholeRows) {
  const std::string json = R"({"context": {"date": "2031-01-31 10:00:00"}, "benchmarks": [
      {"name": "a}é", "real_time": 1.25e+02, "x": NaN}, {"name": "b", "y": true, "real_time": 250}]})";
  for (std::size_t size = json.find(':'); size < json.size(); ++size) {
    CaseTimes whole;
    if (size > json.find("}, {")) whole["a}é"] = 125;
    if (size > json.find("}]")) whole["b"] = 250;
    EXPECT_EQ(times_in(json.substr(0, size)), whole) << size;
    EXPECT_TRUE(parsed(json.substr(0, size) + "\nKilled\n").cut_off) << size;
  }
  const std::string start = std::string(csv_header) + "\"a\",1,125,125,us,,,,\n";
  const std::string last = "\"b\",1,250,250,ns,,,";
  for (std::size_t size = 2; size <= last.size(); ++size) {
    EXPECT_EQ(times_in(start + last.substr(0, size)), (CaseTimes{{"a", 125e3}})) << size;
    EXPECT_TRUE(parsed(start + last.substr(0, size)).cut_off) << size;
  }
}

TEST(BenchmarkFiles, BareNanAndConsoleTextAroundTheJsonAreRead) {
  const std::string text = R"json({"log": 1}
      {"context": {"executable": "C:\\Users\\x\\perf.exe"},
       "benchmarks": [{"name": "\": inf\\", "real_time": 1.25e+02, "x": -nan(ind), "y": inf}]}
      bye)json";
  EXPECT_EQ(times_in(text), (CaseTimes{{"\": inf\\", 125}}));
  EXPECT_EQ(parsed(text).executable, "perf.exe");
  EXPECT_FALSE(parsed(text).cut_off);
}

TEST(BenchmarkFiles, ACsvMayHaveAnyLineEndsBlankRowsAndOrderOfColumns) {
  for (const char* text :
       {"name,real_time,time_unit,x\n\"a,b\",1234.5,ns,nan\n\"c\",1.375,us,-inf\n",
        "name,real_time,time_unit\r\n\r\n\"a,b\",\"1234.5\",ns\r\n,,\r\nc,1.375E+00,us",
        "time_unit,real_time,name\rns,1234.5,\"a,b\"\rwarning: it is hot\rus,1.375,c\r"}) {
    EXPECT_EQ(times_in(text), (CaseTimes{{"a,b", 1234.5}, {"c", 1375}})) << text;
  }
}

TEST(BenchmarkFiles, WhatALocaleHasRespelledIsRefusedWithTheWayOut) {
  for (const char* text :
       {"name;real_time;time_unit\na;1,375;us\n", "name\treal_time\na\t1\n",
        "Name,Real_Time\na,1\n", "name,real_time\na,\"1,375\"\n", "name,real_time\na,1,375\n",
        "name,real_time\na,1 375\n", "name,real_time,unit\na,1.5,ms\n",
        "name,real_time,error_occurred\na,,WAHR\n"}) {
    expect_refusal(text, "reads a CSV as Google Benchmark writes it");
  }
  expect_refusal(json_with(R"({"name": "a", "real_time": 1,2500e+02})"), "locale");
  expect_refusal(json_with(R"({"name": "a", "iterations": 12,345, "real_time": 1})"), "locale");
  expect_refusal(std::string("13.07.2018 06:58,,\n") + csv_header, "its date '13.07.2018 06:58'");
}

TEST(BenchmarkFiles, TheConsoleTextBeforeACsvGivesItsDateAndMachine) {
  const BenchmarkFile file =
      parsed(std::string("2031-02-01T01:00:00+02:00\nRunning ./build/perf\n"
                         "\"Run on (8 X 4400 MHz CPU s)\",,\nCPU Caches:\n"
                         "  L2 Unified 256 KiB (x4)\n  L3 Unified 6144K (x1)\n"
                         "Load Average: 1.2, 2.9, 2.6\n") +
             csv_header);
  EXPECT_EQ(utc_text(file.date.value()), "2031-01-31T23:00:00.000Z");
  EXPECT_EQ(file.executable, "perf");
  EXPECT_EQ(machine_name(file.machine), "8 CPUs, L2 256 KiB, L3 6 MiB");
}

TEST(BenchmarkFiles, TheStringsThatOldVersionsDoNotEscapeAreRead) {
  const std::string text = R"json({"context": {"executable": "C:\Users\x\util.exe"}, "benchmarks": [
      {"name": "find("a")", "real_time": 125}, {"name": "\"\u0062\\", "real_time": 7}]})json";
  EXPECT_EQ(times_in(text), (CaseTimes{{"find(\"a\")", 125}, {"\"b\\", 7}}));
  EXPECT_EQ(parsed(text).executable, "util.exe");
}

TEST(BenchmarkFiles, WhatIsDamagedAmbiguousOrTooLargeIsRefusedWithItsCause) {
  for (const char* row :
       {R"({"name": "a", "real_time": -1})", R"({"name": "a", "real_time": NaN})",
        R"({"name": "a"})", R"({"name": "a", "real_time": 1, "time_unit": "days"})"}) {
    expect_refusal("\n" + json_with(row), "line 2: benchmark a: its");
  }
  const std::string sound = json_with(R"({"name": "a", "real_time": 1})");
  expect_refusal(json_with(R"({"real_time": 1})"), "has no name");
  expect_refusal(json_with("\nhello\n{}"), "line 2: it is not valid JSON");
  expect_refusal(sound + sound, "a second run follows");
  expect_refusal(R"({"context": {"date": "soon"}, "benchmarks": []})", "its date 'soon'");
  expect_refusal(json_with(std::string(1'000'000, '[')), "limit of 64 levels");
  expect_refusal(json_with(R"({"name": ")" + std::string(513, 'x') + "\"}"), "limit of 512 bytes");
  const std::string header = "name,real_time,time_unit\n";
  expect_refusal(header + "a,1,ns\nTotal,1,\n", "line 3: benchmark Total");
  expect_refusal(header + "a,1\nb,1,ms\n", "line 2: it has fewer cells");
  expect_refusal(header + "\"a,1,ns\nb,1,ns\n", "line 2: a quote is never closed");
  expect_refusal(header + header, "a second run follows");
  expect_refusal("name,real_time,cpu_time\n\"a\",1,5,1,5\n", "more cells than the header");
  EXPECT_FALSE(parse_google_benchmark(R"({"context": {}, "name": "x"})"));
}

// Label: slow
TEST(BenchmarkFiles, TooManyRowsOfPytestAreRefused) {
  std::string text = R"({"machine_info": {}, "benchmarks": [)";
  for (int row = 0; row <= 1'000'000; ++row) text += R"({"stats":{}},)";
  expect_refusal(text + "{}]}", "limit of 1000000 rows");
}

std::string dated(const std::string& date) {
  return R"({"context": {"date": ")" + date + R"("}, "benchmarks": []})";
}

TEST(Dates, EachSpellingOfTheLibrarysGivesTheSameInstantAndOthersAreRefused) {
  for (const char* text : {"2031-03-17T18:40:00+00:00", "2031-03-17 18:40:00",
                           "2031-03-17T19:40:00+0100", "2031-03-17T13:10:00.000-05:30",
                           "2031-03-17T18:40:00Z", "2031/03/17-18:40:00", "03/17/31 18:40:00"}) {
    EXPECT_EQ(utc_text(parsed(dated(text)).date.value()), "2031-03-17T18:40:00.000Z") << text;
  }
  for (const char* text : {"2031-02-30 00:00:00", "9999-01-01 00:00:00", "2031-03-17 18:40:00 CET",
                           "01/02/2031 18:40:00", "17 March 2031", "1931539200"})
    expect_refusal(dated(text), "write it as 2031-01-31T23:59:59+01:00");
}

TEST(Dates, TheMonthComesFirstWithAWarningUnlessAnOrderIsGiven) {
  const std::string text = dated("01/02/31 00:00:00");
  EXPECT_EQ(parsed(text).date, parsed(dated("2031-01-02 00:00:00")).date);
  EXPECT_THAT(parsed(text).warnings.at(0), HasSubstr("month first"));
  const BenchmarkFile ordered = parse_google_benchmark(text, DateOrder::day_first).value();
  EXPECT_EQ(ordered.date, parsed(dated("2031-02-01 00:00:00")).date);
  EXPECT_TRUE(ordered.warnings.empty());
  expect_refusal(dated("17/03/31 00:00:00"), "give --date-order day-first");
}

TEST(MachineNames, TheyTellTheHardwareThatIsKnown) {
  EXPECT_EQ(machine_name({"1", {{1, 32768}, {2, 1310720}}}), "1 CPU, L2 1.25 MiB");
  EXPECT_EQ(machine_name({}), "imported");
}

TEST(BenchmarkCases, NamedArgumentsAreParametersButNeverTheColdMode) {
  EXPECT_EQ(benchmark_case("Fix/sort<std::less>/8/cache:2/threads:4/real_time"),
            (Case{"Fix/sort<std::less>/8/cache:2/threads:4/real_time",
                  "Fix/sort<std::less>",
                  {{"threads", "4"}}}));
}

TEST(CsvCells, NoneStartsAFormulaUnderEitherSeparatorAndEachComesBack) {
  expect_always([] {
    const auto text =
        *rc::gen::container<std::string>(rc::gen::elementOf(std::string("=+-@'\" ;,a")));
    const std::string line = "x," + csv_cell(text + "z");
    for (const char separator : {',', ';'}) {
      std::string_view rest = line;
      for (const std::string& cell : take_csv_record(rest, separator).cells)
        RC_ASSERT(cell.find_first_of("=+-@") != 0U);
    }
    std::string_view rest = line;
    RC_ASSERT(trimmed(without_formula_guards(take_csv_record(rest).cells.at(1))) ==
              trimmed(text + "z"));
  });
}

}  // namespace
}  // namespace kerf::test
