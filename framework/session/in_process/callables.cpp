#include "session/in_process/callables.hpp"

#include <list>
#include <random>

#include "base/limits.hpp"
#include "runner/scheduler.hpp"
#include "session/in_process/callable_launch.hpp"
#include "verdict/gate/paired_gate.hpp"
#include "verdict/statistics/paired.hpp"

namespace kerf::in_process {
namespace {

// One job for each set of callables, for the scheduler to launch.
class Measurement {
 public:
  explicit Measurement(const Options& options) : launches_(options) {
    measure_.fixed_sample_time = options.sample_time.has_value();
    measure_.slice.time = options.sample_time.value_or(measure_.slice.time);
    if (options.sample_time) measure_.slice.most_samples = limits::samples_in_launch;
    measure_.launch.fixed_warm_up = options.warm_up.has_value();
    measure_.launch.warm_up = options.warm_up.value_or(measure_.launch.warm_up);
  }

  void add(const Callables& callables, Timed& timed) {
    Listing& listing = listings_.emplace_back();
    listing.start = [&](const LaunchStart&) {
      return launches_.start(callables, measure_.launch, timed);
    };
    group.jobs.push_back(&jobs_.emplace_back(Job{&host_, &listing}));
  }

  void run(const Schedule& schedule) {
    WorkerPools pools(measure_, {});
    measure_in_rounds(pools, {}, {&group}, schedule);
  }

  JobGroup group;

 private:
  CallableLaunches launches_;
  MeasureOptions measure_;
  Target host_{.is_host = true};
  std::list<Listing> listings_;
  std::list<Job> jobs_;
};

}  // namespace

Timed time(const Callables& callables, const Options& options) {
  Timed timed;
  Measurement measurement(options);
  measurement.add(callables, timed);
  measurement.run({.launches = 1});
  timed.result = measurement.group.jobs[0]->result;
  return timed;
}

Compared ab(const Callables& base, const Callables& fresh, const Options& options, double threshold,
            Nanoseconds budget) {
  Compared compared;
  Measurement measurement(options);
  measurement.add(base, compared.base);
  measurement.add(fresh, compared.fresh);
  const auto judge = [&](const JobGroup& group) {
    return judge_sides({&group.jobs[0]->result, &group.jobs[1]->result, group.ratios}, 1,
                       {.threshold = threshold});
  };
  measurement.run({.launches = fewest_pairs,
                   .wants_more =
                       [&](const JobGroup& group) {
                         return group.ratios.size() < most_pairs && is_open(judge(group));
                       },
                   .time_for_more = [&](Nanoseconds taken) { return budget - taken; },
                   .seed = std::random_device()()});
  compared.base.result = measurement.group.jobs[0]->result;
  compared.fresh.result = measurement.group.jobs[1]->result;
  compared.comparisons = judge(measurement.group);
  return compared;
}

}  // namespace kerf::in_process
