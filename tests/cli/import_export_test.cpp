// kerf import and kerf export, on files and databases.
#include <fmt/core.h>

#include "support/sandbox.hpp"

namespace kerf::test {
namespace {

class Imports : public Sandbox {
 protected:
  static std::string document(int day, const std::string& host = "bench", double time = 1.5) {
    const Json context{{"date", fmt::format("2021-03-{:02}T12:00:00+02:00", day)},
                       {"host_name", host},
                       {"num_cpus", 8},
                       {"mhz_per_cpu", 1000 + day}};
    return Json{
        {"context", context},
        {"benchmarks", {{{"name", "a"}, {"real_time", time}}, {{"name", "b"}, {"real_time", 2}}}}}
        .dump(2);
  }

  Words devices() const { return sql("SELECT name FROM devices ORDER BY id"); }
};

TEST_F(Imports, AFolderGivesItsRunsByDateAndLeavesOutOtherFiles) {
  std::filesystem::create_directories(path("old é/deeper"));
  write("old é/a.json", document(3));
  write("old é/deeper/b.JSON", document(1));
  write("old é/package.json", R"({"name": "x"})");
  write("old é/empty.json", R"({"benchmarks": []})");
  write("old é/c.csv", "name,real_time\n\"a\",1\n");
  std::filesystem::last_write_time(
      path("old é/c.csv"), std::filesystem::file_time_type::clock::now() - std::chrono::hours(72));
  const Outcome outcome = kerf_json({"import", "old é"}, {{"GITHUB_REF_NAME", "change"}});
  EXPECT_THAT(outcome.column("runs", "started_at"),
              ElementsAre("2021-03-01T10:00:00.000Z", "2021-03-03T10:00:00.000Z", testing::_));
  EXPECT_THAT(
      sql("SELECT round(julianday('now') - julianday(started_at)), branch FROM runs WHERE id = 3"),
      ElementsAre("3.0|"));
  EXPECT_THAT(outcome.err,
              AllOf(HasSubstr("package.json: it is not"), HasSubstr("empty.json: it holds no")));
}

TEST_F(Imports, TheSameDataAreStoredOnceHoweverTheyWereSaved) {
  write("plain.json", document(1));
  std::string wide = "\xff\xfe";
  for (const char letter : "a banner\r\n" + Json::parse(document(1)).dump()) wide += {letter, '\0'};
  write("wide.json", wide);
  ASSERT_EQ(kerf({"import", "plain.json"}).code, 0);
  const Outcome again = kerf_json({"import", "wide.json", "plain.json"});
  EXPECT_EQ(again.code, 0);
  EXPECT_THAT(again.err, HasSubstr("wide.json is already stored as run 1"));
  EXPECT_THAT(again.column("runs", "id"), ElementsAre("1"));
  EXPECT_EQ(kerf_json({"import", "wide.json", "--db", "other.db"}).column("runs", "key"),
            again.column("runs", "key"));

  write("later.json", document(2));
  write("slower.json", document(1, "bench", 1.75));
  kerf({"import", "later.json", "slower.json"});
  kerf({"import", "plain.json", "--testbed", "beta"});
  EXPECT_THAT(sql("SELECT count(*) FROM runs"), ElementsAre("4"));
}

// A job that runs three executables, each of which writes a file with one case.
class Jobs : public Sandbox {
 protected:
  Words job(int day, double first_time, Json context = Json::object()) {
    const std::string folder = fmt::format("job{}", ++jobs_);
    std::filesystem::create_directories(path(folder));
    Words files;
    for (const char name : {'a', 'b', 'c'}) {
      context["date"] = fmt::format("2021-03-{:02}T12:{}{}:00Z", day, name - 'a', jobs_ % 10);
      context["executable"] = fmt::format("./bench_{}", name);
      const double time = name == 'a' ? first_time : 100;
      const Json rows{{{"name", std::string(1, name)}, {"real_time", time + 0.1 * (day % 3)}}};
      files.push_back(fmt::format("{}/{}.json", folder, name));
      write(files.back(), Json{{"context", context}, {"benchmarks", rows}}.dump());
    }
    return files;
  }

  void import_each(const Words& files, const std::string& key) const {
    for (const std::string& file : files)
      ASSERT_EQ(kerf({"import", file, "--run-key", key}).code, 0);
  }

  Words results_of_runs() const { return sql("SELECT count(*) FROM results GROUP BY run_id"); }

