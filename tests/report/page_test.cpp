// `kerf report`, and its page in a real browser.
#include <fmt/core.h>

#include <memory>

#include "browser.hpp"
#include "planted.hpp"

namespace kerf::test {
namespace {

using ReportCommand = Planted;

TEST_F(ReportCommand, WritesOnePageAndChangesNothingEvenOnARedNight) {
  plant({{"a"}}, {.kind = RunKind::ab, .in_history = false});
  EXPECT_TRUE(refused(kerf({"compare"}), "but those of `kerf ab`"));
  plant({{"a", 100}, {"other", 100}});
  plant({{"a", 200}, {"other", 100}});
  const std::string before = read("kerf.db");
  EXPECT_EQ(kerf({"report", "--out", "page.html"}).code, 0);
  EXPECT_THAT(read("page.html"),
              AllOf(HasSubstr("1 regression, 1 unchanged"), HasSubstr("Chart.js Contributors")));
  EXPECT_EQ(kerf({"report", "3", "2", "--filter", "^a"}).code, 0);
  EXPECT_THAT(read("kerf.html"),
              AllOf(HasSubstr("\"1 improvement\""), Not(HasSubstr("\"other\""))));
  EXPECT_TRUE(refused(kerf({"report", "--out", "./kerf.db"}), "the database itself"));
  EXPECT_TRUE(refused(kerf({"report", "--out", "no/folder.html"}), "cannot write no/folder.html"));
  EXPECT_TRUE(refused(kerf({"report", "--device", "none"}), "no result matches"));
  EXPECT_TRUE(read("kerf.db") == before);
}

// Label: slow
class Page : public Planted {
 protected:
  void SetUp() override {
    const auto program = find_browser();
    if (!program)
      GTEST_SKIP() << "there is no Chromium; install it, or name one in KERF_TEST_BROWSER";
    browser = std::make_unique<Browser>(*program, path("profile"));
  }

  void TearDown() override {
    if (browser) {
      EXPECT_THAT(browser->complaints(), testing::IsEmpty());
    }
  }

  void report(const std::string& route = "") {
    const Outcome outcome = kerf({"report"});
    ASSERT_EQ(outcome.code, 0) << outcome;
    browser->open("file://" + path("kerf.html").string() + route);
  }

  Words texts(const std::string& selector) {
    return browser->evaluate(
        fmt::format("[...document.querySelectorAll({})].map((each) => each.textContent)",
                    Json(selector).dump()));
  }
  std::string text() { return texts("main").at(0); }
  Words names() { return texts("main > .scroll:has(button) td a, .matrix td a"); }

  void click(const std::string& words) {
    browser->evaluate(
        fmt::format("[...document.querySelectorAll('a, button')].find((each) => "
                    "each.textContent.startsWith({})).click()",
                    Json(words).dump()));
  }

  void search(const std::string& words) {
    browser->evaluate("document.querySelector('input').select()");
    browser->call("Input.insertText", {{"text", words}});
  }

  // The heights of the points that a chart has under this label.
  std::vector<double> drawn(int chart, const std::string& label) {
    return browser->evaluate(fmt::format(
        "Chart.getChart(document.querySelectorAll('canvas')[{}]).data.datasets"
        ".find((each) => each.label === {}).data.map(({{ y }}) => y).filter((y) => y !== null)",
        chart, Json(label).dump()));
  }

  // Twelve nights. sum/n:1 doubles with a new driver and is accepted; the last night is red.
  void plant_a_story() {
    for (int night = 1; night <= 12; ++night) {
      const std::string version = night <= 6 ? "1.0" : "2.0";
      plant(
          {{"sum/n:1", night <= 6 ? 100.0 : 200.0, "One", version},
           {"sum/n:16", night < 12 ? 400.0 : 600.0, "One", version},
           {"sum/n:256", night < 12 ? 1000.0 : 3000.0, "One", version},
           {"sum/n:1", 50, "Two"},
           {.name = "sum/n:16", .device = "Two", .status = Status::skipped, .message = "too big"}});
    }
    kerf({"accept", "n:1$", "--device", "One", "--run", "7", "--reason", "the new driver"});
  }

