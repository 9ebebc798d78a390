// Figures are read and judged as their authors meant them.
#include <fmt/core.h>

#include "base/text.hpp"
#include "support/sandbox.hpp"

namespace kerf::test {
namespace {

class MeantFigures : public Sandbox {
 protected:
  // A run of five launches, in which the counter `score` is about `value`.
  void store_score(double value) {
    Words words{"import", "--as-launches"};
    ++runs_;
    for (int launch = 0; launch < 5; ++launch) {
      write(words.emplace_back(fmt::format("{}.csv", launch)),
            fmt::format("name,real_time,score\na,{},{}\n", 1000 + launch + runs_ * 0.01,
                        value * (0.998 + launch * 0.001)));
    }
    ASSERT_EQ(kerf(words).code, 0);
  }

  Words list_script(const std::string& list) const {
    write("list", list);
    write("script",
          "#!/bin/sh\ncase \"$*\" in *filter=.*) cat list;; *) echo 'Failed to match any "
          "benchmarks' >&2;; esac\n");
    std::filesystem::permissions(path("script"), std::filesystem::perms::owner_all);
    return kerf_json({"list", "script"}).column("cases", "case");
  }

 private:
  int runs_ = 0;
};

TEST_F(MeantFigures, ACounterOfEitherSignIsJudgedInTheDirectionOfItsRule) {
  const std::vector<double> scores{-50, -5, 0, 5, 50};
  for (const double score : scores) store_score(score);
  for (const bool higher : {false, true}) {
    write("kerf.yaml",
          fmt::format("rules: [{{metric: score, better: {}}}]", higher ? "higher" : "lower"));
    for (const auto& [base, fresh] :
         {std::pair{0, 1}, {1, 0}, {1, 2}, {2, 1}, {1, 3}, {3, 1}, {3, 2}, {3, 4}, {4, 3}}) {
      const Json judged =
          kerf_json({"compare", std::to_string(base + 1), std::to_string(fresh + 1)})
              .comparison("a", "score");
      EXPECT_EQ(judged["verdict"], (fresh > base) == higher ? "improvement" : "regression")
          << judged;
      EXPECT_NEAR(judged["base"].get<double>(), scores[base], 0.1) << judged;
      EXPECT_EQ(judged["message"], "");
    }
  }
}

TEST_F(MeantFigures, ADirectionThatIsOnlyAssumedIsToldAndARuleTurnsTheWholeHistory) {
  for (int night = 0; night < 8; ++night) store_score(100);
  store_score(50);
  write("kerf.yaml", "rules: [{metric: score, threshold: 5%}]");
  EXPECT_THAT(kerf({"compare"}).out, HasSubstr("lower is taken to be better"));
  write("kerf.yaml", "rules: [{metric: score, better: higher}]");
  const Outcome outcome = kerf_json({"compare"});
  EXPECT_EQ(outcome.code, 1);
  EXPECT_NEAR(outcome.comparison("a", "score")["ratio"].get<double>(), 0.5, 0.01);
  write("kerf.yaml", "rules: [{better: higher}]");
  EXPECT_TRUE(refused(kerf({"compare"}), "`better` needs a `metric`"));
}

TEST_F(MeantFigures, EachFileThatIsPassedOverOrRefusedIsNamed) {
  std::filesystem::create_directories(path("old/.benchmarks"));
  write("old/a.csv", "name,real_time\na,1\n");
  write("old/b.json.gz", "");
  EXPECT_THAT(kerf({"import", "old"}).err, HasSubstr("left out: old/.benchmarks, old/b.json.gz\n"));
  for (const char* file : {"old/c.csv", "old/d.csv"}) write(file, "name,real_time\na,soon\n");
  EXPECT_THAT(kerf({"import", "old"}).err,
              AllOf(HasSubstr("old/c.csv: line 2"), HasSubstr("old/d.csv: line 2")));
}

TEST_F(MeantFigures, AMainWithAFileReporterRunsAndAListEmptiesNoFile) {
  const std::string executable = program_folder() / "executables/ordinary";
  const Outcome outcome = run({executable, "--filter", "n:1/"}, {{"FILE_REPORTER", "yes"}});
  ASSERT_EQ(outcome.code, 0) << outcome;
  EXPECT_NEAR(outcome.list("results")[0]["time_ns"].get<double>(), 1000.25, 1e-3);
  write("mine.json", "yesterday's");
  EXPECT_EQ(kerf({"list", executable}, {{"BENCHMARK_OUT", "mine.json"}}).code, 0);
  EXPECT_EQ(read("mine.json"), "yesterday's");
}

TEST_F(MeantFigures, AListMayBeInTheFormatOfAReporter) {
  const auto both = ElementsAre("a/1", "b<x, \"y\">");
  EXPECT_THAT(
      list_script("hello\n" +
                  Json{{"benchmarks", {{{"name", "a/1"}}, {{"name", "b<x, \"y\">"}}}}}.dump(2) +
                  "\nbye\n"),
      both);
  EXPECT_THAT(list_script("hello\nname\n\"a/1\"\n\"b<x, \"\"y\"\">\"\nbye\n"), both);
  EXPECT_THAT(list_script("name\nb{3}\n"), ElementsAre("name", "b{3}"));
}

Json nvbench_state(int device, const char* size, const Json& seconds) {
  Json summaries = Json::array();
  for (const auto& entry : seconds.items())
    summaries.push_back(
        {{"tag", entry.key()}, {"data", {{{"name", "value"}, {"value", entry.value()}}}}});
  return Json{{"device", device},
              {"axis_values", {{{"name", "threads"}, {"value", size}}}},
              {"summaries", summaries}};
}

TEST_F(MeantFigures, NvbenchGivesEachStateOnEachCard) {
  const auto skipped = [&](const char* size, const char* reason) {
    Json made = nvbench_state(0, size, Json::object());
    made.update({{"is_skipped", true}, {"skip_reason", reason}, {"summaries", nullptr}});
    return made;
  };
  const Json states{
      nvbench_state(0, "8",
                    {{"nv/cold/time/gpu/mean", "9e-06"}, {"nv/cold/time/gpu/median", "0.0000025"}}),
      nvbench_state(1, "8", {{"nv/cold/time/gpu/mean", "0.5"}, {"nv/batch/time/gpu/mean", "0.1"}}),
      skipped("16", "too large"), skipped("32", "Unexpected error: out of memory")};
  const std::string text =
      Json{{"devices", {{{"id", 0}, {"name", "Card"}}, {{"id", 1}, {"name", "Card"}}}},
           {"benchmarks", {{{"name", "fill"}, {"states", states}}}}}
          .dump(2);
  write("nv.json", text);
  EXPECT_EQ(kerf({"import", "nv.json"}).err, "");
  EXPECT_THAT(sql("SELECT case_name, device, status, round(time_ns) FROM result_view"),
              ElementsAre("fill/threads:8|Card|ok|2500.0", "fill/threads:8|Card #2|ok|500000000.0",
                          "fill/threads:16|Card|skipped|", "fill/threads:32|Card|failed|"));
  write("cut.json", text.substr(0, text.size() - 20));
  EXPECT_TRUE(refused(kerf({"import", "cut.json"}), "nvbench's JSON, but is damaged or cut off"));
}

TEST_F(MeantFigures, PytestBenchmarkGivesItsMediansDateAndCommit) {
  write("py.json", R"({"machine_info": {"cpu": {"brand_raw": "Chip", "count": 2}},
      "commit_info": {"id": "abc123", "branch": "trial"}, "datetime": "2022-05-06T07:08:09.5",
      "benchmarks": [
        {"name": "test_a", "fullname": "x.py::test_a", "stats": {"mean": 9, "median": 0.25}},
        {"name": "test_a", "fullname": "y.py::test_a", "stats": {"mean": 9, "median": 5e-7}}]})");
  EXPECT_EQ(kerf({"import", "py.json"}).code, 0);
  EXPECT_THAT(sql("SELECT case_name, device, clock, round(time_ns) FROM result_view"),
              ElementsAre("x.py::test_a|Chip|wall|250000000.0", "y.py::test_a|Chip|wall|500.0"));
  EXPECT_THAT(sql("SELECT started_at, commit_hash, branch FROM runs"),
              ElementsAre("2022-05-06T07:08:09.500Z|abc123|trial"));
}

TEST_F(MeantFigures, NvbenchsExecutablesAndStatisticsNeverShareASeries) {
  const auto import = [&](const char* program, const Json& seconds) {
    write("nv.json",
          Json{{"meta", {{"argv", Json::array({program})}}},
               {"benchmarks", {{{"name", "base"}, {"states", {nvbench_state(0, "8", seconds)}}}}}}
              .dump());
    EXPECT_EQ(kerf({"import", "nv.json"}).code, 0);
  };
  import("bin/scan", {{ "nv/cold/time/gpu/mean", "1e-9" }});
  import("bin/sort", {{ "nv/cold/time/gpu/mean", "2e-9" }});
  import("./scan", {{"nv/cold/time/gpu/mean", "3e-9"}, { "nv/cold/time/gpu/median", "1e-9" }});
  import("scan", {{"nv/cold/sample_size", "0"}, { "nv/batch/time/gpu/mean", "4e-9" }});
  import("scan", {{ "nv/batch/time/gpu/mean", "5e-9" }});
  EXPECT_THAT(sql("SELECT case_name, status, round(time_ns) FROM result_view ORDER BY run_id"),
              ElementsAre("base/threads:8|ok|1.0", "base/threads:8/source:sort|ok|2.0",
                          "base/threads:8|ok|3.0", "base/threads:8|failed|",
                          "base/threads:8/statistic:nv.batch.time.gpu.mean|ok|5.0"));
}

TEST_F(MeantFigures, PytestsInterpretersHaveTheirOwnSeriesAndADetachedHeadItsCommit) {
  int day = 0;
  for (const auto& [version, branch] :
       {std::pair{"3.9.1", "heads/main"}, {"3.13.0", "(detached head)"}, {"3.9.2", "main"}}) {
    write("py.json",
          Json{{"machine_info", {{"python_version", version}}},
               {"commit_info", {{"id", "abcdef" + std::to_string(++day)}, {"branch", branch}}},
               {"datetime", "2022-05-0" + std::to_string(day) + "T07:08:09"},
               {"benchmarks", {{{"name", "t"}, {"stats", {{"median", 1}}}}}}}
              .dump());
    EXPECT_EQ(kerf({"import", "py.json"}).code, 0);
    EXPECT_EQ(kerf({"compare"}).code, 0);
  }
  EXPECT_THAT(sql("SELECT case_name FROM result_view ORDER BY run_id"),
              ElementsAre("t", "t/source:pytest-3.13", "t"));
  EXPECT_THAT(sql("SELECT commit_hash, branch FROM runs"),
              ElementsAre("abcdef1|main", "abcdef2|", "abcdef3|main"));
}

}  // namespace
}  // namespace kerf::test
