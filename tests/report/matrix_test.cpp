// `kerf compare --by device` and `--by driver`.
#include "base/metrics.hpp"
#include "planted.hpp"

namespace kerf::test {
namespace {

class Matrices : public Planted {
 protected:
  Outcome by(const char* kind, Words words = {}) const {
    words.insert(words.begin(), {"compare", "--by", kind});
    return kerf(words);
  }

  Json matrix(const char* kind, Words words = {}) const {
    words.insert(words.end(), {"--format", "json"});
    const Outcome outcome = by(kind, words);
    EXPECT_EQ(outcome.code, 0) << outcome;
    return outcome.list("matrices").at(0);
  }

  static Words each(const Json& list, const char* key) {
    Words texts;
    for (const Json& element : list) texts.push_back(element.at(key));
    return texts;
  }

  static const Json& cell(const Json& matrix, int row, int column) {
    return matrix.at("rows").at(row).at("cells").at(column);
  }
};

MATCHER_P(is_about, value, "") { return std::abs(arg.template get<double>() / value - 1) < 0.01; }

TEST_F(Matrices, GiveRatiosWithIntervalsAndTheMeanOfTheCasesThatAllRan) {
  plant({{"a", 100}, {"b", 100}, {"c", 100}, {"a", 200, "Two"}, {"b", 800, "Two"}});
  const Json devices = matrix("device");
  EXPECT_THAT(each(devices["columns"], "device"),
              ElementsAre("One [opencl/test]", "Two [opencl/test]"));
  EXPECT_THAT(cell(devices, 1, 1)["ratio"], is_about(8));
  EXPECT_LT(cell(devices, 1, 1)["ratio_low"], 8);
  EXPECT_GT(cell(devices, 1, 1)["ratio_high"], 8);
  EXPECT_TRUE(cell(devices, 2, 1).is_null());
  EXPECT_EQ(devices["shared_cases"], 2);
  EXPECT_THAT(devices["columns"][1]["mean"], is_about(4));
  EXPECT_THAT(by("device").out,
              AllOf(HasSubstr("2 of 3 cases that all ran"), HasSubstr("not run")));
  EXPECT_THAT(by("device", {"--format", "json"}).comparison("a")["ratio"], is_about(2));
}

TEST_F(Matrices, ABackEndNamesItsColumnThoughAnotherHasThatWordToo) {
  plant({{.name = "a", .device = "CUDA Card"}, {.name = "a", .backend = "cuda"}});
  EXPECT_EQ(matrix("device", {"--reference", "cuda"})["columns"][0]["device"], "One [cuda/test]");
}

TEST_F(Matrices, TheReferenceCanBeChosenAndAWrongOneListsTheChoices) {
  plant({{"a", 100, "Card"}, {"a", 400, "Big Card"}, {"a", 200, "Other"}});
  EXPECT_THAT(cell(matrix("device", {"--reference", "oth"}), 0, 1)["ratio"], is_about(2));
  EXPECT_EQ(matrix("device", {"--reference", "Card [opencl/test]"})["columns"][0]["device"],
            "Card [opencl/test]");
  EXPECT_TRUE(refused(by("device", {"--reference", "card"}), "Big Card [opencl/test], driver 1.0"));
  EXPECT_TRUE(refused(by("device", {"--reference", "none"}), "no device fits"));
  EXPECT_EQ(matrix("device", {"--device", "card"})["columns"].size(), 2);
}

TEST_F(Matrices, CellsThatAreSkippedBrokenOrOnAnotherClockSaySoAndHaveNoRatio) {
  plant({{"a"},
         {"b"},
         {"c"},
         {"d"},
         {"zero"},
         {.name = "a", .device = "Two", .status = Status::skipped, .message = "no fp64"},
         {.name = "b", .device = "Two", .status = Status::crashed, .message = "SIGSEGV"},
         {.name = "c", .device = "Two", .clock = Clock::wall},
         {"d", 300, "Two"},
         {"zero", 0, "Two"},
         {.name = "d", .device = "Untimed", .clock = Clock::wall}});
  const Json devices = matrix("device");
  for (const int row : {0, 1, 2, 4}) EXPECT_TRUE(cell(devices, row, 1)["ratio"].is_null()) << row;
  EXPECT_THAT(devices["columns"][1]["mean"], is_about(3));
  EXPECT_TRUE(devices["columns"][2]["mean"].is_null());
  for (const char* format : {"text", "markdown"}) {
    EXPECT_THAT(by("device", {"--format", format}).out,
                AllOf(HasSubstr("skipped"), HasSubstr("no fp64"), HasSubstr("crashed"),
                      HasSubstr("SIGSEGV"), HasSubstr("wall time, not compared")));
  }
}

TEST_F(Matrices, EventsAreHeldAgainstRecordsWhereTheirOwnTimeIsSmall) {
  const std::vector empty{own::launch_limit.of(2500)};
  plant({{.name = "long", .time_ns = 48e3, .clock = Clock::records},
         {.name = "short", .time_ns = 3e3, .clock = Clock::records},
         {.name = "long", .time_ns = 50e3, .device = "Two", .metrics = empty},
         {.name = "short", .time_ns = 5e3, .device = "Two", .metrics = empty}});
  const Json by_events = cell(matrix("device", {"--reference", "One"}), 0, 1);
  EXPECT_THAT(by_events["ratio"], is_about(50.0 / 48));
  EXPECT_LT(by_events["ratio_low"], 47.5 / 48);
  const Json reversed = matrix("device", {"--reference", "Two"});
  EXPECT_GT(cell(reversed, 0, 1)["ratio_high"], 48 / 47.5);
  EXPECT_TRUE(cell(reversed, 1, 1)["ratio"].is_null());
}

TEST_F(Matrices, DevicesComeFromTheirOwnNewestRunsWithoutOldDriversOrRemovedCases) {
  plant({{"a", 900, "One", "0.9"}}, {.branch = "main"});
  plant({{"a"}, {"b"}, {"gone"}}, {.branch = "main"});
  plant({{"a"}, {"b"}}, {.branch = "main"});
  plant({{"a", 700}}, {.branch = "experiment"});
  plant({{"a", 200, "Two"}, {"b", 200, "Two"}}, {.branch = "main"});
  plant({{"a", 300, "Two", "1.0", "edited"}}, {.branch = "main", .selection = {.filter = "a"}});
  const Json devices = matrix("device");
  EXPECT_THAT(each(devices["columns"], "driver_version"), ElementsAre("1.0", "1.0"));
  EXPECT_THAT(each(devices["rows"], "case"), ElementsAre("a", "b"));
  EXPECT_THAT(cell(devices, 0, 1)["ratio"], is_about(3));
  EXPECT_EQ(cell(devices, 0, 1)["code_changed"], true);
  EXPECT_EQ(cell(devices, 1, 1)["code_changed"], false);
  EXPECT_THAT(each(matrix("device", {"--run", "2"})["rows"], "case"),
              ElementsAre("a", "b", "gone"));
}

TEST_F(Matrices, DriversArePairedOnEqualCodeOrSayThatItChangedToo) {
  plant({{"a", 100, "One", "9.0", "old"}, {"b", 100, "One", "9.0", "old"}},
        {.context = {{"host", "x"}}});
  plant({{"a", 50, "One", "10.0", "old"}, {"b", 20, "One", "10.0", "new"}},
        {.context = {{"host", "y"}}});
  plant({{"a", 10, "One", "10.0", "new"}, {"b", 20, "One", "10.0", "new"}, {"a", 1, "Lone"}});
  const Json drivers = matrix("driver");
  EXPECT_THAT(each(drivers["columns"], "driver_version"), ElementsAre("9.0", "10.0"));
  EXPECT_THAT(cell(drivers, 0, 1)["ratio"], is_about(0.5));
  EXPECT_EQ(cell(drivers, 0, 1)["run"], 2);
  EXPECT_EQ(cell(drivers, 0, 1)["code_changed"], false);
  EXPECT_EQ(cell(drivers, 1, 1)["note"], "the code changed too");
  EXPECT_EQ(drivers["columns"][1]["code_changed"], true);
  EXPECT_THAT(by("driver").out, AllOf(HasSubstr("host x → y"), Not(HasSubstr("Lone"))));
  EXPECT_THAT(cell(matrix("driver", {"--reference", "10"}), 0, 1)["ratio"], is_about(2));
  const Json named = matrix("driver", {"3", "1"});
  EXPECT_THAT(cell(named, 0, 1)["ratio"], is_about(10));
  EXPECT_EQ(cell(named, 0, 1)["code_changed"], true);
}

TEST_F(Matrices, EachDriverFindsTheCodeThatItSharesWithTheReference) {
  plant({{"a", 100, "One", "1", "x"}, {"a", 200, "One", "2", "x"}});
  plant({{"a", 10, "One", "1", "y"}, {"a", 30, "One", "3", "y"}, {"a", 1, "One", "4", "y"}});
  plant({{.name = "a", .version = "4", .hash = "z", .status = Status::wrong}});
  const Json drivers = matrix("driver");
  EXPECT_THAT(cell(drivers, 0, 1)["ratio"], is_about(2));
  EXPECT_EQ(cell(drivers, 0, 1)["note"], "against run 1");
  EXPECT_THAT(cell(drivers, 0, 2)["ratio"], is_about(3));
  EXPECT_EQ(cell(drivers, 0, 3)["status"], "wrong");
}

TEST_F(Matrices, ARenamedCaseKeepsItsRow) {
  plant({{"old", 100, "One", "1"}});
  plant({{"new", 200, "One", "2"}});
  kerf({"accept", "--rename", "old", "new"});
  const Json drivers = matrix("driver");
  EXPECT_THAT(each(drivers["rows"], "case"), ElementsAre("new"));
  EXPECT_THAT(cell(drivers, 0, 1)["ratio"], is_about(2));
}

TEST_F(Matrices, MistakesAreRefusedAndOneColumnIsExplained) {
  plant({{"a"}});
  EXPECT_TRUE(refused(by("colour"), "not one of: device, driver"));
  EXPECT_TRUE(refused(by("device", {"--format", "junit"}), "text, json or markdown"));
  EXPECT_TRUE(refused(by("device", {"--filter", "z"}), "check --filter"));
  EXPECT_TRUE(refused(kerf({"compare", "--reference", "One"}), "need --by"));
  EXPECT_THAT(by("driver").err, HasSubstr("no device has results under two driver versions"));
  EXPECT_EQ(by("driver").code, 0);
}

// Label: slow
TEST_F(Matrices, ShowMeasuredRunsOfTwoDriverVersions) {
  const Words words = on_fake({plugin("adjustable"), "--launches", "2"});
  run(words, {{"FAKE_VERSION", "1.0"}});
  run(words, {{"FAKE_VERSION", "2.0"}});
  const Json drivers = matrix("driver");
  EXPECT_EQ(drivers["columns"].size(), 2);
  EXPECT_GT(cell(drivers, 0, 1)["time_ns"], 0);
  EXPECT_EQ(cell(drivers, 0, 1)["code_changed"], false);
}

}  // namespace
}  // namespace kerf::test
