// `kerf withdraw`, `kerf accept --undo` and a policy's renames, on planted nights.
#include "planted.hpp"

namespace kerf::test {
namespace {

class TakingBack : public Planted {
 protected:
  std::string verdict(const std::string& database = "kerf.db") const {
    return kerf_json({"compare", "--db", database}).verdict("a");
  }
  void copy_to(const std::string& file) const { write(file, read("kerf.db")); }
};

TEST_F(TakingBack, AWithdrawnRunLeavesTheHistoryAndKeepsItsDataThroughMerges) {
  plant({{"a", 50}}, {.context = {{host_key, "node7"}, {uncommitted_key, "yes"}}});
  plant({{"a", 100}});
  copy_to("before.db");
  EXPECT_EQ(verdict("before.db"), "regression");
  EXPECT_THAT(
      kerf({"withdraw", "1", "--reason", "no kernel ran"}).out,
      AllOf(HasSubstr("node7"), HasSubstr("withdrawn: no kernel ran; uncommitted changes")));
  EXPECT_EQ(verdict(), "new");
  EXPECT_THAT(sql("SELECT run_id FROM history_view"), ElementsAre("2"));
  EXPECT_EQ(kerf_json({"show", "1"}).status("a"), "ok");

  copy_to("withdrawn.db");
  for (const char* target : {"kerf.db", "before.db", "new.db"}) {
    ASSERT_EQ(kerf({"merge", "before.db", "withdrawn.db", "--db", target}).code, 0);
    EXPECT_THAT(sql("SELECT * FROM withdrawn_view WHERE run_id = 1", target), testing::SizeIs(1));
  }

  ASSERT_EQ(kerf({"withdraw", "1", "--undo"}).code, 0);
  ASSERT_EQ(kerf({"merge", "withdrawn.db"}).code, 0);
  EXPECT_EQ(verdict(), "regression");
  EXPECT_TRUE(refused(kerf({"withdraw", "1", "--undo"}), "run 1 is not withdrawn"));
  EXPECT_TRUE(refused(kerf({"withdraw"}), "RUN"));
}

TEST_F(TakingBack, TheLatestRunIsNoWithdrawnOneAndNightsThatItMadeRedAreGreenAgain) {
  for (const double time : {100, 100, 100, 300}) plant({{"a", time}});
  EXPECT_EQ(verdict(), "regression");
  ASSERT_EQ(kerf({"withdraw", "latest"}).code, 0);
  EXPECT_EQ(kerf_json({"compare"}).json["run"]["id"], 3);
  plant({{"a", 100}});
  EXPECT_EQ(verdict(), "unchanged");
  EXPECT_TRUE(refused(kerf({"accept", "a", "--run", "4", "--reason", "r"}), "withdrawn"));
}

TEST_F(TakingBack, AWithdrawnShardTakesItsWholeRunAlong) {
  plant({{"a"}}, {.key = "night", .selection = {.shard = {1, 2}}});
  ASSERT_EQ(kerf({"withdraw", "1"}).code, 0);
  plant({{"b"}}, {.key = "night", .selection = {.shard = {2, 2}}});
  ASSERT_EQ(kerf({"merge", "kerf.db", "--db", "new.db"}).code, 0);
  EXPECT_THAT(kerf_json({"runs", "--db", "new.db"}).column("runs", "withdrawn"), ElementsAre(""));
}

TEST_F(TakingBack, AnUndoneAcceptanceIsRedAgainInEveryDatabaseThatHearsOfIt) {
  for (const double time : {100, 100, 100, 300}) plant({{"a", time}, {"b"}});
  EXPECT_EQ(verdict(), "regression");
  ASSERT_EQ(kerf({"accept", "b", "--reason", "earlier"}).code, 0);
  ASSERT_EQ(kerf({"accept", "--reason", "by mistake"}).code, 0);
  plant({{"a", 300}, {"b"}});
  EXPECT_EQ(verdict(), "unchanged");
  copy_to("accepted.db");
  EXPECT_THAT(kerf_json({"accept", "--undo"}).column("undone", "case"), ElementsAre("a"));
  ASSERT_EQ(kerf({"merge", "accepted.db"}).code, 0);
  ASSERT_EQ(kerf({"merge", "kerf.db", "--db", "accepted.db"}).code, 0);
  EXPECT_EQ(verdict(), "regression");
  EXPECT_EQ(verdict("accepted.db"), "regression");

  ASSERT_EQ(kerf({"accept", "--reason", "meant after all"}).code, 0);
  ASSERT_EQ(kerf({"merge", "accepted.db"}).code, 0);
  plant({{"a", 300}, {"b"}});
  EXPECT_EQ(verdict(), "unchanged");
  for (int left = 2; left > 0; --left) ASSERT_EQ(kerf({"accept", "--undo"}).code, 0);
  EXPECT_TRUE(refused(kerf({"accept", "--undo"}), "no acceptance"));
}

TEST_F(TakingBack, ARenameCanBeUndoneOrStandInThePolicy) {
  plant({{"old/n:1"}});
  plant({{"old/fast/n:1", 300}});
  const auto status = [&] { return kerf({"compare"}).code; };
  EXPECT_EQ(status(), 3);
  write("kerf.yaml", "renames:\n  old: old/fast\n");
  EXPECT_EQ(status(), 1);
  write("kerf.yaml", "renames: [old, new]");
  EXPECT_TRUE(refused(kerf({"compare"}), "OLD: NEW"));
  write("kerf.yaml", "");
  ASSERT_EQ(kerf({"accept", "--rename", "old", "old/fast"}).code, 0);
  copy_to("renamed.db");
  EXPECT_EQ(status(), 1);
  ASSERT_EQ(kerf({"accept", "--undo"}).code, 0);
  ASSERT_EQ(kerf({"merge", "renamed.db"}).code, 0);
  EXPECT_EQ(status(), 3);
}

}  // namespace
}  // namespace kerf::test
