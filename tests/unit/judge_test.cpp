// The gate's tables, and the judge on snapshots made by hand.
#include "verdict/gate/judge.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <random>
#include <thread>

#include "base/control.hpp"
#include "base/spelling.hpp"
#include "property.hpp"

namespace kerf::test {
namespace {

Comparison found(Verdict verdict, double ratio, const char* metric = time_metric) {
  Comparison made{
      {.metric = metric},
      {.verdict = verdict, .ratio = ratio, .ratio_high = 1.02 * ratio, .evidence = fewest_pairs}};
  made.threshold = 0.05;
  return made;
}

const Comparison as_before = found(Verdict::unchanged, 1);
const Comparison slowed = found(Verdict::regression, 2);
const Comparison sped_up = found(Verdict::improvement, 0.5);

template <class Change>
Comparison with(Comparison comparison, const Change& change) {
  change(comparison);
  return comparison;
}

std::string gist_of(const Comparison& verdict) {
  return to_string(verdict.verdict) + (verdict.cause ? " " + to_string(*verdict.cause) : "") +
         (verdict.suspect ? " suspect" : "");
}

TEST(Control, OnePauseOfTheHostDoesNotSlowThreeRounds) {
  int calls = 0;
  const auto pausing_once = [&] {
    if (++calls == 3) std::this_thread::sleep_for(std::chrono::milliseconds(400));
  };
  EXPECT_LT(control_ns(pausing_once, 3), 50e6);
  calls = 0;
  EXPECT_GE(control_ns(pausing_once), 50e6);
}

TEST(Causes, ASlowControlCastsNoDoubtOnPairsThatAgreeWithHistory) {
  const Comparison ninefold = found(Verdict::regression, 9);
  Evidence evidence{ninefold, ninefold, {}, PairState::paired};
  evidence.control = 5;
  EXPECT_EQ(gist_of(weigh(evidence)), "regression code");
  evidence.history = as_before;
  EXPECT_TRUE(has_old_side_moved(evidence));
}

TEST(Causes, AnEnqueueTimeThatIsTakenOnceNeedsPairsOrAThreefoldRise) {
  const auto gist = [](double by_history) {
    const auto one_pair = with(found(Verdict::inconclusive, 1.2, enqueue_metric),
                               [](auto& each) { each.evidence = 1, each.ratio_high.reset(); });
    Evidence evidence{
        found(Verdict::regression, by_history, enqueue_metric), one_pair, {}, PairState::paired};
    evidence.history.threshold = 0.5;
    evidence.control = 1;
    evidence.unseen_noise = 2;
    return gist_of(weigh(evidence));
  };
  EXPECT_EQ(gist(1.7), "inconclusive machine");
  EXPECT_EQ(gist(4), "regression");
}

TEST(Causes, FollowFromPairsAndHistory) {
  using enum PairState;
  const auto new_driver = with(slowed, [](auto& each) {
    each.changes = {{"driver_version", "1", "2"}};
  });
  const auto new_setting = with(slowed, [](auto& each) {
    each.changes = {{"env.POCL_X", "", "1"}};
  });
  const auto new_cache = with(slowed, [](auto& each) {
    each.changes = {{"env.POCL_CACHE_DIR", "", "x"}};
  });
  const auto third_night = with(slowed, [](auto& each) { each.slow_nights = lasting_nights; });
  const auto beside_neighbour = with(third_night, [](auto& each) {
    each.moved = {{"gpu_other_processes", "", 0, 1}};
  });
  const auto few_pairs = with(found(Verdict::inconclusive, 1),
                              [](auto& each) { each.evidence = 2, each.ratio_high = 2.5; });
  const Comparison gross = found(Verdict::regression, 4);
  const auto new_package = with(slowed, [](auto& each) {
    each.changes = {{"python", "torch 2.10", "torch 2.11"}};
  });
  const auto new_source = with(slowed, [](auto& each) {
    each.changes = {{"source_hash", "a", "b"}};
  });
  const std::vector<std::pair<Evidence, const char*>> table{
      {{as_before, slowed, {}, paired}, "regression code"},
      {{new_driver, slowed, {}, paired}, "regression code"},
      {{as_before, slowed, {}, partly, "a file is not kept"}, "regression code"},
      {{as_before, sped_up, {}, paired}, "improvement code"},
      {{as_before, as_before, {}, paired}, "unchanged"},
      {{as_before, {}, {}, same}, "unchanged"},
      {{as_before, {}, slowed, same}, "regression driver"},
      {{new_driver, as_before, {}, paired, "", true, 2}, "regression driver"},
      {{new_setting, {}, {}, same}, "regression driver"},
      // The machine is an excuse only as far as the control has slowed.
      {{new_setting, {}, as_before, same, "", true, 1.8}, "inconclusive machine"},
      {{new_cache, {}, {}, same, "", true, 1.8}, "inconclusive machine"},
      {{slowed, as_before, {}, paired, "", true, 1.5}, "unchanged machine"},
      {{slowed, {}, {}, unpaired, "", true, 2}, "inconclusive machine"},
      {{gross, as_before, {}, paired, "", true, 3}, "unchanged machine"},
      {{third_night, as_before, {}, paired, "", true, 2}, "regression machine"},
      {{third_night, as_before, {}, paired, "", false, 2}, "unchanged machine"},
      {{beside_neighbour, as_before, {}, paired}, "unchanged machine"},
      {{slowed, as_before, {}, paired, "", true, 1.1}, "inconclusive environment suspect"},
      {{slowed, {}, {}, same}, "inconclusive environment suspect"},
      {{slowed, as_before, {}, paired, "", true, 1.1, true}, "regression environment"},
      {{gross, as_before, {}, paired, "", true, 1.7}, "regression environment"},
      {{new_package, as_before, {}, paired, "", true, 1}, "regression environment"},
      {{slowed, as_before, {}, partly, "a file is not kept"}, "regression environment"},
      {{new_source, {}, {}, unpaired, "the pinned build is gone", true, 1}, "regression code"},
      // History judges alone where pairs prove nothing.
      {{slowed}, "regression"},
      {{slowed, as_before, {}, paired, "the --baseline shares a file"}, "regression"},
      {{slowed, few_pairs, {}, paired}, "regression"},
      {{slowed, found(Verdict::inconclusive, 1.5), {}, paired}, "regression"},
      {{as_before, gross, {}, paired}, "unchanged"},
      {{as_before, found(Verdict::improvement, 0.2), {}, paired}, "unchanged"},
      {{as_before, found(Verdict::improvement, 0.2), {}, paired, "", true, 4}, "improvement code"},
      {{found(Verdict::missing, 1), as_before, {}, paired}, "missing"}};
  for (const auto& row : table)
    EXPECT_EQ(gist_of(weigh(row.first)), row.second) << "row " << &row - table.data();
}

TEST(Pins, MoveOnlyForAReason) {
  using enum PinState;
  struct Row {
    PinState pin;
    std::vector<Comparison> pairs;
    bool looks_slow;
    PinMove move;
  };
  const std::vector<Row> table{
      {absent, {}, false, PinMove::first},
      {absent, {}, true, PinMove::none},
      {unusable, {}, false, PinMove::moved},
      {unusable, {}, true, PinMove::none},
      {unused, {sped_up}, false, PinMove::none},
      {paired, {as_before}, false, PinMove::none},
      {paired, {slowed}, true, PinMove::none},
      {paired, {sped_up}, false, PinMove::moved},
      {paired, {sped_up, found(Verdict::regression, 2, enqueue_metric)}, true, PinMove::none},
      {paired, {as_before, found(Verdict::improvement, 0.5, enqueue_metric)}, false, PinMove::none},
      {same, {}, false, PinMove::none},
      {same, {as_before}, false, PinMove::moved},
      {same, {slowed}, true, PinMove::none}};
  for (const Row& row : table)
    EXPECT_EQ(pin_move(row.pin, row.pairs, row.looks_slow), row.move)
        << "row " << &row - table.data();
}

// One case, whose result on night N has the id N.
class Judging : public testing::Test {
 protected:
  Judging() {
    snapshot.cases.resize(1);
    snapshot.earlier = [this](ResultId id) -> const Measurement& { return earlier.at(id - 1); };
  }

