// Retries, budgets and stopping, with scripted workers and a clock that only they move.
#include "runner/compare_sides.hpp"

#include <gmock/gmock.h>

#include <deque>
#include <set>

#include "base/error.hpp"

namespace kerf::test {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;

// How one launch of a case goes.
struct Step {
  Nanoseconds takes = 1s;
  double time_ns = 100;
  LaunchOutcome outcome;
};

struct Script {
  std::function<Step(const std::string& name, std::size_t earlier_in_worker)> step = [](auto&&...) {
    return Step();
  };
  Instant now;
  std::vector<std::string> prepared;
  std::string slices;  // the first letter of each one's case
  int workers = 0;
};

class ScriptedWorker final : public Worker {
 public:
  explicit ScriptedWorker(Script& script) : script_(script) { ++script.workers; }

  void post(const Order& order) override { order_ = order; }
  void reject(const std::string& what) override { throw WorkerFault(Status::crashed, what); }
  std::string take_output() override { return {}; }
  bool has_ended() override { return false; }
  void dismiss() override {}
  bool retire() override { return true; }

  Reply await(Allowance& allowance) override {
    if (std::holds_alternative<OpenDevice>(order_)) return Opened();
    if (std::holds_alternative<CheckTimer>(order_)) return TimerQuality{true};
    if (std::holds_alternative<Finish>(order_)) return step_.outcome;
    if (const auto* prepare = std::get_if<Prepare>(&order_)) {
      script_.prepared.push_back(name_ = prepare->case_name);
      step_ = script_.step(name_, launches_++);
      script_.now += allowance.used = std::min(step_.takes, allowance.limit);
      if (step_.takes > allowance.limit)
        throw WorkerFault(Status::timeout, "still in run", "", timeout_advice);
      return step_.outcome.status == Status::ok ? Reply(Samples()) : step_.outcome;
    }
    script_.slices += name_.front();
    return Samples{std::vector<Times>(std::get<Slice>(order_).most_samples, {step_.time_ns})};
  }

 private:
  Script& script_;
  Order order_;
  Step step_;
  std::string name_;
  std::size_t launches_ = 0;
};

class Scheduling : public testing::Test {
 protected:
  // Each list of names is a group.
  WorkerPools& add(const std::vector<std::vector<std::string>>& names) {
    for (const auto& sides : names) {
      JobGroup& group = groups.emplace_back();
      for (const std::string& name : sides)
        group.jobs.push_back(&jobs.emplace_back(
            Job{&targets.at(group.jobs.size()), &listing, {.definition = {name}}}));
    }
    return pools.emplace(
        options, [this](const WorkerOptions&) { return std::make_unique<ScriptedWorker>(script); });
  }

  void measure(const std::vector<std::vector<std::string>>& names, Schedule schedule) {
    schedule.now = [this] { return script.now; };
    measure_in_lanes(add(names), {}, groups, schedule);
  }

  std::vector<std::size_t> launches() const {
    std::vector<std::size_t> counts;
    for (const Job& job : jobs) counts.push_back(job.result.launches.size());
    return counts;
  }

