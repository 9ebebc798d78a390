// kerf show
#include "console.hpp"
#include "core/error.hpp"
#include "gate/run_reference.hpp"
#include "options.hpp"
#include "report/text.hpp"
#include "store/reader.hpp"
#include "subcommands.hpp"
#include "verdicts.hpp"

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
    const Run& run = find_run(runs, reference_);
    std::vector<Result> results = read_results(database, run.id);
    const Selector selector(which_);
    const auto unwanted = std::erase_if(results, [&](const Result& result) {
      return !selector.wants(result.definition) || !selector.wants(result.device);
    });
    if (results.empty() && unwanted > 0)
      throw Error("no result of run {} matches --filter and --device", run.id);
    warn_if_incomplete(run);
    for (const std::string& warning : result_warnings(results)) warn(warning);
    print(format_.render({.run = &run, .results = results},
                         metrics_ ? metrics_text(results) : results_text(run, results)));
    return ExitStatus::fine;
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
