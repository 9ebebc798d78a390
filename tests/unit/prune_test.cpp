// Pruning, on made-up histories with slow spells, flags, acceptances, broken nights and branches.
#include <gmock/gmock.h>

#include <random>

#include "base/system/files.hpp"
#include "fleet.hpp"
#include "report/json.hpp"
#include "report/views/read_histories.hpp"
#include "results/history/retention.hpp"
#include "verdict/gate/stored_night.hpp"

namespace kerf::test {
namespace {

using testing::ElementsAre;

class Pruning : public testing::Test {
 protected:
  // `slow` is 60% slower, and flagged, on nights 150 to 153 and from 190 on; `reset` is accepted on
  // night 20; `gone` vanishes on night 180.
  Pruning() {
    policy_.rules.push_back({.metric = "misses", .threshold = 0.05});
    database_.write([&] {
      for (int night = 0; night < 200; ++night) add_night(night);
    });
  }

  void add_night(int night) {
    const RunId run = begin_run(database_, {.key = std::to_string(night),
                                            .started_at = day_of_2031(night),
                                            .branch = night % 10 == 4 ? "topic" : "main",
                                            .context = {{"host", std::to_string(night)}}});
    const bool slow = (night >= 150 && night < 154) || night >= 190;
    for (const std::string name : {"steady", "slow", "reset", "gone"}) {
      if (name == "gone" && night >= 180) continue;
      Result result = result_on(name);
      if (name == "steady" && night % 7 == 0) result.status = Status::wrong;
      std::vector<double> times(3, name == "slow" && slow ? 1600 : 1000);
      for (double& time : times) time += static_cast<double>(random_() % 30);
      store_launches(database_, run, result, times);
    }
    finish_run(database_, run);
    if (slow && night % 10 != 4) {
      const ResultId id = read_results(database_, run).at(1).id;
      store_flags(database_, {{{id, "time"}, 1.6}, {{id, "misses"}, 1.6}});
    }
    if (night == 20)
      store_acceptance(database_, {"reset", device_name(result_on("").device.id), run}, {});
  }

  std::string verdicts() {
    const HistoryIndex index(database_, Policy());
    const kerf::Run& run = index.runs().back();
    const auto comparisons = judge_stored(database_, index, run, policy_).comparisons;
    return run_json({.run = &run, .comparisons = comparisons});
  }

  std::string history() {
    std::string json;
    write_history_json(read_histories(database_, HistoryIndex(database_, Policy()), {}, {}, {}),
                       [&](const std::string& piece) { json += piece; });
    return json;
  }

  PrunePlan prune(const Retention& retention) {
    PrunePlan plan = plan_pruning(database_, HistoryIndex(database_, Policy()), retention);
    carry_out(database_, plan.removal);
    compact(database_);
    return plan;
  }

  auto rows(const std::string& sql) const { return rows_of(database_.path(), sql); }
  std::size_t count(const std::string& table) const {
    return rows("SELECT 1 FROM " + table).size();
  }
  std::vector<Result> results(RunId run) { return read_results(database_, run); }
  Database& database() { return database_; }

 private:
  TemporaryFolder folder_;
  Database database_{folder_.path() / "kerf.db", Access::create};
  Policy policy_;
  std::mt19937 random_{1};
};

TEST_F(Pruning, AtItsDefaultsLeavesTheHistoryAndTheVerdictsAsTheyWere) {
  const std::string verdicts_before = verdicts();
  ASSERT_THAT(verdicts_before, testing::HasSubstr("regression"));
  const std::string history_before = history();
  const auto medians = median_metrics(results(2).at(0));
  const std::size_t samples = count("samples");

  const PrunePlan plan = prune({});
  EXPECT_EQ(count("samples"), samples - plan.samples);
  EXPECT_EQ(verdicts(), verdicts_before);
  EXPECT_EQ(history(), history_before);
  EXPECT_EQ(median_metrics(results(2).at(0)), medians);
  EXPECT_THAT(results(2).at(0).launches.front().metrics, ElementsAre());
  // The last sound night, the newest three on the main branch, and the newest three off it.
  EXPECT_THAT(rows("SELECT DISTINCT run_id FROM result_view JOIN samples USING (result_id) "
                   "WHERE case_name = 'slow'"),
              ElementsAre("175", "185", "190", "195", "198", "199", "200"));

  const PrunePlan again = prune({});
  EXPECT_EQ(again.samples + again.removal.metrics_of.size(), 0);
}

TEST_F(Pruning, DropsOldRunsButNoneThatTheGateReads) {
  const std::string before = verdicts();
  const PrunePlan plan = prune({.runs_from = day_of_2031(195)});
  EXPECT_GT(plan.removal.runs.size(), 40);
  EXPECT_EQ(count("runs"), plan.needed_runs + 5);
  EXPECT_EQ(verdicts(), before);
  EXPECT_EQ(count("acceptances"), 1);
  EXPECT_EQ(count("context_entries WHERE key = 'host'"), count("runs"));
  EXPECT_THAT(rows("PRAGMA foreign_key_check"), ElementsAre());
}

TEST_F(Pruning, KeepsTheRunOfAnAcceptanceThatWasUndone) {
  undo_last_acceptance(database(), day_of_2031(21));
  EXPECT_GT(prune({.runs_from = day_of_2031(195)}).removal.runs.size(), 40);
  EXPECT_THAT(rows("SELECT run_id FROM acceptances"), ElementsAre("21"));
}

TEST_F(Pruning, KeepsTheRunOfAnAcceptanceThatAWithdrawalHasVoided) {
  withdraw_run(database(), 21, "", day_of_2031(20, 1));
  EXPECT_GT(prune({.runs_from = day_of_2031(195)}).removal.runs.size(), 40);
  EXPECT_THAT(rows("SELECT run_id FROM acceptances"), ElementsAre("21"));
}

TEST_F(Pruning, KeepsAPinThatAWithdrawnRunHasHandedOn) {
  store_build(database(), results(2).at(0).id, "withdrawn", PinMove::first);
  store_build(database(), results(3).at(0).id, "heir", PinMove::none);
  withdraw_run(database(), 2, "", day_of_2031(1, 1));
  const auto pins = [&] { return needed_builds(database(), HistoryIndex(database(), Policy())); };
  const auto only_the_heir = ElementsAre(testing::Field(&KeptResult::build, "heir"));
  ASSERT_THAT(pins(), only_the_heir);
  prune({.runs_from = day_of_2031(195)});
  EXPECT_THAT(pins(), only_the_heir);
}

}  // namespace
}  // namespace kerf::test
