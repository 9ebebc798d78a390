// One launch of a job, order by order, and how its outcome enters the job's result.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/launch.hpp"
#include "core/result.hpp"
#include "runner/plan.hpp"
#include "runner/station.hpp"
#include "runner/worker.hpp"

namespace kerf {

struct Attempt {
  LaunchOutcome outcome;
  std::vector<Times> samples;
  std::string output;
  Nanoseconds cost{};  // the time that kerf waited for it
};

// Whatever goes wrong with the worker or the device becomes the outcome; only Interrupted is
// thrown.
class Turn {
 public:
  // Sets the case up and warms it. `worker` is opened if it is null, and retired if the case
  // breaks.
  Turn(Station& station, std::unique_ptr<Worker>& worker, const Job& job, Nanoseconds timeout);

  // The new samples, valid until the next call; none once the case has stopped.
  std::span<const Times> take(const Slice& slice);

  Attempt finish();

 private:
  void order(const Order& order);
  void stop(const WorkerFault& fault);

  Station& station_;
  std::unique_ptr<Worker>& worker_;
  Allowance allowance_;
  Attempt attempt_;
  bool stopped_ = false;
};

// Whether a case that ended so deserves another try with the card to itself: an earlier case may
// have spoilt a `shared` worker, and idle ones may hold memory. It sends those away.
bool deserves_retry(const LaunchOutcome& outcome, bool shared, Station& station);

// Adds a warning to the second try, if the first was broken.
void note_retry(Attempt& second, const LaunchOutcome& first);

// True if the attempt added a launch.
bool absorb(Result& result, const Attempt& attempt, bool drop_throttled = false);

}  // namespace kerf
