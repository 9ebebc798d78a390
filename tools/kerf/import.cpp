// kerf import
#include <algorithm>
#include <map>

#include "console.hpp"
#include "core/add_absent.hpp"
#include "core/error.hpp"
#include "core/spelling.hpp"
#include "core/text.hpp"
#include "formats/benchmark_export.hpp"
#include "formats/benchmark_subjects.hpp"
#include "import_files.hpp"
#include "options.hpp"
#include "report/json.hpp"
#include "report/text.hpp"
#include "runner/provenance.hpp"
#include "runner/turn.hpp"
#include "store/reader.hpp"
#include "store/writer.hpp"
#include "subcommands.hpp"

namespace kerf {
namespace {

class Import final : public Subcommand {
  void declare(CommandLine& line) override {
    line.arguments("FILE", "Google Benchmark's JSON or CSV, or a folder of them; one run a file",
                   into(paths_));
    line.flag("--as-launches", "Make the files the launches of one run", as_launches_);
    line.option("--device", "NAME", "What they ran on (default: the hardware that the file names)",
                [this](const std::string& text) {
                  if (trimmed(text).empty()) throw Error("it is empty");
                  device_ = valid_utf8(text);
                });
    line.option("--date-order", "day-first|month-first", "How to read a date such as 01/02/2031",
                [this](const std::string& text) { order_ = parse_enum<DateOrder>(text); });
    format_.declare(line);
    declare_run_labels(line, model_);
    database_.declare(line);
    line.flag("--no-history", "Keep these runs out of every baseline", no_history_);
  }

  ExitStatus execute() override {
    if (paths_.empty()) throw Error("a FILE is needed; see `kerf import --help`");
    std::vector<ImportFile> files = read_import_files(paths_, order_);
    for (ImportFile& file : files) assign_devices(file.content);

    Database database = database_.open(Access::create);
    std::vector<RunId> ids;
    std::vector<std::string> notes;  // nothing may be printed while the database is held
    database.write([&] {             // all or nothing
      const std::size_t step = as_launches_ ? files.size() : 1;
      for (std::size_t first = 0; first < files.size(); first += step) {
        const auto group = std::span(files).subspan(first, step);
        const std::string key = import_key(group, testbed_of(group));
        const auto stored = find_run_by_key(database, key);
        if (stored) {
          notes.push_back(fmt::format("{} already stored as run {}, which is left as it is",
                                      step == 1 ? group[0].path + " is" : "these files are",
                                      *stored));
        }
        const RunId id = stored ? *stored : store(database, group, key);
        if (std::count(ids.begin(), ids.end(), id) == 0) ids.push_back(id);
      }
    });
    std::for_each(notes.begin(), notes.end(), note);
    print_runs(database, ids);
    return ExitStatus::fine;
  }

  void assign_devices(BenchmarkFile& file) const {
    const std::string machine = machine_name(file.machine);
    for (ImportedLaunch& launch : file.launches) {
      // On one device, an export's suffixes are all that keeps its cases apart.
      const std::string suffix = device_suffix(launch.device);
      if (!device_ && !launch.device.empty() && launch.case_name.ends_with(suffix))
        launch.case_name.resize(launch.case_name.size() - suffix.size());
      launch.device = device_.value_or(launch.device.empty() ? machine : launch.device);
    }
  }

  std::string testbed_of(std::span<const ImportFile> files) const {
    const auto& origin = files.front().content.origin;
    return model_.testbed.empty() && origin ? origin->testbed : model_.testbed;
  }

  Run run_of(std::span<const ImportFile> files, const std::string& key) const {
    Run run = model_;
    run.kind = RunKind::imported;
    run.key = key;
    run.started_at = utc_text(files.front().date);
    run.in_history = !no_history_;
    run.context = files.front().content.context;
    run.testbed = testbed_of(files);
    if (const auto& origin = files.front().content.origin) {
      if (!run.commit) run.commit = origin->commit;
      if (!run.branch) run.branch = origin->branch;
    } else if (is_fresh(files.front().date)) {
      add_commit(run, current_environment());
    }
    for (const ImportFile& file : files) {
      if (file.content.origin && !file.content.origin->in_history) run.in_history = false;
      if (file.content.cut_off) run.context["file_cut_off"] = "yes";
      add_absent(run.selection.sources, {file.content.executable});
      for (const ImportedLaunch& launch : file.content.launches)
        add_absent(run.selection.devices, {launch.device});
    }
    return run;
  }

  RunId store(Database& database, std::span<const ImportFile> files, const std::string& key) const {
    const RunId run = begin_run(database, run_of(files, key));
    std::map<std::pair<std::string, std::string>, Result> results;
    for (const ImportFile& file : files) {
      for (const ImportedLaunch& launch : file.content.launches) {
        Result blank{.definition = benchmark_case(launch.case_name),
                     .device = named_device(launch.device, DeviceType::other),
                     .source = file.content.executable};
        blank.device.driver_version = launch.driver_version;
        Result& result =
            results.try_emplace({launch.case_name, launch.device}, blank).first->second;
        if (result.status != Status::ok) continue;
        const bool added = absorb(result, {launch.outcome, launch.samples});
        store_result(database, run, result, added ? launch.samples : std::span<const Times>());
      }
    }
    finish_run(database, run);
    return run;
  }

  void print_runs(Database& database, const std::vector<RunId>& ids) const {
    std::map<RunId, Run> all;
    for (Run& run : read_runs(database)) all.emplace(run.id, std::move(run));
    std::vector<Run> runs;
    runs.reserve(ids.size());
    for (const RunId id : ids) runs.push_back(all.at(id));
    const auto counts = count_results(database);
    print(format_.json ? runs_json(runs, counts) : runs_text(runs, counts));
  }

  std::vector<std::string> paths_;
  bool as_launches_ = false;
  bool no_history_ = false;
  std::optional<std::string> device_;
  std::optional<DateOrder> order_;
  Run model_;  // what the options give every run
  DatabaseOption database_;
  FormatOption format_;
};

}  // namespace

std::unique_ptr<Subcommand> make_import() { return std::make_unique<Import>(); }

}  // namespace kerf
