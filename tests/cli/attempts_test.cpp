// Shards and repeated attempts, merged or not, with times that the test chooses.
#include <fmt/core.h>

#include "support/sandbox.hpp"

namespace kerf::test {
namespace {

class Attempts : public Sandbox {
 protected:
  // A sound night comes first, as run 1.
  Attempts() {
    for (const std::string number : {"1", "2"}) {
      run({plugin("adjustable"), "--shard", number + "/2", "--db", "shard" + number, "--launches",
           "5"},
          {{"CASES", "a b c d"}});
    }
    add("first", 1, 1);
    add("first", 2, 1);
    merge();
  }

  // Leaves it in kerf.db as a shard that has written there itself, each a minute after the last.
  void add(const std::string& night, int shard, double level,
           const std::string& change = "label = label") {
    write("next.db", read(fmt::format("shard{}", shard)));
    sql(fmt::format("UPDATE launches SET device_ns = {0} * (1e5 + number * 100), span_ns = {0} * "
                    "(1e5 + number * 100), "
                    "enqueue_ns = 1000",
                    level),
        "next.db");
    sql(fmt::format(
            "UPDATE runs SET key = 'made-up-{0}', started_at = '2031-01-01T00:{0:02}:00.000Z'",
            ++minute_),
        "next.db");
    // So that this merge joins nothing.
    if (minute_ > 1) sql("UPDATE runs SET key = 'made-up-id' || id");
    ASSERT_EQ(kerf({"merge", "next.db"}).code, 0);
    const std::string newest = " WHERE id = (SELECT max(id) FROM runs)";
    sql(fmt::format("UPDATE runs SET label = '{}'", night) + newest);
    sql("UPDATE runs SET key = label");
    sql("UPDATE runs SET " + change + newest);
  }

  void merge() const { ASSERT_EQ(kerf({"merge", "kerf.db"}).code, 0); }
  int gate() const { return kerf({"compare"}).code; }
  std::size_t shown(const std::string& run) const {
    return kerf_json({"show", run}).list("results").size();
  }

 private:
  int minute_ = 0;
};

TEST_F(Attempts, AnUnfinishedShardNeverLetsANightPass) {
  add("night", 1, 1);
  add("night", 2, 1, "complete = 0");
  EXPECT_EQ(gate(), 3);
  merge();
  EXPECT_EQ(gate(), 3);
  EXPECT_THAT(kerf({"export"}).err, HasSubstr("shard 2/2: it is missing"));
}

TEST_F(Attempts, AKilledRetryHidesNothingAndALateOneAsksToBeMerged) {
  add("night", 1, 4);
  add("night", 2, 1);
  add("night", 1, 1, "complete = 0");
  EXPECT_EQ(gate(), 1);
  merge();
  for (const char* run : {"latest", "night"}) EXPECT_EQ(kerf({"compare", "--run", run}).code, 1);
  add("night", 1, 1);
  EXPECT_EQ(gate(), 3);
  EXPECT_THAT(kerf({"compare"}).err, HasSubstr("not joined yet"));
  merge();
  EXPECT_EQ(gate(), 0);
}

TEST_F(Attempts, AReplacedAttemptIsNoHistoryOfItsOwnNightOrALaterOne) {
  add("night", 1, 4);
  add("night", 1, 4);
  add("night", 2, 1);
  merge();
  EXPECT_EQ(gate(), 1);
  add("next", 1, 4);
  add("next", 2, 1);
  EXPECT_EQ(gate(), 1);
}

TEST_F(Attempts, AKeyThatIsUsedAgainForAnotherCommitLosesNoHistory) {
  add("nightly", 2, 1, "commit_hash = 'one'");
  add("nightly", 2, 1, "commit_hash = 'another'");
  const Outcome outcome = kerf_json({"compare"});
  EXPECT_THAT(outcome.err, HasSubstr("give each night its own --run-key"));
  EXPECT_THAT(outcome.column("comparisons", "evidence"), testing::Each("2"));
}

TEST_F(Attempts, EveryCommandReadsAllUnmergedShardsOfOneTestbed) {
  add("night", 1, 4);
  add("night", 1, 1, "testbed = 'beta'");
  add("night", 1, 1, "in_history = 0");
  add("night", 2, 1);
  EXPECT_EQ(kerf({"compare", "first", "night"}).code, 1);
  EXPECT_EQ(shown("night"), 4);
  const std::string id = sql("SELECT min(id) FROM runs WHERE label = 'night'").at(0);
  EXPECT_LT(shown(id), 4);
  EXPECT_THAT(kerf({"show", id}).err, HasSubstr("shard 1/2 alone"));
  EXPECT_EQ(kerf_json({"show", "latest~3"}).json["run"]["label"], "first");
  EXPECT_EQ(gate(), 1);
  EXPECT_EQ(kerf({"accept", "--reason", "intended"}).code, 0);
  EXPECT_EQ(gate(), 0);
}

}  // namespace
}  // namespace kerf::test
