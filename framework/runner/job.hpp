// What the scheduler measures: cases from a listed file, on a target, launch by launch.
#pragma once

#include <functional>
#include <memory>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "base/comparison.hpp"
#include "runner/attempt.hpp"
#include "runner/worker_pool.hpp"

namespace kerf {

struct Job;

// Whatever goes wrong with the process or the device becomes the outcome; only Cancelled is thrown.
class ActiveLaunch {
 public:
  virtual ~ActiveLaunch() = default;

  // If not, it takes one slice only.
  virtual bool can_pause() const = 0;

  virtual bool is_brief() const { return false; }  // as in Samples

  // The new samples, valid until the next call; none once the case has stopped.
  virtual std::span<const Times> take(const Slice& slice) = 0;

  virtual Attempt finish() = 0;
};

struct LaunchStart {
  const Job& job;
  WorkerPool& pool;
  std::unique_ptr<Worker>& worker;  // null, or left by the launch before
  Nanoseconds timeout;
  Pass pass = Pass::main;
  bool draws_placement = true;
  bool has_other_sides = false;
};
using StartLaunch = std::function<std::unique_ptr<ActiveLaunch>(const LaunchStart&)>;

// Sets a case up in a worker and warms it. The worker is opened if need be, and retired if the case
// breaks. For a job that only compiles, it returns at once, so that several workers can be busy.
StartLaunch start_in_worker(const ListCases& source);

// For the cases of a listing that have parts, which only a run tells: a program's kernels
// (base/program_cases.hpp), or the functions of a comparison (base/compared_cases.hpp).
class PartFinder {
 public:
  virtual ~PartFinder() = default;

  // Whether the case is the whole of one, or a part.
  virtual bool has(const Case& definition) const = 0;

  struct FoundParts {
    std::vector<Case> cases;
    bool replace_whole = false;        // which has then no time that would mean anything
    std::optional<WorkerFault> fault;  // if the run is broken, as the whole will tell
  };
  // A program's run is kept as the first launch of all its cases.
  virtual FoundParts find_parts(const Case& whole, const Target& target,
                                const MeasureOptions& options) = 0;

  virtual void end_finding() {}

  // Of a program's case: zero if its next launch needs no further run.
  virtual Nanoseconds next_cost(const Job& /*job*/) { return {}; }

  // Runs the job's program once more, unless its last run came after that of `old`. A path may lead
  // an old build out of its copy, and what it has written there must not stay.
  virtual void run_after(const PartFinder& /*old*/, const Job& /*job*/,
                         const MeasureOptions& /*options*/) {}

  std::set<std::string> read;  // by those first runs, where they note files
  std::set<std::string> written;
  std::map<std::string, std::chrono::steady_clock::time_point> last_runs;  // by the programs' names
};

// One file's cases, whatever its kind.
struct Listing {
  std::string source;   // the SOURCE argument
  std::string path;     // absolute
  std::string version;  // of the file, when it was listed
  std::vector<Case> cases;
  StartLaunch start;
  bool needs_device = true;  // else its cases run on the host
  std::set<std::string>
      backends;                   // that its cases could run on; empty if any might do. See is_for.
  bool can_share_worker = false;  // with other files that can
  bool has_user_code = true;      // that runs on the host
  bool notes_any_file = false;    // that its code reads, and not only those that kerf reads for it
  // Other files of its build, where launches do not report them, and why it has unknown ones.
  std::set<std::string> files;
  std::string build_gap;
  std::set<std::string> left_files;   // of those, the ones that work only where they lie
  std::shared_ptr<PartFinder> parts;  // may be null
  std::shared_ptr<const StartWorker> start_worker;  // null if its workers are the usual ones
};

// Of its workers; null if any listing that can share one may have them.
inline const Listing* owner_of(const Listing& listing) {
  return listing.can_share_worker ? nullptr : &listing;
}

// A result must never mix two builds. Throws WorkerFault unless the file is the one that was
// listed.
void require_same_build(const Listing& listing);

// One case on one target. The target and the listing must outlive it.
struct Job {
  const Target* target;
  const Listing* listing;
  Result result;
  Failure failure = Failure::other;  // of its latest launch
  bool alone = false;                // each launch gets a worker of its own
  Nanoseconds cost{};                // of its latest launch, less what the next will find cached
  std::set<std::string> files;       // as in LaunchOutcome, over all launches
  std::string build_gap;
  TuningSettings tuning;
  std::optional<Attempt> untraced;  // a pass that waits for its main one
};

inline WorkerPool& pool_of(const Job& job, WorkerPools& pools) {
  return pools.at(*job.target, job.listing->start_worker);
}

// For each side and each launch, its times over the first side's. The first side's own are empty.
using SideRatios = std::vector<std::vector<Times>>;

// The jobs that are launched together: one alone, or one case on each side of a comparison.
struct JobGroup {
  std::vector<Job*> jobs;
  SideRatios ratios;
  bool last_goes_on_alone =
      false;                      // afterwards, so that it has not failed if it gets no launch here
  bool are_peers = false;         // none is the base, so the others go on if the first breaks
  bool has_kept_workers = false;  // some of its launches shared their processes

  // One side against the first.
  Sides sides(std::size_t side = 1) const {
    return {&jobs[0]->result, &jobs[side]->result,
            side < ratios.size() ? ratios[side] : std::span<const Times>()};
  }
};

}  // namespace kerf