  void night(double time_ns) {
    CaseNight& own = snapshot.cases[0];
    if (const Result& last = own.tonight.result; last.id != 0) {
      own.past[time_metric].nights.push_back(
          {last.id, *medians_of(last).device_ns, launch_times(last)});
      own.past[time_metric].results.push_back(own.last = last.id);
      own.past[enqueue_metric] = {{{last.id, 10}}, {last.id}};
      earlier.push_back(own.tonight);
    }
    own.tonight = {&run_, {.id = own.last + 1, .definition = {"case"}}};
    for (const double luck : {1.0, 1.002, 0.998})
      own.tonight.result.launches.push_back(
          {.medians = {.device_ns = time_ns * luck, .enqueue_ns = 10}});
  }

  void pair(double ratio) {
    snapshot.cases[0].tonight.pairs[OldSide::build] = {
        .state = PairState::paired,
        .metrics = {{time_metric, {std::vector(6, 100.0), std::vector(6, std::log(ratio))}}}};
    snapshot.cases[0].build = {"hash", PinState::paired};
  }

  void pair(double device, double enqueue, double wall, const char* name = wall_metric) {
    pair(device);
    auto& metrics = snapshot.cases[0].tonight.pairs[OldSide::build].metrics;
    metrics[enqueue_metric] = {std::vector(6, 10.0), std::vector(6, std::log(enqueue))};
    metrics[name] = {std::vector(6, 400.0), std::vector(6, std::log(wall))};
  }

