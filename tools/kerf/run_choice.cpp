#include "run_choice.hpp"

#include <utility>

#include "console.hpp"
#include "core/error.hpp"
#include "core/shards.hpp"
#include "gate/run_pair.hpp"
#include "gate/run_reference.hpp"
#include "report/text.hpp"

namespace kerf {
namespace {

// Only a warning, as this file may be one shard's own. After `kerf merge`, it is the run's fault.
void warn_of_other_shards(std::span<const Run> shards) {
  if (!expects_other_shards(shards.front())) return;
  for (const Fault& fault : shard_faults(shards)) {
    warn(fmt::format("{} is not judged: {}", fault.subject, fault.message));
  }
}

}  // namespace

void RunChoice::declare(CommandLine& line) {
  const Reader into_fresh = [this](const std::string& text) { fresh_ = text; };
  line.argument("BASE", "The run to compare with (default: the recent history)",
                [this](const std::string& text) { base_ = text; });
  line.argument("NEW", "The run to judge (default: latest)", into_fresh);
  line.option("--run", "RUN", "The run to judge against its history (default: latest)", into_fresh);
  line.option("--testbed", "NAME", "Look only at the runs of this testbed", into(testbed_));
}

JudgedRun RunChoice::judge(Database& database, const Policy& policy, Flagging flagging) const {
  const std::vector<Run> runs = comparable_runs(read_runs(database), testbed_);
  JudgedRun judged{find_run(runs, fresh_.value_or("latest"))};
  Run& fresh = judged.run;
  if (base_) {
    const Run& base = judged.base.emplace(find_run(runs, *base_));
    warn_if_incomplete(fresh);
    warn_if_incomplete(base);
    if (base.id == fresh.id) warn(fmt::format("run {} is compared with itself", fresh.id));
    judged.comparisons = compare_runs({base, read_results(database, base.id)},
                                      {fresh, read_results(database, fresh.id)},
                                      read_decisions(database).renames, policy);
    judged.heading = fmt::format("{} against {}\n", run_title(fresh), run_title(base));
  } else {
    const Archive archive(database, policy.main_branch);
    fresh.faults.clear();
    const std::vector<Run> shards = with_other_shards(runs, archive.run(fresh.id));
    warn_of_other_shards(shards);
    for (const Run& shard : shards) {
      warn_if_incomplete(shard);
      const std::vector<Comparison> own = gate_night(database, archive, shard, policy, flagging);
      judged.heading += night_heading(archive, shard, own);
      judged.comparisons.insert(judged.comparisons.end(), own.begin(), own.end());
      fresh.faults.insert(fresh.faults.end(), shard.faults.begin(), shard.faults.end());
    }
  }
  warn_of_idle_rules(policy, judged.comparisons);
  for (const Fault& fault : fresh.faults)
    warn(fmt::format("in run {}, {}: {}", fresh.id, fault.subject, fault.message));
  return judged;
}

MatrixSource RunChoice::matrix_source(Database& database, const Policy& policy) const {
  std::vector<Run> runs = comparable_runs(read_runs(database), testbed_);
  const Run& fresh = find_run(runs, fresh_.value_or("latest"));
  if (!base_ && !fresh_)
    return read_matrix_source(database, current_runs(std::move(runs), policy.main_branch), false);
  std::vector<Run> named;
  if (base_) named = with_other_shards(runs, find_run(runs, *base_));
  for (Run& shard : with_other_shards(runs, fresh)) named.push_back(std::move(shard));
  return read_matrix_source(database, std::move(named), true);
}

}  // namespace kerf
