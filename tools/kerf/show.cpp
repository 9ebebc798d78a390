// kerf show
#include "console.hpp"
#include "core/error.hpp"
#include "gate/attempts.hpp"
#include "gate/run_reference.hpp"
#include "options.hpp"
#include "report/text.hpp"
#include "store/reader.hpp"
#include "subcommands.hpp"
#include "verdicts.hpp"
#include "whole_run.hpp"

namespace kerf {
namespace {

class Show final : public Subcommand {
  void declare(CommandLine& line) override {
    line.argument("RUN", "An id, latest, latest~N, a label, a commit or a branch (default: latest)",
                  into(reference_));
    database_.declare(line);
    format_.declare(line);
    line.flag("--metrics", "List each kernel's share and resources, the GPU's state, and counters",
              metrics_);
    declare_filter(line, which_);
    declare_device(line, which_);
  }

  ExitStatus execute() override {
    Database database = database_.open(Access::read);
    const std::vector<Run> runs = read_runs(database);
    const WholeRun whole = chosen(runs);
    const Run& run = whole.run;
    std::vector<Result> results = read_results(database, whole);
    const Selector selector(which_);
    const auto unwanted = std::erase_if(results, [&](const Result& result) {
      return !selector.wants(result.definition) || !selector.wants(result.device);
    });
    if (results.empty() && unwanted > 0)
      throw Error("no result of run {} matches --filter and --device", run.id);
    for (const std::string& warning : result_warnings(results)) warn(warning);
    print(format_.render({.run = &run, .results = results},
                         metrics_ ? metrics_text(results) : results_text(run, results)));
    return ExitStatus::fine;
  }

  // An id is the only way to see one shard alone.
  WholeRun chosen(const std::vector<Run>& runs) const {
    const Run& run = find_run(runs, reference_);
    if (!is_shard(run) || reference_ != std::to_string(run.id)) return whole_run(runs, run);
    const Shard& shard = run.selection.shard;
    note(fmt::format("run {} is shard {}/{} alone; a label, a commit or `latest` shows all shards",
                     run.id, shard.number, shard.count));
    warn_if_incomplete(run);
    return {run, {run}};
  }

  std::string reference_ = "latest";
  DatabaseOption database_;
  RunFormatOption format_;
  Selection which_;
  bool metrics_ = false;
};

}  // namespace

std::unique_ptr<Subcommand> make_show() { return std::make_unique<Show>(); }

}  // namespace kerf
