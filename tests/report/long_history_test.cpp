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
  EXPECT_EQ(verdict()["evidence"], 60);
}

TEST_F(LongHistory, ManyTrialRunsHideNeitherTheBaselineNorAVanishedCase) {
  nights(19, 100);
  plant({{"a"}, {"gone"}});
  for (int trial = 0; trial < 75; ++trial) plant({{"a", 500}, {"gone"}}, {.in_history = false});
  nights(1, 100);
  EXPECT_EQ(verdict()["evidence"], 20);
  EXPECT_EQ(kerf_json({"compare"}).verdict("gone"), "missing");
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
