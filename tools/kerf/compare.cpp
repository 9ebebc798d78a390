// kerf compare
#include "console.hpp"
#include "core/error.hpp"
#include "gate/run_pair.hpp"
#include "gate/run_reference.hpp"
#include "options.hpp"
#include "report/json.hpp"
#include "report/text.hpp"
#include "subcommands.hpp"
#include "verdicts.hpp"

namespace kerf {
namespace {

class Compare final : public Subcommand {
  void declare(CommandLine& line) override {
    line.argument("BASE", "The run to compare with (default: the recent history)", into(base_));
    line.argument("NEW", "The run to judge (default: latest)", into(fresh_));
    line.option("--run", "RUN", "The run to judge against its history (default: latest)",
                into(fresh_));
    line.option("--testbed", "NAME", "Look only at the runs of this testbed", into(testbed_));
    database_.declare(line);
    format_.declare(line);
    line.flag("--all", "Give every case and metric a row of its own", every_row_);
    policy_.declare(line);
  }

  ExitStatus execute() override {
    const Policy policy = policy_.load();
    Database database = database_.open(Access::read);
    const std::vector<Run> runs = comparable_runs(read_runs(database), testbed_);
    Run fresh = find_run(runs, fresh_);
    const Run* base = base_.empty() ? nullptr : &find_run(runs, base_.front());

    std::vector<Comparison> comparisons;
    std::string heading;
    if (base == nullptr) {
      const Archive archive(database, policy.main_branch);
      fresh.faults.clear();
      for (const Run& shard : with_other_shards(runs, archive.run(fresh.id))) {
        warn_if_incomplete(shard);
        const std::vector<Comparison> own = gate_night(database, archive, shard, policy);
        heading += night_heading(archive, shard, own);
        comparisons.insert(comparisons.end(), own.begin(), own.end());
        fresh.faults.insert(fresh.faults.end(), shard.faults.begin(), shard.faults.end());
      }
    } else {
      warn_if_incomplete(fresh);
      warn_if_incomplete(*base);
      if (base->id == fresh.id) warn(fmt::format("run {} is compared with itself", fresh.id));
      comparisons = compare_runs({*base, read_results(database, base->id)},
                                 {fresh, read_results(database, fresh.id)},
                                 read_decisions(database).renames, policy);
      heading = fmt::format("{} against {}\n", run_title(fresh), run_title(*base));
    }
    warn_of_idle_rules(policy, comparisons);
    for (const Fault& fault : fresh.faults)
      warn(fmt::format("in run {}, {}: {}", fresh.id, fault.subject, fault.message));
    print(format_.json ? run_json({.run = &fresh, .base = base, .comparisons = comparisons})
                       : heading + comparisons_text(comparisons, every_row_));
    const ExitStatus status = exit_status(fresh, comparisons);
    if (status == ExitStatus::fine && comparisons.empty() && fresh.selection.shard.count == 1) {
      throw Error("run {} has no measured case to judge", fresh.id);
    }
    return status;
  }

  std::vector<std::string> base_;  // none or one: an empty BASE is a mistake, and not the history
  std::string fresh_ = "latest";
  std::optional<std::string> testbed_;
  bool every_row_ = false;
  DatabaseOption database_;
  FormatOption format_;
  PolicyOptions policy_;
};

}  // namespace

std::unique_ptr<Subcommand> make_compare() { return std::make_unique<Compare>(); }

}  // namespace kerf
