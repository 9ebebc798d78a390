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

// Whatever goes wrong with the process or the device becomes the outcome; only Interrupted is
// thrown.
class Turn {
 public:
  virtual ~Turn() = default;

  // If not, it takes one slice only.
  virtual bool can_pause() const = 0;

  // The new samples, valid until the next call; none once the case has stopped.
  virtual std::span<const Times> take(const Slice& slice) = 0;

  virtual Attempt finish() = 0;
};

// Sets a plugin's case up and warms it: `worker` is opened if it is null, and retired if the case
// breaks. An executable's case needs no worker.
std::unique_ptr<Turn> begin_turn(Station& station, std::unique_ptr<Worker>& worker, const Job& job,
                                 Nanoseconds timeout);

// A result must never mix two builds. Throws WorkerFault if the file is not the one that was
// listed.
void require_same_build(const Listing& listing);

// Whether a case that ended so deserves another try with the card to itself: an earlier case may
// have spoilt a `shared` worker, and idle ones may hold memory. It sends those away.
bool deserves_retry(const LaunchOutcome& outcome, bool shared, Station& station);

// Adds a warning to the second try, if the first was broken.
void note_retry(Attempt& second, const LaunchOutcome& first);

// True if the attempt added a launch.
bool absorb(Result& result, const Attempt& attempt, bool drop_throttled = false);

}  // namespace kerf