  Script script;
  MeasureOptions options;
  std::array<Target, 4> targets;
  Listing listing{.start = start_in_worker({})};
  std::deque<Job> jobs;
  std::vector<JobGroup> groups;
  std::optional<WorkerPools> pools;
};

TEST_F(Scheduling, EachRoundHasAFreshWorkerAndOneLaunchOfEveryCase) {
  measure({{"a"}, {"b"}, {"c"}}, {.launches = 4});
  EXPECT_EQ(script.workers, 4);
  ASSERT_EQ(script.prepared.size(), 12);
  for (std::size_t round = 0; round < 4; ++round)
    EXPECT_THAT(std::span(script.prepared).subspan(3 * round, 3),
                testing::UnorderedElementsAre("a", "b", "c"));
}

TEST_F(Scheduling, ACaseThatCrashesOnlyAfterAnotherIsRetriedAndThenKeptAlone) {
  script.step = [](const std::string& name, std::size_t earlier) {
    return Step{.outcome = {name == "b" && earlier > 0 ? Status::crashed : Status::ok}};
  };
  measure({{"a"}, {"b"}}, {.launches = 6});
  EXPECT_THAT(launches(), ElementsAre(6, 6));
  EXPECT_EQ(script.prepared.size(), 13);
  EXPECT_THAT(jobs[1].result.message, HasSubstr("it works alone"));
}

TEST_F(Scheduling, AWrongResultStandsThoughTheSecondTryIsRight) {
  script.step = [](const std::string& name, std::size_t earlier) {
    return Step{.outcome = {name == "b" && earlier > 0 ? Status::wrong : Status::ok}};
  };
  measure({{"a"}, {"b"}}, {.launches = 3});
  EXPECT_EQ(jobs[1].result.status, Status::wrong);
  EXPECT_THAT(jobs[1].result.message, HasSubstr("--isolate"));
}

TEST_F(Scheduling, ACaseThatFailsInAFreshWorkerGetsNoSecondTry) {
  script.step = [](const std::string& name, std::size_t) {
    return Step{.outcome = {name == "a" ? Status::failed : Status::ok}};
  };
  measure({{"a"}, {"b"}}, {.launches = 2});
  EXPECT_THAT(script.prepared, ElementsAre("a", "b", "b"));
  EXPECT_EQ(jobs[0].result.status, Status::failed);
}

TEST_F(Scheduling, OnlyASkipOfTheTypeOfAWantOfMemoryIsRetriedWithoutSpareWorkers) {
  targets[0].device = {.type = DeviceType::gpu, .memory = {.bytes = std::uint64_t{80} << 30}};
  script.step = [](const std::string& name, std::size_t) {
    const Failure failure = name == "typed" ? Failure::no_device_memory : Failure::other;
    return Step{.outcome = {.status = Status::skipped,
                            .message = "too little device memory",
                            .failure = failure}};
  };
  measure({{"worded"}, {"typed"}}, {});
  EXPECT_THAT(script.prepared, ElementsAre("worded", "typed", "typed"));
}

TEST_F(Scheduling, AHangLeavesTheOthersTheirPartOfADeadline) {
  script.step = [](const std::string& name, std::size_t) { return Step{name == "hang" ? 1h : 1s}; };
  measure({{"hang"}, {"a"}, {"b"}}, {.exact = false, .deadline = Instant(30s)});
  EXPECT_THAT(launches(), ElementsAre(0, 5, 5));
  EXPECT_EQ(jobs[0].result.message, "no launch of it fit into the --budget: it was still in run");
  EXPECT_LE(script.now, Instant(30s));
}

TEST_F(Scheduling, ADeadlineCutsLaunchesAndSaysSo) {
  measure({{"a"}}, {.exact = false, .deadline = Instant(3500ms)});
  EXPECT_THAT(launches(), ElementsAre(3));
  EXPECT_THAT(jobs[0].result.message, HasSubstr("too little time for all launches"));
}

TEST_F(Scheduling, AnExactNumberOfLaunchesOutlastsADeadline) {
  measure({{"a"}}, {.deadline = Instant(1s)});
  EXPECT_THAT(launches(), ElementsAre(5));
}

TEST_F(Scheduling, FurtherLaunchesEndWithTheRuleOrWithTheirTime) {
  const auto wants_more = [](const JobGroup& group) {
    const Result& result = group.jobs[0]->result;
    return result.definition.name == "endless" || result.launches.size() < 3;
  };
  measure({{"three"}, {"endless"}},
          {.launches = 2, .wants_more = wants_more, .time_for_more = [](Nanoseconds taken) {
             return taken + 500ms;
           }});
  EXPECT_THAT(launches(), ElementsAre(3, 5));
}

TEST_F(Scheduling, TwoSidesTakeTurnsInBothOrdersAndKeepToTheMostSamples) {
  script.step = [](const std::string& name, std::size_t) {
    return Step{.time_ns = name == "b" ? 125.0 : 100};
  };
  options.slice.most_samples = 5;
  measure({{"a", "b"}}, {.launches = 3});
  EXPECT_THAT(groups[0].ratios[1], ElementsAre(Times{1.25}, Times{1.25}, Times{1.25}));
  EXPECT_EQ(total(jobs[1].result, &Launch::samples), 15);
  std::set<std::string> turns;
  for (std::size_t at = 0; at < script.slices.size(); at += 2)
    turns.insert(script.slices.substr(at, 2));
  EXPECT_THAT(turns, ElementsAre("ab", "ba"));
}

TEST_F(Scheduling, APairEndsWhenOneSideBreaksAndBothSidesGetFreshWorkers) {
  script.step = [](const std::string& name, std::size_t earlier) {
    EXPECT_EQ(earlier, 0) << name;
    return Step{.outcome = {name == "broken" ? Status::wrong : Status::ok}};
  };
  measure({{"broken", "x"}, {"a", "b"}}, {.launches = 2});
  EXPECT_THAT(launches(), ElementsAre(0, 1, 2, 2));
  EXPECT_TRUE(groups[0].sides().ratios.empty());
}

TEST_F(Scheduling, TheLaunchesThatACaseHasHadCountButNotTowardsAConfirmation) {
  measure({{"a"}}, {.launches = 3});
  measure({{"b"}}, {.launches = 5});
  EXPECT_THAT(launches(), ElementsAre(5, 5));
  measure({}, {.launches = 2, .confirmation = true});
  EXPECT_THAT(launches(), ElementsAre(7, 7));
}

TEST_F(Scheduling, ManySidesGoOnWhileOneIsOpenAndWithoutOneThatBreaks) {
  script.step = [](const std::string& name, std::size_t) {
    return Step{.time_ns = 100.0 * static_cast<double>(name.size()),
                .outcome = {name == "bad" ? Status::crashed : Status::ok}};
  };
  const auto is_open = [](const Sides& sides) { return sides.b->definition.name == "open"; };
  compare_sides(add({{"a", "bad", "ok", "open"}}), {}, groups,
                {.fewest = 2, .most = 4, .is_open = is_open, .budget = 1h});
  EXPECT_THAT(launches(), ElementsAre(4, 0, 4, 4));
  EXPECT_THAT(groups[0].ratios, ElementsAre(std::vector<Times>(), std::vector<Times>(),
                                            std::vector(4, Times{2}), std::vector(4, Times{4})));
}

}  // namespace
}  // namespace kerf::test
