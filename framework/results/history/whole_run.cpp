#include "results/history/whole_run.hpp"

#include <utility>

#include "base/add_absent.hpp"
#include "base/shards.hpp"
#include "results/history/attempts.hpp"
#include "results/store/reader.hpp"

namespace kerf {
namespace {

std::vector<Fault> missing_shards(std::vector<Run> shards) {
  if (!expects_other_shards(shards.front())) return {};
  for (Run& shard : shards) shard.complete = true;  // an unfinished one is told apart
  return shard_faults(shards);
}

}  // namespace

WholeRun whole_run(const std::vector<Run>& runs, const Run& run, const Observer& observer) {
  WholeRun whole{run, with_other_shards(runs, run)};
  std::vector<Fault>& faults = whole.run.faults;
  // Only a warning where this file may be one shard's own, and `kerf merge` can make it a fault.
  for (const Fault& fault : missing_shards(whole.shards)) {
    if (is_spread_over_testbeds(runs, run)) {
      faults.push_back(fault);
    } else {
      observer.warn(fmt::format("{} is left out: {}", fault.subject, fault.message));
    }
  }
  whole.run.spent = {};
  for (const Run& shard : whole.shards) {
    warn_if_incomplete(shard, observer);
    whole.run.spent += shard.spent;
    add_absent(faults, shard.faults);
    if (is_shard(shard) && !shard.complete)
      faults.push_back(
          absent_shard(shard.selection.shard, "it is unfinished; wait for it, or run it again"));
  }
  for (const Run& late : runs) {
    if (!is_shard(run) && is_shard(late) && late.complete && late.started_at > run.started_at &&
        standing_for(runs, late).id == run.id) {
      faults.push_back(absent_shard(
          late.selection.shard,
          fmt::format("run {} is newer, and not joined yet; give this database to `kerf merge`",
                      late.id)));
    }
  }
  return whole;
}

std::vector<Result> read_results(Database& database, const WholeRun& whole) {
  std::vector<Result> results;
  for (const Run& shard : whole.shards) {
    for (Result& result : read_results(database, shard.id)) results.push_back(std::move(result));
  }
  return results;
}

void warn_if_incomplete(const Run& run, const Observer& observer) {
  if (!run.complete) {
    observer.warn(fmt::format(
        "run {} is incomplete: it was cut off or is still going, so it lacks launches or cases",
        run.id));
  }
}

void warn_of_faults(const Run& run, const Observer& observer) {
  for (const Fault& fault : run.faults)
    observer.warn(fmt::format("in run {}, {}: {}", run.id, fault.subject, fault.message));
}

}  // namespace kerf