  Snapshot snapshot;
  std::vector<Measurement> earlier;

 private:
  kerf::Run run_;
};

TEST_F(Judging, ARegressionIsFlaggedOnceAndOnlyInTheHistory) {
  for (const double time : {100, 100, 200}) night(time);
  const Judgement judgement = judge(snapshot, {});
  EXPECT_EQ(gist_of(judgement.comparisons.at(0)), "regression");
  EXPECT_EQ(judgement.comparisons[0].base_result, 2);
  EXPECT_THAT(judgement.flags, testing::ElementsAre(testing::Key(Flags::key_type{3, "time"})));
  EXPECT_THAT(judgement.look_slower, testing::ElementsAre(3));
  EXPECT_TRUE(judge(snapshot, {.rules = {{.mute = true}}}).flags.empty());
  snapshot.is_history = false;
  EXPECT_TRUE(judge(snapshot, {}).flags.empty());
}

TEST_F(Judging, AnEarlierSlowNightIsFlaggedUnlessItHadPairs) {
  for (const double time : {100, 100, 200}) night(time);
  night(200);
  EXPECT_TRUE(judge(snapshot, {}).flags.contains({3, "time"}));
  earlier.at(2).pairs[OldSide::build].state = PairState::same;
  EXPECT_FALSE(judge(snapshot, {}).flags.contains({3, "time"}));
}

TEST_F(Judging, PairsDecideTheVerdictTheFlagAndThePinTogether) {
  for (const double time : {100, 100}) night(time);
  pair(0.8);
  EXPECT_EQ(judge(snapshot, {}).builds.at(0).move, PinMove::moved);
  pair(1.2);
  const Judgement judgement = judge(snapshot, {});
  EXPECT_EQ(gist_of(judgement.comparisons.at(0)), "regression code");
  EXPECT_NEAR(judgement.flags.at({2, "time"}), 1.2, 1e-9);
  EXPECT_EQ(judgement.builds.at(0).move, PinMove::none);
  snapshot.cases[0].is_accepted = true;
  EXPECT_EQ(gist_of(judge(snapshot, {}).comparisons.at(0)), "unchanged");
}

TEST_F(Judging, BesideALastingNeighbourOnlyAGrossSlowdownOfBothSidesIsRed) {
  const auto shared_night = [&](double time_ns) {
    night(time_ns);
    for (Launch& launch : snapshot.cases[0].tonight.result.launches)
      launch.metrics = {own::gpu_other_processes.of(1), own::control_arithmetic.of(1000)};
    pair(1);
    return gist_of(judge(snapshot, {}).comparisons.at(0));
  };
  for (int each = 0; each < 3; ++each) shared_night(100);
  for (int each = 0; each < 4; ++each) EXPECT_EQ(shared_night(130), "unchanged machine");
  EXPECT_EQ(shared_night(600), "regression environment");
}

TEST_F(Judging, WhateverACaseReadsAFivefoldSlowdownIsRedOnItsFirstNight) {
  expect_always([&](unsigned seed) {
    std::mt19937 random(seed);
    const auto between = [&](double low, double high) {
      return std::uniform_real_distribution(low, high)(random);
    };
    snapshot.cases[0] = {};
    earlier.clear();
    const bool has_control = random() % 4 != 0;
    const auto live = [&](double factor) {
      const double machine = between(1, 1.3);
      night(100 * factor * machine * between(0.95, 1.05));
      for (Launch& launch : snapshot.cases[0].tonight.result.launches) {
        if (has_control)
          launch.metrics = metrics_of(Control{1000 * machine * between(0.9, 1.1), 1000});
      }
    };
    for (std::size_t nights = 1 + random() % 30; nights > 0; --nights) live(1);
    live(between(5, 50));
    // What has changed is in the build, or else the pairs are level, or absent, or prove nothing.
    const auto state = static_cast<PairState>(random() % 4);
    if (state == PairState::paired || state == PairState::partly) pair(random() % 2 == 0 ? 1 : 5);
    snapshot.cases[0].tonight.pairs[OldSide::build].state = state;
    RC_ASSERT(to_string(judge(snapshot, {}).comparisons.at(0).verdict) == "regression");
  });
}

TEST_F(Judging, AVerdictNeverContradictsTheWallTime) {
  for (const double time : {100, 100, 100}) night(time);
  const auto verdicts = [&](double device, double enqueue, double wall) {
    pair(device, enqueue, wall);
    const Judgement made = judge(snapshot, {});
    return gist_of(made.comparisons.at(0)) + ", " + gist_of(made.comparisons.at(1));
  };
  EXPECT_EQ(verdicts(0.88, 100, 3.7), "regression code, regression code");
  EXPECT_EQ(verdicts(0.55, 2, 0.7), "improvement code, inconclusive");
  EXPECT_EQ(verdicts(1.14, 1, 0.8), "regression code, unchanged");
  night(114);
  EXPECT_EQ(verdicts(1.14, 0.01, 0.27), "improvement code, improvement code");
  EXPECT_NEAR(*judge(snapshot, {}).comparisons.at(0).ratio, 0.27, 1e-9);
}

TEST_F(Judging, ALoneKernelsWallTimeExcusesItsEnqueueTimeAndNothingElse) {
  for (const double time : {100, 100, 100}) night(time);
  const auto verdicts = [&](double device, double enqueue, double wall) {
    pair(device, enqueue, wall, lone_wall_metric);
    const Judgement made = judge(snapshot, {});
    return gist_of(made.comparisons.at(0)) + ", " + gist_of(made.comparisons.at(1));
  };
  EXPECT_EQ(verdicts(0.55, 7, 0.6), "improvement code, inconclusive");
  EXPECT_EQ(verdicts(0.55, 7, 1.1), "improvement code, regression code");
  EXPECT_EQ(verdicts(1.14, 1, 0.27), "regression code, unchanged");
}

}  // namespace
}  // namespace kerf::test
