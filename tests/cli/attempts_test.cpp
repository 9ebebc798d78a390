// Shards and repeated attempts, merged or not, with times that the test chooses.
#include <fmt/core.h>

#include "results/store/writer.hpp"
#include "support/sandbox.hpp"

namespace kerf::test {
namespace {

class Attempts : public Sandbox {
 protected:
  // A good night comes first, as run 1.
  Attempts() {
    add("first", 1, 1);
    add("first", 2, 1);
    merge();
  }

  // Leaves it in kerf.db as a shard that an earlier kerf has written there, each a minute after the
  // last.
  void add(const std::string& night, int shard, double level,
           const std::string& change = "label = label") {
    Database database(path("kerf.db"), Access::create);
    const Selection selection{.sources = {"cases.so"}, .shard = {shard, 2}};
    const RunId id =
        begin_run(database, {.key = night,
                             .started_at = fmt::format("2031-01-01T00:{:02}:00.000Z", ++minute_),
                             .label = night,
                             .selection = selection});
    for (const std::string name : {"a", "b", "c", "d"}) {
      Result result{.definition = {name, name},
                    .device = {{"opencl", "vendor", "card"}, DeviceType::gpu, "card"},
                    .source = "cases.so"};
      for (int launch = 0; launch < 5 && Selector(selection).in_shard(result.definition);
           ++launch) {
        const double time = level * (1e5 + launch * 100);
        const std::vector<Times> samples{{time, time, time, 1000}};
        result.launches.push_back(summarise(samples, {}));
        store_result(database, id, result, samples);
      }
    }
    finish_run(database, id);
    sql(fmt::format("UPDATE runs SET {} WHERE id = {}", change, id));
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

TEST_F(Attempts, AKilledRetryHidesNothingAndALateOneTakesItsShardsPlace) {
  add("night", 1, 4);
  add("night", 2, 1);
  add("night", 1, 1, "complete = 0");
  EXPECT_EQ(gate(), 1);
  merge();
  for (const char* run : {"latest", "night"}) EXPECT_EQ(kerf({"compare", "--run", run}).code, 1);
  add("night", 1, 1);
  EXPECT_EQ(gate(), 0);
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
  EXPECT_EQ(outcome.code, 3);
  std::size_t judged = 0;
  for (const Json& each : outcome.list("comparisons")) {
    if (each["verdict"] == "missing") continue;
    EXPECT_EQ(each["evidence"], 2) << each;
    ++judged;
  }
  EXPECT_GT(judged, 0);
}

TEST_F(Attempts, EveryCommandReadsAllUnmergedShardsOfOneTestbed) {
  add("night", 1, 4);
  add("night", 1, 1, "testbed = 'beta'");
  add("night", 1, 1, "in_history = 0");
  add("night", 2, 1);
  EXPECT_EQ(kerf({"compare", "first", "night"}).code, 1);
  EXPECT_EQ(shown("night"), 4);
  EXPECT_EQ(kerf_json({"show", "latest~3"}).json["run"]["label"], "first");
  EXPECT_EQ(gate(), 1);
  EXPECT_EQ(kerf({"accept", "--reason", "intended"}).code, 0);
  EXPECT_EQ(gate(), 0);
}

TEST_F(Attempts, AReplacedAttemptIsShownByItsIdAlone) {
  add("night", 1, 4);
  add("night", 2, 1);
  add("night", 1, 1);
  merge();
  const std::string id = sql("SELECT run_id FROM run_options WHERE name = 'shard'").at(0);
  EXPECT_LT(shown(id), 4);
  EXPECT_THAT(kerf({"show", id}).err, HasSubstr("shard 1/2 alone"));
  EXPECT_EQ(kerf_json({"show", "latest~1"}).json["run"]["label"], "first");
}

TEST_F(Attempts, ShardsOnTestbedsOfTheirOwnAreOneRunThatKeepsItsHistory) {
  for (const auto& [night, level] : {std::pair{"good", 1}, {"slow", 4}}) {
    add(night, 2, 1, "testbed = 'right'");
    merge();
    EXPECT_EQ(gate(), 3);
    add(night, 1, level, "testbed = 'left'");
    EXPECT_EQ(gate(), level == 1 ? 0 : 1);
  }
  merge();
  EXPECT_THAT(sql("SELECT testbed FROM runs ORDER BY id"),
              ElementsAre("", "left+right", "left+right"));
  add("slow", 1, 1, "testbed = 'left'");
  EXPECT_EQ(gate(), 0);
}

}  // namespace
}  // namespace kerf::test
