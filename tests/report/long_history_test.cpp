// The gate reads only the end of a long series, which must give the baseline that all of it would.
#include "planted.hpp"

namespace kerf::test {
namespace {

class LongHistory : public Planted {
 protected:
  void nights(int count, double time_ns, const kerf::Run& run = {}) {
    for (int night = 0; night < count; ++night) plant({{"a", time_ns}}, run);
  }

  Json verdict() const { return kerf_json({"compare"}).comparison("a"); }
};

TEST_F(LongHistory, OlderNightsThatWereStoredLaterAreNotTakenForTheNewest) {
  day = 100;
  nights(61, 100);
  day = 0;
  nights(75, 200);
  EXPECT_NEAR(verdict()["base"].get<double>(), 100, 1);
  EXPECT_EQ(verdict()["evidence"], 100);
}

TEST_F(LongHistory, ManyTrialRunsHideNeitherTheBaselineNorAVanishedCase) {
  nights(19, 100);
  plant({{"a"}, {"gone"}});
  for (int trial = 0; trial < 75; ++trial) plant({{"a", 500}, {"gone"}}, {.in_history = false});
  nights(1, 100);
  EXPECT_EQ(verdict()["evidence"], 20);
  EXPECT_EQ(kerf_json({"compare"}).verdict("gone"), "missing");
}

TEST_F(LongHistory, NeighboursWithOtherClocksOrNoLaunchesKeepTheirOwnTimes) {
  plant({{"a", 100},
         {.name = "b", .status = Status::crashed},
         {.name = "c", .time_ns = 200, .clock = Clock::span},
         {.name = "d", .time_ns = 300, .clock = Clock::wall},
         {"e", 400}});
  const Outcome history = kerf_json({"history"});
  EXPECT_THAT(history.column("series", "case"), ElementsAre("a", "c", "d", "e"));
  double expected = 0;
  for (const Json& series : history.list("series"))
    EXPECT_NEAR(series["points"][0]["time_ns"].get<double>(), expected += 100, 2);
}

TEST_F(LongHistory, AFlagCountsHoweverOldItIs) {
  nights(5, 100);
  nights(1, 200);
  EXPECT_EQ(verdict()["verdict"], "regression");
  nights(75, 200);
  EXPECT_EQ(verdict()["verdict"], "regression");
}

}  // namespace
}  // namespace kerf::test
