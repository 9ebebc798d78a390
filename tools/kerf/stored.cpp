// kerf runs, withdraw, show, export, import, merge and prune
#include "session/stored.hpp"

#include <unistd.h>

#include <iostream>

#include "base/spelling.hpp"
#include "base/text.hpp"
#include "console.hpp"
#include "options.hpp"
#include "report/json.hpp"
#include "report/text.hpp"
#include "subcommands.hpp"

namespace kerf {
namespace {

constexpr const char* run_help =
    "An id, latest, latest~N, a label, a commit or a branch (default: latest)";

Conclusion print_runs(const session::RunList& list, bool json) {
  print(json ? runs_json(list.runs, list.counts) : runs_text(list.runs, list.counts));
  return Conclusion::fine;
}

bool user_agrees() {
  note("remove this for good? [y/N]");
  std::string answer;
  std::getline(std::cin, answer);
  answer = lower_case(trimmed(answer));
  return answer == "y" || answer == "yes";
}

}  // namespace

Action declare_runs(CommandLine& line) {
  auto& database = line.keep<std::string>() = session::default_database;
  declare_database(line, database);
  const bool& json = declare_format(line);
  return [&] { return print_runs(session::runs(this_process(), database), json); };
}

Action declare_withdraw(CommandLine& line) {
  auto& options = line.keep<session::WithdrawOptions>();
  line.argument("RUN", "An id, latest, latest~N, a label, a commit or a branch", into(options.run));
  line.option("--reason", "TEXT", "What was wrong with it", into(options.reason));
  line.flag("--undo", "Put a withdrawn run back", options.undo);
  declare_database(line, options.database);
  const bool& json = declare_format(line);
  return [&] { return print_runs(session::withdraw(this_process(), options), json); };
}

Action declare_show(CommandLine& line) {
  auto& options = line.keep<session::ShowOptions>();
  auto& format = line.keep<RunFormatOption>();
  auto& metrics = line.keep<bool>();
  line.argument("RUN", run_help, into(options.run));
  declare_database(line, options.database);
  format.declare(line);
  line.flag("--metrics", "List each kernel's share and resources, the GPU's state, and counters",
            metrics);
  declare_filter(line, options.which);
  declare_device(line, options.which);
  return [&] {
    const session::Outcome shown = session::show(this_process(), options);
    format.print(shown,
                 metrics ? metrics_text(*shown.results) : results_text(shown.run, *shown.results));
    return Conclusion::fine;
  };
}

Action declare_export(CommandLine& line) {
  auto& options = line.keep<session::ExportOptions>();
  line.argument("RUN", run_help, into(options.run));
  line.option("--format", "json|csv", "As Google Benchmark's (default: json, or csv for a *.csv)",
              [&](const std::string& text) {
                if (text != "json" && text != "csv")
                  throw Error("'{}' is not one of: json, csv", text);
                options.as_csv = text == "csv";
              });
  line.option("--out", "FILE", "Write to this file (default: stdout)", into(options.file));
  declare_database(line, options.database);
  declare_filter(line, options.which);
  declare_device(line, options.which);
  line.option("--side", "a|b", "Keep this side of an `ab` run; further drivers are c, d, ...",
              [&](const std::string& text) {
                if (text.size() != 1) throw Error("'{}' is not one of: a, b", text);
                options.side = parse_enum<Side>(text);
              });
  return [&] {
    const std::string text = session::export_run(this_process(), options);
    if (!options.file) print(text);
    return Conclusion::fine;
  };
}

Action declare_import(CommandLine& line) {
  auto& options = line.keep<session::ImportOptions>();
  line.arguments("FILE",
                 "A file of Google Benchmark, nvbench or pytest-benchmark, or a folder of them",
                 into(options.paths));
  line.flag("--as-launches", "Make the files the launches of one run", options.as_launches);
  line.option("--run-key", "KEY", "Add the files to the one run with this key, as those of one job",
              into(options.key));
  line.option("--device", "NAME", "What they ran on (default: the hardware that the file names)",
              [&](const std::string& text) {
                if (trimmed(text).empty()) throw Error("it is empty");
                options.device = valid_utf8(text);
              });
  line.option("--date-order", "day-first|month-first",
              "How to read a date such as 01/02/31 (default: month-first)",
              into(options.date_order, parse_enum<DateOrder>));
  const bool& json = declare_format(line);
  declare_storing(line, options.store);
  line.flag("--no-history", "Keep these runs out of every baseline", options.store.no_history);
  return [&] {
    const session::RunList stored = session::import_files(Foreground(), options);
    return print_runs(stored, json);
  };
}

Action declare_merge(CommandLine& line) {
  auto& sources = line.keep<std::vector<std::string>>();
  auto& database = line.keep<std::string>() = session::default_database;
  line.arguments("DB", "The databases to add to --db; they are not changed", into(sources));
  declare_database(line, database);
  auto& builds = line.keep<std::optional<std::string>>();
  declare_builds(line, builds);
  const bool& json = declare_format(line);
  return [&] {
    const session::RunList added = session::merge(this_process(), database, sources, builds);
    if (json || !added.runs.empty()) return print_runs(added, json);
    print("no new run\n");
    return Conclusion::fine;
  };
}

Action declare_prune(CommandLine& line) {
  auto& options = line.keep<session::PruneOptions>();
  auto& yes = line.keep<bool>();
  auto& dry_run = line.keep<bool>();
  line.option("--keep-samples", "N", "Keep the samples of each series' newest N runs (default: 3)",
              into_count(options.keep_samples, 1'000'000));
  line.option("--keep-days", "DAYS",
              "Drop whole runs older than this, unless the gate needs them (default: keep all)",
              [&](const std::string& text) {
                constexpr std::size_t century = 36500;
                options.keep_days = parse_count(
                    text.substr(0, text.size() - (text.ends_with('d') ? 1 : 0)), century);
              });
  line.flag("--yes", "Remove it without asking", yes);
  line.flag("--dry-run", "Only show what would be removed", dry_run);
  declare_database(line, options.database);
  declare_builds(line, options.builds);
  const bool& json = declare_format(line);
  declare_policy_file(line, options.policy);
  return [&] {
    if (yes && dry_run) throw Error("--yes removes and --dry-run does not; give one of them");
    const bool asks =
        !yes && !dry_run && !json && isatty(STDIN_FILENO) == 1 && isatty(STDERR_FILENO) == 1;
    options.may_remove = yes || asks;
    const PruneSummary summary =
        session::prune(this_process(), options, [&](const PruneSummary& plan) {
          if (!json) print(prune_plan_text(plan));
          return yes || (asks && !plan.is_empty() && user_agrees());
        });
    if (!summary.removed && !summary.is_empty()) note("nothing was removed; --yes removes it");
    if (json) {
      print(prune_json(summary));
    } else if (summary.removed) {
      print(fmt::format("the database had {}, and has {}\n",
                        format_bytes(static_cast<double>(summary.bytes_before)),
                        format_bytes(static_cast<double>(summary.bytes_after))));
    }
    return Conclusion::fine;
  };
}

}  // namespace kerf