  std::unique_ptr<Browser> browser;
};

TEST_F(Page, OpensOnWhatChangedAndLeadsToTheHistoryAndSamplesOfACase) {
  plant_a_story();
  report();
  EXPECT_THAT(texts("h1"), ElementsAre("2 regressions, 2 unchanged"));
  EXPECT_THAT(names(), ElementsAre("sum/n:256", "sum/n:16"));
  EXPECT_THAT(text(), HasSubstr("▲ regression"));

  click("sum/n:256");
  EXPECT_THAT(texts("h2"), testing::Contains("What changed"));
  EXPECT_THAT(text(), HasSubstr("Nothing that kerf knows of changed"));
  EXPECT_THAT(drawn(1, "base samples"),
              AllOf(testing::SizeIs(35), testing::Each(testing::DoubleNear(1000, 40))));
  EXPECT_THAT(drawn(1, "new samples"),
              AllOf(testing::SizeIs(35), testing::Each(testing::DoubleNear(3000, 120))));
  browser->evaluate("history.back()");
  ASSERT_TRUE(eventually([&] { return !names().empty(); }));

  click("All");
  search("n:1 one unchanged");
  click("sum/n:1");
  const std::vector<double> times = drawn(0, "median of a run");
  ASSERT_EQ(times.size(), 12);
  EXPECT_NEAR(times.front(), 100, 1);
  EXPECT_NEAR(times.back(), 200, 1);
  EXPECT_THAT(drawn(0, "noise band"),
              ElementsAre(testing::DoubleNear(101, 1), testing::DoubleNear(101, 1),
                          testing::DoubleNear(202, 2), testing::DoubleNear(202, 2)));
  EXPECT_THAT(texts(".events li"),
              testing::UnorderedElementsAre(HasSubstr(" step; also changed: driver_version"),
                                            HasSubstr("accepted: the new driver"),
                                            HasSubstr("driver 1.0 → 2.0")));
}

TEST_F(Page, AHistoryHasItsCommitsAndBrokenNightsAndZooms) {
  for (int night = 1; night <= 9; ++night) {
    plant({{.name = "a",
            .time_ns = night < 9 ? 100.0 : 300.0,
            .status = night == 4 ? Status::crashed : Status::ok}},
          {.commit = std::string(40, static_cast<char>('0' + night)),
           .context = {{commit_pages_key, "https://example.org/a/commit/"}}});
  }
  ASSERT_EQ(execute({"git", "init", "-q"}).code, 0);
  report();
  click("a");
  EXPECT_THAT(texts(".events li"), testing::Contains(HasSubstr("✖ crashed")));
  const std::string chart = "Chart.getChart(document.querySelector('canvas'))";
  EXPECT_THAT(browser->evaluate(chart + ".scales.x.ticks[0].label").get<Words>(),
              ElementsAre("2030-03-28", "1111111"));
  EXPECT_EQ(browser->evaluate("document.querySelector('details a').href"),
            "https://example.org/a/commit/" + std::string(40, '9'));
  EXPECT_THAT(texts(".command pre"), ElementsAre(HasSubstr("--good 8888888888 --bad 9999999999")));

  for (const auto& [type, place] :
       {std::pair{"mousePressed", 1}, {"mouseMoved", 3}, {"mouseReleased", 5}}) {
    const Json point = browser->evaluate(fmt::format(
        "(({{ canvas, scales }}) => {{ const {{ x, y }} = canvas.getBoundingClientRect(); "
        "return [x + scales.x.getPixelForValue({}), y + 99]; }})({})",
        place, chart));
    browser->call(
        "Input.dispatchMouseEvent",
        {{"type", type}, {"x", point[0]}, {"y", point[1]}, {"button", "left"}, {"buttons", 1}});
  }
  ASSERT_TRUE(eventually([&] { return drawn(0, "median of a run").size() == 4; }));
  click("All");
  EXPECT_EQ(drawn(0, "median of a run").size(), 8);
}

TEST_F(Page, OpensOnASuspect) {
  for (int night = 0; night <= 20; ++night) {
    // Among nights that are exactly equal, the spike would be taken for the tick of a coarse timer.
    const double usual = 100 + night % 3 * 0.1;
    const Json rows{{{"name", "spiky"}, {"real_time", night % 10 == 0 && night > 0 ? 130 : usual}},
                    {{"name", "calm"}, {"real_time", 50}}};
    const Json context{{"date", fmt::format("2021-03-{:02}T12:00:00Z", night + 1)}};
    write(fmt::format("{}.json", night), Json{{"context", context}, {"benchmarks", rows}}.dump());
  }
  kerf({"import", "."});
  report();
  EXPECT_THAT(texts("h1"), ElementsAre("1 suspect, 1 unchanged"));
  EXPECT_THAT(names(), ElementsAre("spiky"));
  EXPECT_THAT(text(), HasSubstr("△ suspect"));
}

TEST_F(Page, HasTheSweepsAndMatricesAndALinkRestoresASearchAndItsOrder) {
  plant_a_story();
  report("#parameters");
  EXPECT_THAT(drawn(0, "One [opencl/test], driver 2.0"),
              ElementsAre(testing::DoubleNear(200, 1), testing::DoubleNear(600, 3),
                          testing::DoubleNear(3000, 15)));
  EXPECT_THAT(drawn(1, "Two [opencl/test], driver 1.0"), ElementsAre(testing::DoubleNear(20, 0.1)));
  click("Devices");
  EXPECT_THAT(text(),
              AllOf(HasSubstr("▼ 0.25"), HasSubstr("skippedtoo big"), HasSubstr("not run")));
  click("Drivers");
  EXPECT_THAT(texts(".card"), ElementsAre(HasSubstr("driver 1.0"), HasSubstr("▲ 2.0")));

  click("Cases");
  search("ONE n:");
  click("Time");
  click("Time");
  EXPECT_THAT(names(), ElementsAre("sum/n:256", "sum/n:16", "sum/n:1"));
  browser->open(browser->evaluate("location.href"));
  EXPECT_THAT(names(), ElementsAre("sum/n:256", "sum/n:16", "sum/n:1"));
}

TEST_F(Page, EveryViewKeepsHostileNamesTextAndFitsAPhoneInTheDark) {
  const std::string& bad = hostile_text;
  const std::string name = std::string(200, 'w') + bad;
  for (int night = 0; night < 8; ++night) {
    const std::string version = bad + (night < 4 ? "1" : "2");
    plant({{name, night < 4 ? 100.0 : 200.0, bad, version},
           {"f/__proto__:<b>", 0, bad, version},
           {"f/__proto__:<img src=x>", 5, bad, version},
           {name, 1, "Two", "", "", Status::failed, Clock::device, bad}},
          {.label = bad, .commit = bad, .testbed = bad, .faults = {{bad, Status::failed, bad}}});
  }
  kerf({"accept", "w", "--reason", bad});
  browser->call("Emulation.setDeviceMetricsOverride",
                {{"width", 360}, {"height", 700}, {"deviceScaleFactor", 1}, {"mobile", false}});
  report();
  const Json light = browser->evaluate("getComputedStyle(document.body).backgroundColor");
  browser->call("Emulation.setEmulatedMedia",
                {{"features", {{{"name", "prefers-color-scheme"}, {"value", "dark"}}}}});
  EXPECT_NE(browser->evaluate("getComputedStyle(document.body).backgroundColor"), light);

  click("Cases");
  Words routes = browser->evaluate("[...document.querySelectorAll('a')].map((each) => each.hash)");
  EXPECT_EQ(routes.size(), 11);  // the name, six views and four series
  routes.emplace_back("#constructor?%");
  for (const std::string& route : routes) {
    browser->evaluate(fmt::format("(location.hash = {})", Json(route).dump()));
    EXPECT_THAT(text(), AllOf(HasSubstr("</script><img src=x onerror=window.owned=1><!--"),
                              Not(HasSubstr("no such case")), Not(HasSubstr("undefined")),
                              Not(HasSubstr("NaN"))))
        << route;
    EXPECT_EQ(browser->evaluate("document.images.length + (window.owned ?? 0)"), 0) << route;
    EXPECT_LE(browser->evaluate("document.documentElement.scrollWidth"), 360) << route;
  }
}

TEST_F(Page, ASearchShowsHowItConvergedAndWhichAxesMatterEvenWithNoRun) {
  const Outcome tuned =
      kerf_json({"tune", plugin("tunable"), "--filter", "valley", "--tune", "tile,n",
                 "--sample-time", "2ms", "--warm-up", "100us", "--budget", "1m"});
  report();
  EXPECT_THAT(texts("nav a"), ElementsAre("Tuning"));
  EXPECT_THAT(texts("h2 + .scroll td.name"), ElementsAre("tile", "n"));
  const Json line = browser->evaluate("Object.values(Chart.instances)[0].data.datasets[1].data");
  ASSERT_EQ(line.size(), 12);
  double least = INFINITY;
  for (const Json& each : tuned.list("searches").at(0)["evaluations"])
    least = std::min<double>(least, each["time_ns"]);
  EXPECT_NEAR(line.back()["y"].get<double>() / least, 1, 1e-4);
}

TEST_F(Page, TheRooflinePutsEachCaseUnderItsDevicesMeasuredLimits) {
  const Json result = run({"built-in", "--filter", "^fft/pass"}).list("results").at(0);
  report();
  click("Roofline");
  EXPECT_THAT(text(), HasSubstr(fmt::format("{} {:.0f}%", result["bound"].get<std::string>(),
                                            100 * result["share_of_bound"].get<double>())));
  const auto points = [&](int dataset) {
    return browser->evaluate(
        fmt::format("Object.values(Chart.instances)[0].data.datasets[{}].data", dataset));
  };
  const Json point = points(0).at(0);
  EXPECT_NEAR(point["x"], 0.25, 1e-3);  // 10 FLOPs for five points of 8 bytes
  EXPECT_NEAR(point["y"].get<double>() / result["gflop_per_s"].get<double>(), 1, 1e-3);
  const Json ridge = points(1).at(1);
  const auto metrics = metrics_of(result);
  EXPECT_NEAR(ridge["y"].get<double>() / metrics.at("limit.arithmetic"), 1, 1e-3);
  EXPECT_NEAR(ridge["y"].get<double>() / ridge["x"].get<double>() / metrics.at("limit.memory"), 1,
              1e-3);
}

TEST_F(Page, ShowsAFirstMeasuredRunAndDrawsALongListInParts) {
  run({plugin("adjustable")}, {{"CASES", "sized"}});
  report();
  EXPECT_THAT(text(), AllOf(HasSubstr("2 new"), HasSubstr("no earlier run")));
  click("sized/n:2");
  EXPECT_GE(drawn(1, "new samples").size(), 2);
  click("Against its parameters");
  EXPECT_THAT(texts("h2"), ElementsAre("Time", "GB/s", "GFLOP/s"));

  std::vector<Plant> many;
  many.reserve(120);
  for (int each = 0; each < 120; ++each) many.push_back({fmt::format("many/n:{}", each)});
  plant(many);
  report("#cases?q=many");
  EXPECT_EQ(names().size(), 100);
  click("Show more");
  EXPECT_EQ(names().size(), 120);
}

}  // namespace
}  // namespace kerf::test
