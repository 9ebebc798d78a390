#include "run_choice.hpp"

#include <utility>

#include "console.hpp"
#include "core/error.hpp"
#include "gate/attempts.hpp"
#include "gate/run_pair.hpp"
#include "gate/run_reference.hpp"
#include "report/text.hpp"
#include "whole_run.hpp"

namespace kerf {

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
  const WholeRun whole = whole_run(runs, find_run(runs, fresh_.value_or("latest")));
  const Run& fresh = whole.run;
  JudgedRun judged{fresh};
  if (base_) {
    const WholeRun before = whole_run(runs, find_run(runs, *base_));
    const Run& base = judged.base.emplace(before.run);
    if (before.shards == whole.shards)
      warn(fmt::format("run {} is compared with itself", fresh.id));
    RunResults after{fresh, read_results(database, whole)};
    if (whole.shards.size() > 1) after.run.selection.shard = {};  // to miss a case of any shard
    judged.comparisons = compare_runs({base, read_results(database, before)}, after,
                                      read_decisions(database).renames, policy);
    judged.heading = fmt::format("{} against {}\n", run_title(fresh), run_title(base));
  } else {
    const Archive archive(database, policy.main_branch);
    for (const Run& shard : whole.shards) {
      const std::vector<Comparison> own = gate_night(database, archive, shard, policy, flagging);
      judged.heading += night_heading(archive, shard, own);
      judged.comparisons.insert(judged.comparisons.end(), own.begin(), own.end());
    }
  }
  warn_of_idle_rules(policy, judged.comparisons);
  warn_of_faults(fresh);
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
