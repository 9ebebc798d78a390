// Shards, `kerf merge` and `kerf prune`, with real runs.
#include <fmt/core.h>

#include "support/sandbox.hpp"

namespace kerf::test {
namespace {

using testing::UnorderedElementsAre;

class Fleet : public Sandbox {
 protected:
  static Words shard_words(const std::string& shard, const std::string& file,
                           const std::string& key = "night") {
    return {plugin("adjustable"), "--shard", shard, "--run-key", key, "--db", file};
  }

  void run_shard(const std::string& shard, const std::string& file,
                 const std::string& key = "night", const std::string& broken = "") const {
    const Outcome outcome =
        run(shard_words(shard, file, key), {{"CASES", cases}, {"BROKEN", broken}});
    ASSERT_EQ(outcome.code, broken.empty() ? 0 : 3) << outcome;
  }

  Words listed(const std::string& shard, const std::string& names) const {
    return kerf_json({"list", plugin("adjustable"), "--shard", shard}, {{"CASES", names}})
        .column("cases", "case");
  }

  Outcome compare() const { return kerf_json({"compare", "--threshold", "100000%"}); }

  static constexpr const char* cases = "a b c d";
};

TEST_F(Fleet, ACaseStaysInItsShardWhenOthersAreAddedAndAnEmptyShardPasses) {
  EXPECT_THAT(listed("1/2", "x a y b c z d"), testing::IsSupersetOf(listed("1/2", cases)));
  EXPECT_THAT(listed("2/2", "x a y b c z d"), testing::IsSupersetOf(listed("2/2", cases)));
  for (const char* shard : {"1/2", "2/2"})
    EXPECT_EQ(run(shard_words(shard, shard[0] + std::string(".db"))).code, 0);
  EXPECT_EQ(kerf({"merge", "1.db", "2.db"}).err, "");
  EXPECT_THAT(compare().column("comparisons", "case"), ElementsAre("one"));
}

// Label: slow
TEST_F(Fleet, ShardsBecomeOneRunAndAMissingOneFailsTheGateUntilItComes) {
  run_shard("1/2", "1.db");
  run_shard("2/2", "2.db");
  const Outcome half = kerf({"merge", "2.db"});
  EXPECT_EQ(half.code, 0);
  EXPECT_THAT(half.err, HasSubstr("shard 1/2: it is missing"));
  EXPECT_EQ(compare().code, 3);
  EXPECT_TRUE(refused(kerf({"accept", "--reason", "gone"}), "lacks a shard"));

  const std::string source = read("1.db");
  EXPECT_EQ(kerf({"merge", "1.db", "2.db", "kerf.db"}).err, "");
  EXPECT_EQ(read("1.db"), source);
  EXPECT_THAT(kerf_json({"runs"}).column("runs", "id"), ElementsAre("1"));
  EXPECT_THAT(kerf_json({"show"}).column("results", "case"),
              UnorderedElementsAre("a", "b", "c", "d"));
  EXPECT_EQ(compare().code, 0);
  EXPECT_EQ(kerf({"merge", "1.db", "2.db"}).out, "no new run\n");

  // The next night takes the next id, and the gate misses a case of any shard.
  for (const char* shard : {"1/2", "2/2"})
    run(shard_words(shard, "next.db", "next"), {{"CASES", "a c d"}});
  EXPECT_THAT(kerf_json({"merge", "next.db"}).column("runs", "id"), ElementsAre("2"));
  EXPECT_EQ(compare().verdict("b"), "missing");
}

TEST_F(Fleet, ShardsInOneFileAreOneRunTooAndAMissingOneFailsTheGate) {
  const std::string digest = "d41d8cd98f00b204e9800998ecf8427e";
  run_shard("2/2", "kerf.db", digest);
  EXPECT_THAT(compare().err, HasSubstr("shard 1/2: it is missing"));
  EXPECT_EQ(compare().code, 3);
  run_shard("1/2", "kerf.db", digest);
  const std::string stored = read("kerf.db");
  const Outcome whole = compare();
  EXPECT_EQ(whole.code, 0);
  EXPECT_EQ(whole.err, "");
  EXPECT_THAT(kerf_json({"runs"}).column("runs", "id"), ElementsAre("1"));
  EXPECT_EQ(kerf_json({"show", "1"}).list("results").size(), 4);
  EXPECT_TRUE(read("kerf.db") == stored) << "a reader changes nothing";
  kerf({"prune", "--yes"});
  EXPECT_THAT(sql("SELECT run_id, count(*) FROM results GROUP BY 1"), ElementsAre("1|4"));
}

TEST_F(Fleet, EachShardsIdAndLabelNameTheJoinedRun) {
  for (const std::string number : {"3", "1", "2"}) {
    Words words = shard_words(number + "/3", "kerf.db");
    words.insert(words.end(), {"--label", "shard" + number});
    ASSERT_EQ(run(words, {{"CASES", cases}}).code, 0);
  }
  for (const char* name : {"1", "2", "3", "shard1", "shard2", "shard3"})
    EXPECT_EQ(kerf_json({"show", name}).list("results").size(), 4) << name;
  EXPECT_TRUE(refused(kerf({"show", "4"}), "no run"));
}

TEST_F(Fleet, AnUnfinishedShardIsCompletedWhenItIsMergedAgain) {
  run_shard("1/2", "1.db");
  run_shard("2/2", "2.db");
  // As it stood before its last launch.
  write("early.db", read("2.db"));
  for (const std::string table : {"runs", "run_parts"})
    sql("UPDATE " + table + " SET complete = 0", "early.db");
  for (const std::string table : {"samples", "launch_metrics", "launches"})
    sql("DELETE FROM " + table + " WHERE result_id = (SELECT max(id) FROM results)", "early.db");
  sql("DELETE FROM results WHERE id = (SELECT max(id) FROM results)", "early.db");
  EXPECT_THAT(kerf({"merge", "1.db", "early.db"}).err, HasSubstr("shard 2/2: it is unfinished"));
  EXPECT_EQ(compare().code, 3);

  EXPECT_EQ(kerf({"merge", "2.db", "early.db"}).err, "");
  EXPECT_THAT(sql("SELECT id, complete FROM runs"), ElementsAre("1|1"));
  const std::string launches = "SELECT count(*) FROM launches";
  EXPECT_EQ(std::stoi(sql(launches).at(0)),
            std::stoi(sql(launches, "1.db").at(0)) + std::stoi(sql(launches, "2.db").at(0)));
  EXPECT_EQ(compare().code, 0);
}

TEST_F(Fleet, ARetryTakesItsShardsPlaceAndTheFirstAttemptIsKept) {
  run_shard("1/2", "1.db", "night", listed("1/2", cases).at(0));
  run_shard("2/2", "2.db");
  kerf({"merge", "1.db", "2.db"});
  EXPECT_EQ(compare().code, 3);
  run_shard("1/2", "retry.db");
  EXPECT_THAT(kerf({"merge", "retry.db"}).err, HasSubstr("stay apart"));
  EXPECT_EQ(compare().code, 0);
  EXPECT_THAT(sql("SELECT DISTINCT run_id, status FROM latest_view"), ElementsAre("1|ok"));
  EXPECT_THAT(sql("SELECT run_id FROM results WHERE status = 'wrong'"), ElementsAre("2"));
}

TEST_F(Fleet, ABadSourceIsNamedAndNothingIsMerged) {
  run_shard("1/2", "1.db", "");
  write("text.db", "not a database at all");
  EXPECT_TRUE(refused(kerf({"merge", "1.db", "text.db"}), "text.db: it is not a kerf database"));
  EXPECT_TRUE(refused(kerf({"merge", "1.db", "absent.db"}), "no database absent.db"));
  EXPECT_TRUE(refused(kerf({"merge"}), "is needed"));
  EXPECT_FALSE(exists(path("kerf.db")));
  EXPECT_THAT(kerf({"merge", "1.db"}).err, HasSubstr("give all one --run-key"));
}

// Label: slow
TEST_F(Fleet, PruneShowsWhatWouldGoAndRemovesItOnlyWhenToldTo) {
  for (int night = 0; night < 3; ++night) run({plugin("adjustable")});
  const std::string before = read("kerf.db");
  const Outcome shown = kerf({"prune", "--keep-samples", "1"});
  EXPECT_THAT(shown.out, HasSubstr(sql("SELECT count(*) FROM samples WHERE result_id < 3").at(0) +
                                   " samples of 2 older results"));
  EXPECT_THAT(shown.err, HasSubstr("--yes"));
  const auto answer = [&](const char* word) {
    return execute(
        {"sh", "-c",
         fmt::format("echo {} | script -qec '\"$KERF\" prune --keep-samples 2' /dev/null", word)},
        {{"KERF", kerf_path()}});
  };
  const Outcome dry = execute(
      {"sh", "-c", "echo y | script -qec '\"$KERF\" prune --keep-samples 1 --dry-run' /dev/null"},
      {{"KERF", kerf_path()}});
  EXPECT_THAT(dry.out, AllOf(HasSubstr("samples of 2 older results"), Not(HasSubstr("[y/N]"))));
  EXPECT_TRUE(refused(kerf({"prune", "--dry-run", "--yes"}), "give one of them"));
  EXPECT_THAT(answer("n").out, HasSubstr("[y/N]"));
  EXPECT_EQ(read("kerf.db"), before);

  answer("y");
  EXPECT_THAT(sql("SELECT DISTINCT result_id FROM samples"), ElementsAre("2", "3"));
  EXPECT_EQ(kerf_json({"prune", "--keep-samples", "1", "--yes"}).json["results_losing_samples"], 1);
  EXPECT_THAT(sql("SELECT DISTINCT result_id FROM samples"), ElementsAre("3"));

  sql("UPDATE runs SET started_at = '2001-01-01T00:00:00.000Z', in_history = id - 1 WHERE id < 3");
  EXPECT_EQ(kerf_json({"prune", "--keep-days", "30"}).json["run_ids"], Json::array({1}));
  EXPECT_THAT(kerf({"prune", "--keep-days", "30", "--yes"}).out,
              AllOf(HasSubstr("run 1 (2001"), HasSubstr("1 older run")));
  EXPECT_THAT(sql("SELECT id FROM runs ORDER BY id"), ElementsAre("2", "3"));
  EXPECT_TRUE(refused(kerf({"prune", "--keep-days", "0"}), "whole number"));
}

}  // namespace
}  // namespace kerf::test