 private:
  int jobs_ = 0;
};

TEST_F(Jobs, TheFilesOfOneKeyAreOneRunHoweverTheyAreImportedAndAllAreJudged) {
  for (int day = 1; day <= 4; ++day) {
    const std::string folder = Path(job(day, 100)[0]).parent_path();
    kerf({"import", folder, "--run-key", folder});
  }
  const Words named = job(5, 100);
  EXPECT_THAT(
      kerf_json({"import", named[2], named[0], named[1], "--run-key", "5"}).column("runs", "id"),
      ElementsAre("5"));
  const Words slow = job(6, 1000);
  import_each(slow, "6");
  EXPECT_EQ(results_of_runs(), Words(6, "3"));
  const Outcome outcome = kerf_json({"compare"});
  EXPECT_EQ(outcome.code, 1);
  EXPECT_EQ(outcome.verdict("a"), "regression");
  EXPECT_THAT(outcome.comparison("a")["context_changes"], testing::IsEmpty());

  EXPECT_THAT(kerf({"import", slow[1]}).err, HasSubstr("already stored as run 6"));
  EXPECT_EQ(results_of_runs(), Words(6, "3"));
}

TEST_F(Jobs, ARedNightOffersNoBisectCommandForAFileThatKerfDidNotRun) {
  execute({"git", "init", "-q"});
  for (int day = 1; day <= 6; ++day) {
    const std::string commit = fmt::format("c{}", day);
    kerf({"import", job(day, day < 6 ? 100 : 1000)[0], "--commit", commit, "--branch", "main"});
  }
  EXPECT_THAT(kerf({"compare"}).out, AllOf(HasSubstr("first bad c6"), Not(HasSubstr("bisect"))));
}

TEST_F(Jobs, WithoutAKeyEachFileIsARunAndUnrelatedOnesGetAWarning) {
  const Words first = job(1, 100);
  EXPECT_THAT(kerf({"import", first[0], first[1]}).err, HasSubstr("--run-key makes them one run"));
  EXPECT_EQ(kerf({"import", job(2, 100)[0], job(3, 100)[0]}).err, "");
  EXPECT_EQ(results_of_runs(), Words(4, "1"));
}

TEST_F(Jobs, AKeyTakesNoCaseTwiceAndNoOtherCommit) {
  import_each({job(1, 100, {{"commit", "abcdef12"}})[0]}, "k");
  const Words again = job(2, 100);
  EXPECT_TRUE(
      refused(kerf({"import", again[1], again[0], "--run-key", "k"}), "has the case a already"));
  EXPECT_TRUE(refused(kerf({"import", again[1], "--run-key", "k", "--commit", "other"}),
                      "measured commit abcdef12"));
  EXPECT_EQ(results_of_runs(), Words{"1"});
}

TEST_F(Jobs, AMergeLosesNoFileOfAKey) {
  const Words files = job(1, 100);
  import_each({files[0]}, "k");
  write("copy.db", read("kerf.db"));
  kerf({"import", files[1], "--run-key", "k", "--db", "copy.db"});
  kerf({"merge", "copy.db"});
  EXPECT_EQ(results_of_runs(), Words{"2"});
  kerf({"import", files[2], "--run-key", "k", "--db", "other.db"});
  EXPECT_THAT(kerf({"merge", "other.db"}).err, HasSubstr("stay apart"));
  EXPECT_THAT(results_of_runs(), ElementsAre("2", "1"));
}

TEST_F(Jobs, ACommitThatTheContextNamesIsTheRunsUnlessAnOptionGivesAnother) {
  import_each(job(1, 100, {{"GIT_COMMIT_HASH", "0a1b2c3d4"}, {"GIT_COMMIT_DATE", "20210301"}}),
              "1");
  import_each(job(2, 100, {{"git-sha", "not a hash"}}), "2");
  kerf({"import", job(3, 100, {{"commit", "0a1b2c3d5"}})[0], "--commit", "given"});
  EXPECT_THAT(sql("SELECT commit_hash FROM runs ORDER BY id"),
              ElementsAre("0a1b2c3d4", "", "given"));
}

TEST_F(Imports, AFileGivenTwiceIsOneLaunch) {
  write("a.json", document(1));
  kerf({"import", "--as-launches", "a.json", "./a.json"});
  EXPECT_THAT(sql("SELECT max(number) FROM launches"), ElementsAre("1"));
}

TEST_F(Imports, AMachineKeepsItsDeviceWhateverItsHostNameAndClockRate) {
  write("1.json", document(1, "3f9c01a7be22"));
  write("2.json", document(2, "alpha"));
  write("3.json", R"({"context": {"num_cpus": 4}, "benchmarks": [{"name": "a", "real_time": 1}]})");
  kerf({"import", "1.json", "2.json", "3.json"});
  kerf({"import", "1.json", "--device", "box"});
  EXPECT_THAT(devices(), ElementsAre("8 CPUs", "4 CPUs", "box"));
}

TEST_F(Imports, ACutFileWarnsAndAFailedImportLeavesNoDatabase) {
  const std::string whole = document(1);
  write("cut.json", whole.substr(0, whole.find(R"("b")")));
  write("early.json", whole.substr(0, whole.find(R"("a")")));
  write("bad.csv", "name,real_time\n\"a\",1\n\"b\",soon\n");
  EXPECT_TRUE(refused(kerf({"import", "early.json"}), "before its first whole row"));
  EXPECT_TRUE(refused(kerf({"import", "cut.json", "bad.csv"}), "bad.csv: line 3: its column"));
  EXPECT_FALSE(std::filesystem::exists(path("kerf.db")));
  EXPECT_THAT(kerf({"import", "cut.json"}).err, HasSubstr("cut off"));
  EXPECT_THAT(kerf_json({"show"}).column("results", "case"), ElementsAre("a"));
}

TEST_F(Imports, AnExportOfSeveralDevicesComesBackAsItWas) {
  const std::string executable = program_folder() / "executables/ordinary";
  const Outcome measured = run({plugin("in_c"), executable, "--filter",
                                "counter/threads:64$|spin|bad/fail|odd<", "--launches", "3"});
  const Outcome exported = kerf({"export"});
  const Words names = exported.column("benchmarks", "name");
  const std::string first =
      "c/counter/threads:64/device:" + measured.column("results", "device").at(0);
  EXPECT_THAT(Words(names.begin(), names.begin() + 5),
              ElementsAre(first, first, first, first + "_mean", first + "_median"));
  EXPECT_EQ(exported.list("benchmarks")[1]["real_time"],
            measured.list("results")[0]["launch_times_ns"][1]);
  EXPECT_EQ(exported.list("benchmarks")[4]["real_time"], measured.list("results")[0]["time_ns"]);
  EXPECT_EQ(kerf({"export", "--device", "pocl"}).column("benchmarks", "name").at(0),
            "c/counter/threads:64");

  for (const std::string file : {"out.json", "out.csv"}) {
    ASSERT_EQ(kerf({"export", "--out", file}).code, 0);
    ASSERT_EQ(kerf({"import", file, "--db", file + ".db"}).code, 0);
    const Outcome back = kerf_json({"show", "--db", file + ".db"});
    for (const char* key : {"case", "device", "status", "time_ns"})
      EXPECT_EQ(back.column("results", key), measured.column("results", key)) << file;
    EXPECT_EQ(back.result("c/counter/threads:64")["clock"],
              measured.result("c/counter/threads:64")["clock"]);
  }
  EXPECT_THAT(read("out.csv"),
              testing::StartsWith("name,iterations,real_time,cpu_time,time_unit,"));
  EXPECT_TRUE(refused(kerf({"export", "--out", "kerf.db"}), "the database itself"));
}

TEST_F(Imports, AnExportKeepsItsPlaceInTheHistoryUnlessOptionsGiveAnother) {
  run({plugin("adjustable"), "--branch", "trial", "--commit", "0123", "--testbed", "beta",
       "--no-history"});
  const std::string origin =
      "SELECT branch, commit_hash, testbed, in_history, version FROM runs, drivers";
  for (const std::string file : {"out.json", "out.csv"}) {
    kerf({"export", "--out", file});
    kerf({"import", file, "--db", file + ".db"});
    EXPECT_EQ(sql(origin, file + ".db"), sql(origin)) << file;
  }
  kerf({"import", "out.json", "--db", "other.db", "--branch", "b", "--commit", "c", "--testbed",
        "t"});
  EXPECT_THAT(sql(origin, "other.db"), ElementsAre(testing::StartsWith("b|c|t|0|")));
}

TEST_F(Imports, ALaunchThatLostItsCpuTimeToPruningIsExportedWithTheMedian) {
  for (const std::string launch : {"1", "2"}) {
    write(launch + ".json",
          R"({"benchmarks": [{"name": "a", "real_time": 9, "cpu_time": )" + launch + "}]}");
  }
  kerf({"import", "--as-launches", "1.json", "2.json"});
  sql("DELETE FROM launch_metrics WHERE launch = 1");
  EXPECT_EQ(kerf({"export"}).list("benchmarks")[0]["cpu_time"], 2);
}

TEST_F(Imports, AFileOfSeveralDevicesMissesAVanishedCase) {
  const std::string kept = "name,real_time,kerf_device\na,1,left\nb,1,right\n";
  write("1.csv", kept + "c,1,right\n");
  write("2.csv", kept);
  kerf({"import", "1.csv", "2.csv"});
  EXPECT_EQ(kerf_json({"compare"}).verdict("c"), "missing");
}

TEST_F(Imports, NoTextOfAnExportedCsvCanBeAFormula) {
  write("sly.json", R"json({"benchmarks": [
      {"name": "=1+1", "real_time": 1, "@SUM(A1)": 2, "label": "+1;=2"},
      {"name": "-2", "error_occurred": true, "error_message": "\t=cmd"},
      {"name": "s", "skipped": true, "skip_message": " =x"}]})json");
  kerf({"import", "sly.json", "--device", "@box"});
  kerf({"export", "--out", "sly.csv"});
  for (const char* cell : {R"("'=1+1")", R"x("'@SUM(A1)")x", R"("'+1;'=2")", R"("'-2")",
                           R"("\x09=cmd")", R"("' =x")", R"("'@box")"}) {
    EXPECT_THAT(read("sly.csv"), HasSubstr(cell));
  }
  kerf({"import", "sly.csv", "--db", "back.db"});
  EXPECT_THAT(sql("SELECT case_name, device, status FROM result_view", "back.db"),
              ElementsAre("=1+1|@box|ok", "-2|@box|failed", "s|@box|skipped"));
}

}  // namespace
}  // namespace kerf::test
