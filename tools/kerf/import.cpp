// kerf import
#include <algorithm>
#include <map>

#include "console.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "formats/google_benchmark.hpp"
#include "options.hpp"
#include "report/json.hpp"
#include "report/text.hpp"
#include "runner/provenance.hpp"
#include "runner/turn.hpp"
#include "store/writer.hpp"
#include "subcommands.hpp"

namespace kerf {
namespace {

class Import final : public Subcommand {
  void declare(CommandLine& line) override {
    line.arguments("FILE", "JSON from Google Benchmark's --benchmark_out; one run a file",
                   into(paths_));
    line.flag("--as-launches", "Make the files the launches of one run", as_launches_);
    line.option("--device", "NAME", "The device that they ran on (default: imported)",
                into(device_));
    format_.declare(line);
    declare_run_labels(line, model_);
    database_.declare(line);
    line.flag("--no-history", "Keep these runs out of every baseline", no_history_);
  }

  ExitStatus execute() override {
    if (paths_.empty()) throw Error("a FILE is needed; see `kerf import --help`");
    std::vector<BenchmarkFile> files;
    files.reserve(paths_.size());
    for (const std::string& path : paths_) files.push_back(read_google_benchmark(path));

    Database database = database_.open(Access::create);
    std::vector<Run> runs;
    std::map<RunId, StatusCounts> counts;
    database.write([&] {  // all or nothing
      const std::size_t step = as_launches_ ? files.size() : 1;
      for (std::size_t first = 0; first < files.size(); first += step) {
        runs.push_back(store(database, std::span(files).subspan(first, step), counts));
      }
    });
    print(format_.json ? runs_json(runs, counts) : runs_text(runs, counts));
    return ExitStatus::fine;
  }

  Run store(Database& database, std::span<const BenchmarkFile> files,
            std::map<RunId, StatusCounts>& counts) const {
    const std::string name = valid_utf8(device_.value_or("imported"));
    Run run = model_;
    run.kind = RunKind::imported;
    run.key = new_run_key();
    const auto now = std::chrono::system_clock::now();
    const auto date = files.front().date.value_or(now);
    run.started_at = utc_text(date);
    run.in_history = !no_history_;
    run.context = files.front().context;
    // What is checked out now says nothing of an old file.
    if (std::chrono::abs(now - date) < std::chrono::hours(24))
      add_commit(run, current_environment());
    run.selection.devices = {name};
    auto& sources = run.selection.sources;
    for (const BenchmarkFile& file : files) {
      if (std::count(sources.begin(), sources.end(), file.executable) == 0)
        sources.push_back(file.executable);
    }
    run.id = begin_run(database, run);

    std::map<std::string, Result> results;
    for (const BenchmarkFile& file : files) {
      for (const ImportedLaunch& launch : file.launches) {
        const Result blank{.definition = {launch.case_name,
                                          launch.case_name.substr(0, launch.case_name.find('/'))},
                           .device = {.id = {import_backend, "", name}, .reported_name = name},
                           .source = file.executable};
        Result& result = results.try_emplace(launch.case_name, blank).first->second;
        if (result.status != Status::ok) continue;
        const bool added = absorb(result, {launch.outcome, launch.samples});
        store_result(database, run.id, result, added ? launch.samples : std::span<const Times>());
      }
    }
    for (const auto& entry : results) ++counts[run.id][entry.second.status];
    finish_run(database, run.id);
    run.complete = true;
    return run;
  }

  std::vector<std::string> paths_;
  bool as_launches_ = false;
  bool no_history_ = false;
  std::optional<std::string> device_;
  Run model_;  // what the options give every run
  DatabaseOption database_;
  FormatOption format_;
};

}  // namespace

std::unique_ptr<Subcommand> make_import() { return std::make_unique<Import>(); }

}  // namespace kerf
