#include "options.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/limits.hpp"
#include "base/program_cases.hpp"
#include "base/spelling.hpp"
#include "console.hpp"
#include "report/run_document.hpp"
#include "report/text.hpp"
#include "session/judging.hpp"
#include "session/tune.hpp"
#include "sources/kind.hpp"
#include "worker/device/backends.hpp"

namespace kerf {

std::size_t parse_count(const std::string& text, std::size_t most) {
  const auto count = parse_number<std::size_t>(text);
  if (!count || *count < 1 || *count > most) {
    throw Error("'{}' is not a whole number from 1 to {}", text, most);
  }
  return *count;
}

std::string backend_choices() { return listed_names(&BackendNames::key, "|"); }

Reader into_backends(std::vector<std::string>& backends) {
  return [&](const std::string& text) {
    if (std::ranges::count(backend_names, text, &BackendNames::key) == 0)
      throw Error("'{}' is not one of: {}", text, listed_names(&BackendNames::key, ", "));
    backends.push_back(text);
  };
}

const bool& declare_format(CommandLine& line) {
  bool& json = line.keep<bool>();
  line.option("--format", "text|json", "How to print the results", [&](const std::string& text) {
    if (text != "text" && text != "json") throw Error("'{}' is not one of: text, json", text);
    json = text == "json";
  });
  return json;
}

void RunFormatOption::declare(CommandLine& line) {
  line.option("--format", "text|json|markdown|junit", "How to print the results",
              into(kind, parse_enum<Kind>));
}

void RunFormatOption::print(const session::Outcome& outcome, const std::string& text,
                            const Stored& stored) const {
  constexpr std::size_t most_explained = 10;
  std::vector<Explanation> explanations;
  if (kind == Kind::markdown) {
    explanations = session::explain_news(this_process(), stored.database, stored.policy, outcome,
                                         stored.builds, most_explained);
  }
  const RunDocument document{
      &outcome.run,    outcome.base ? &*outcome.base : nullptr,
      outcome.results, outcome.comparisons,
      outcome.heading, every_row,
      explanations,    outcome.qualification ? &*outcome.qualification : nullptr};
  for (const std::string& warning :
       result_warnings(document.results.value_or(std::span<const Result>())))
    warn(warning);
  kerf::print(kind == Kind::json       ? run_json(document)
              : kind == Kind::markdown ? run_markdown(document)
              : kind == Kind::junit    ? run_junit(document)
                                       : text);
}

void declare_every_row(CommandLine& line, RunFormatOption& format) {
  line.flag("--all", "Give every case and metric a row of its own", format.every_row);
}

void declare_database(CommandLine& line, std::string& path) {
  line.option("--db", "FILE", "The results database (default: kerf.db)", into(path));
}

void declare_builds(CommandLine& line, std::optional<std::string>& folder) {
  line.option("--builds", "FOLDER",
              "Where builds are kept (default: the database's path and .builds)", into(folder));
}

void declare_policy(CommandLine& line, session::PolicyOptions& policy) {
  line.section("Verdicts");
  line.option("--threshold", "PERCENT", "The smallest change in time that counts (default: 5%)",
              into(policy.threshold, parse_percentage));
  line.option("--enqueue-threshold", "PERCENT", "The same for the enqueue time (default: 50%)",
              into(policy.enqueue_threshold, parse_percentage));
  declare_policy_file(line, policy);
}

void declare_policy_file(CommandLine& line, session::PolicyOptions& policy) {
  line.option("--policy", "FILE",
              "Thresholds and mutes by case (default: kerf.yaml, if it is there)",
              into(policy.file));
  line.option("--main-branch", "NAME", "The branch whose runs are history (default: detected)",
              into(policy.main_branch));
}

void declare_drivers(CommandLine& line, session::DriverOptions& drivers, Selection& selection) {
  line.section("Devices");
  declare_device(line, selection);
  line.repeated("--backend", backend_choices().c_str(), "Keep the devices of this back end",
                into_backends(selection.backends));
  line.repeated("--require-device", "TEXT", "Exit with 2 unless such a device is among them",
                [&](const std::string& text) {
                  if (text.empty()) throw Error("it is empty, which any device would satisfy");
                  drivers.required.push_back(text);
                });
  declare_icd(line, drivers.icds);
}

void declare_measuring(CommandLine& line, session::MeasuringOptions& options,
                       const char* launches_help) {
  declare_drivers(line, options.drivers, options.selection);
  MeasureOptions& measure = options.measure;
  line.section("Measuring");
  if (launches_help != nullptr) {
    line.option("--launches", "N", launches_help,
                into_count(options.launches, limits::launches_of_case));
  }
  declare_timeout(line, measure.timeout);
  line.option("--sample-time", "TIME",
              "How long a launch takes samples (default: until more would not help, 50ms at most)",
              [&](const std::string& text) {
                measure.slice.time = parse_duration(text);
                measure.fixed_sample_time = true;
              });
  line.option("--max-samples", "N", "The most samples in a launch (default: 200)",
              into_count(measure.slice.most_samples, limits::samples_in_launch));
  line.option(
      "--warm-up", "TIME",
      fmt::format(
          "How long a launch runs before its first sample (default: 10ms, or 500us with {})",
          listed_names(&BackendNames::records, " or "))
          .c_str(),
      [&](const std::string& text) {
        measure.launch.warm_up = parse_duration(text);
        measure.launch.fixed_warm_up = true;
      });
  line.flag("--drop-throttled", "Leave out the samples taken while the GPU held its clocks down",
            measure.drop_throttled);
  line.flag("--check", "Put guard zones around buffers, and report a write outside one",
            measure.launch.guard_zones);
  line.flag("--counters", "Read the GPU's hardware counters, in an untimed pass of their own",
            measure.launch.counters);
  line.flag("--isolate", "Give every launch a worker of its own", measure.isolate);
  declare_concurrent(line, options.concurrent);
}

void declare_concurrent(CommandLine& line, bool& concurrent) {
  line.flag("--concurrent", "Do not wait for other kerf processes on this machine", concurrent);
}

void declare_case_options(CommandLine& line, Selection& selection) {
  line.section("Cases");
  declare_filter(line, selection);
  line.repeated("--tag", "TAG", "Keep the cases with this tag", into(selection.tags));
  line.repeated("--param", "NAME=V,V", "Replace the values of an axis",
                [&](const std::string& text) {
                  const ParamOverride change = parse_override(text);
                  if (std::ranges::any_of(selection.params, [&](const ParamOverride& other) {
                        return other.name == change.name;
                      })) {
                    throw Error("'{0}' is given twice; write {0}=V,V", change.name);
                  }
                  selection.params.push_back(change);
                });
  line.option("--cache", "warm|cold|both",
              "Cold flushes the cache before each iteration, and adds /cache:cold to the name",
              into(selection.cache, parse_enum<CacheMode>));
  line.flag("--sustained", "Measure under steady load, and add /load:sustained to the name",
            selection.sustained);
}

Reader into_filter(Selection& selection) {
  return [&selection](const std::string& text) {
    compile_filter(text);
    selection.filter += (selection.filter.empty() ? "" : "|") + text;
  };
}

void declare_filter(CommandLine& line, Selection& selection) {
  line.repeated("--filter", "REGEX", "Keep the cases whose name, with its parameters, has a match",
                into_filter(selection));
}

void declare_device(CommandLine& line, Selection& selection) {
  line.repeated("--device", "TEXT", "Keep the devices whose name or driver contains TEXT",
                into(selection.devices));
}

void declare_sources(CommandLine& line, Selection& selection) {
  line.arguments(
      "SOURCE",
      "Plugins, suites, Python files, their folders, or executables of Google Benchmark or nvbench "
      "(default: built-in)",
      into(selection.sources));
  declare_command(line, into(selection.sources));
}

void declare_command(CommandLine& line, const Reader& add_source) {
  line.repeated("--command", "'PROGRAM ARGS'",
                "A source: time the kernels of this program, as it is",
                [=](const std::string& text) {
                  const std::string source = std::string(command_prefix) + text;
                  program_name_in(source);
                  add_source(source);
                });
}

void declare_shard(CommandLine& line, Selection& selection) {
  line.option("--shard", "K/N", "Keep the Kth of N shares of the cases",
              into(selection.shard, parse_shard));
}

void declare_winners(CommandLine& line, Selection& selection) {
  line.repeated("--winners", "FILE", "Keep the cases that won, in this JSON of `kerf tune`",
                [&](const std::string& file) { session::select_winners(file, selection); });
}

void declare_large(CommandLine& line, Selection& selection) {
  line.flag("--large", "Run the cases tagged `large` on CPU devices too", selection.large);
}

void declare_storing(CommandLine& line, session::StoreOptions& store) {
  line.section("Storing");
  line.option("--label", "TEXT", "A name for the run", into(store.label));
  line.option("--commit", "HASH", "The commit that was measured", into(store.commit));
  line.option("--branch", "NAME", "Its branch", into(store.branch));
  line.option("--testbed", "NAME", "Keeps unlike set-ups in separate histories",
              into(store.testbed));
  declare_database(line, store.database);
}

void declare_icd(CommandLine& line, std::vector<std::string>& icds) {
  line.repeated("--icd", "FILE",
                "Add a driver by its .icd or .json file; in `ab`, each can be a side", into(icds));
}

void declare_timeout(CommandLine& line, Nanoseconds& timeout) {
  line.option("--timeout", "TIME", "The longest that one launch of a case may take (default: 60s)",
              into(timeout, parse_duration));
}

}  // namespace kerf
