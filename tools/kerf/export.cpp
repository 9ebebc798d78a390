// kerf export
#include "console.hpp"
#include "core/error.hpp"
#include "core/spelling.hpp"
#include "core/text.hpp"
#include "formats/benchmark_export.hpp"
#include "gate/run_reference.hpp"
#include "options.hpp"
#include "out_file.hpp"
#include "store/reader.hpp"
#include "subcommands.hpp"
#include "system/files.hpp"
#include "whole_run.hpp"

namespace kerf {
namespace {

class Export final : public Subcommand {
  void declare(CommandLine& line) override {
    line.argument("RUN", "An id, latest, latest~N, a label, a commit or a branch (default: latest)",
                  into(reference_));
    line.option("--format", "json|csv", "As Google Benchmark's (default: json, or csv for a *.csv)",
                [this](const std::string& text) {
                  if (text != "json" && text != "csv")
                    throw Error("'{}' is not one of: json, csv", text);
                  as_csv_ = text == "csv";
                });
    line.option("--out", "FILE", "Write to this file (default: stdout)", into(out_));
    database_.declare(line);
    declare_filter(line, which_);
    declare_device(line, which_);
    line.option("--side", "a|b", "Keep this side of an `ab` run", [this](const std::string& text) {
      if (text != "a" && text != "b") throw Error("'{}' is not one of: a, b", text);
      side_ = parse_enum<Side>(text);
    });
  }

  ExitStatus execute() override {
    if (out_) refuse_to_overwrite(database_, *out_);
    Database database = database_.open(Access::read);
    const std::vector<Run> runs = read_runs(database);
    const WholeRun whole = whole_run(runs, find_run(runs, reference_));
    const Run& run = whole.run;
    warn_of_faults(run);
    const Selector selector(which_);
    std::vector<Result> results = read_results(database, whole);
    std::erase_if(results, [&](const Result& result) {
      return !selector.wants(result.definition) || !selector.wants(result.device) ||
             result.side != side_.value_or(result.side);
    });
    if (results.empty())
      throw Error("run {} has no result that matches --filter, --device and --side", run.id);
    const bool csv = as_csv_.value_or(out_ && lower_case(*out_).ends_with(".csv"));
    const std::string text = csv ? benchmark_csv(run, results) : benchmark_json(run, results);
    out_ ? write_file(*out_, text) : print(text);
    return ExitStatus::fine;
  }

  std::string reference_ = "latest";
  std::optional<bool> as_csv_;
  std::optional<std::string> out_;
  DatabaseOption database_;
  Selection which_;
  std::optional<Side> side_;
};

}  // namespace

std::unique_ptr<Subcommand> make_export() { return std::make_unique<Export>(); }

}  // namespace kerf
