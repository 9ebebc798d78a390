// kerf compare, explain, history, report and accept
#include "session/judging.hpp"

#include "base/spelling.hpp"
#include "base/text.hpp"
#include "console.hpp"
#include "options.hpp"
#include "report/explanations.hpp"
#include "report/json.hpp"
#include "report/text.hpp"
#include "subcommands.hpp"

namespace kerf {
namespace {

// An empty RUN is a mistake, and must not pass for the default.
void declare_runs_to_judge(CommandLine& line, session::CompareOptions& options) {
  const Reader into_run = [&](const std::string& text) {
    if (options.run && options.run != text)
      warn(fmt::format("two runs are given to judge; {} is left out for {}", *options.run, text));
    options.run = text;
  };
  line.argument("BASE", "The run to compare with (default: the recent history)",
                [&](const std::string& text) { options.base = text; });
  line.argument("NEW", "The run to judge (default: latest)", into_run);
  line.option("--run", "RUN", "The run to judge against its history (default: latest)", into_run);
  line.option("--testbed", "NAME", "Look only at the runs of this testbed", into(options.testbed));
}

void print_matrices(const session::CompareOptions& options, MatrixKind by,
                    RunFormatOption::Kind format) {
  using Kind = RunFormatOption::Kind;
  if (format == Kind::junit)
    throw Error("nothing in a matrix passes or fails; --by takes --format text, json or markdown");
  const auto matrices = session::compare_by(this_process(), options, by);
  print(format == Kind::json       ? matrices_json(matrices)
        : format == Kind::markdown ? matrices_markdown(matrices)
                                   : matrices_text(matrices));
}

}  // namespace

Action declare_compare(CommandLine& line) {
  auto& options = line.keep<session::CompareOptions>();
  auto& format = line.keep<RunFormatOption>();
  auto& by = line.keep<std::optional<MatrixKind>>();
  declare_runs_to_judge(line, options);
  declare_database(line, options.database);
  format.declare(line);
  declare_every_row(line, format);
  declare_filter(line, options.which);
  declare_device(line, options.which);
  declare_builds(line, options.builds);
  declare_policy(line, options.policy);
  line.section("Matrices");
  line.option("--by", "device|driver", "Print cases against devices, or against driver versions",
              into(by, parse_enum<MatrixKind>));
  line.option("--reference", "TEXT", "The device or version that the others are divided by",
              into(options.reference_device));
  return [&] {
    options.reference_driver = options.reference_device;
    if (by) {
      print_matrices(options, *by, format.kind);
      return Conclusion::fine;
    }
    if (options.reference_device)
      throw Error("the ratios to a --reference form a matrix, and so need --by");
    const session::Outcome outcome = session::compare(this_process(), options);
    format.print(outcome,
                 outcome.heading + comparisons_text(*outcome.comparisons, format.every_row) +
                     failing_faults_text(outcome.run),
                 {options.database, options.policy, options.builds});
    return outcome.conclusion();
  };
}

Action declare_explain(CommandLine& line) {
  auto& options = line.keep<session::ExplainOptions>();
  line.argument("REGEX", "The cases to explain (default: those that have changed)",
                into_filter(options.which));
  declare_runs_to_judge(line, options);
  line.flag("--assembly", "Show the diff of the PTX or SPIR-V too", options.with_assembly);
  declare_filter(line, options.which);
  declare_device(line, options.which);
  declare_database(line, options.database);
  declare_builds(line, options.builds);
  const bool& json = declare_format(line);
  declare_policy(line, options.policy);
  return [&] {
    const auto explanations = session::explain(this_process(), options);
    if (explanations.empty()) note("no case has changed; give a REGEX to see any other");
    print(json ? explanations_json(explanations) : explanations_text(explanations));
    return Conclusion::fine;
  };
}

Action declare_history(CommandLine& line) {
  auto& options = line.keep<session::HistoryOptions>();
  line.argument("REGEX", "Keep the cases whose name has a match", into_filter(options.which));
  declare_filter(line, options.which);
  declare_device(line, options.which);
  line.option("--testbed", "NAME", "Keep the series of this testbed", into(options.testbed));
  declare_database(line, options.database);
  const bool& json = declare_format(line);
  declare_policy_file(line, options.policy);
  return [&] {
    const auto histories = session::history(this_process(), options);
    json ? write_history_json(histories, print) : print(history_text(histories));
    return Conclusion::fine;
  };
}

Action declare_report(CommandLine& line) {
  auto& options = line.keep<session::CompareOptions>();
  auto& out = line.keep<std::string>() = "kerf.html";
  declare_runs_to_judge(line, options);
  line.option("--out", "FILE", "The page to write (default: kerf.html)", into(out));
  declare_database(line, options.database);
  declare_filter(line, options.which);
  declare_device(line, options.which);
  declare_builds(line, options.builds);
  declare_policy(line, options.policy);
  line.section("Matrices");
  line.option("--reference", "TEXT", "The device that the others are divided by",
              into(options.reference_device));
  line.option("--reference-driver", "TEXT", "The same for driver versions",
              into(options.reference_driver));
  return [&] {
    const std::size_t bytes = session::report(this_process(), options, out);
    note(fmt::format("wrote {} ({})", out, format_bytes(static_cast<double>(bytes))));
    return Conclusion::fine;
  };
}

Action declare_accept(CommandLine& line) {
  auto& options = line.keep<session::AcceptOptions>();
  auto& names = line.keep<std::vector<std::string>>();
  auto& undo = line.keep<bool>();
  line.argument("REGEX", "The cases to accept (default: those that regressed or vanished)",
                into_filter(options.which));
  line.option("--reason", "TEXT", "Why the change is intended (required)", into(options.reason));
  line.option("--run", "RUN",
              "The first run of the new baseline (default: the newest on the main branch)",
              into(options.run));
  line.flag("--noise", "The last red nights were the machine's doing: let them join the baseline",
            options.only_noise);
  line.flag("--undo", "Take back the last acceptance or rename", undo);
  line.pair("--rename", "OLD NEW", "Join the histories of a case, or a family, that was renamed",
            into(names));
  declare_filter(line, options.which);
  declare_device(line, options.which);
  line.option("--testbed", "NAME", "Look only at the runs of this testbed", into(options.testbed));
  declare_database(line, options.database);
  const bool& json = declare_format(line);
  declare_policy(line, options.policy);
  return [&] {
    std::string text;
    if (undo) {
      if (!names.empty() || options.only_noise || options.run || options.testbed ||
          options.which != Selection())
        throw Error(
            "--undo takes back all of the last acceptance, so it takes no choice of cases or runs");
      const Undone undone = session::undo_acceptance(this_process(), options.database);
      text = printable("taken back: " + undone.reason) + "\n";
      for (const auto& [name, device] : undone.series)
        text += printable(fmt::format("{} on {} has its earlier baseline", name, device)) + "\n";
      for (const auto& [from, to] : undone.renames)
        text += printable(fmt::format("{} no longer continues as {}", from, to)) + "\n";
      print(!json                    ? text
            : undone.renames.empty() ? pairs_json("undone", "case", "device", undone.series)
                                     : pairs_json("undone", "from", "to", undone.renames));
      return Conclusion::fine;
    }
    if (!names.empty()) {
      const auto renamed = session::rename(this_process(), options, names.at(0), names.at(1));
      for (const auto& [from, to] : renamed)
        text += printable(fmt::format("{} continues as {}", from, to)) + "\n";
      print(json ? pairs_json("renamed", "from", "to", renamed) : text);
      return Conclusion::fine;
    }
    session::NamePairs series;
    for (const Acceptance& each : session::accept(this_process(), options)) {
      const std::string effect =
          each.restarts ? fmt::format("its baseline starts afresh with run {}", each.run)
                        : fmt::format(
                              "its last red nights up to run {} join its baseline, unless pairs "
                              "confirmed them",
                              each.run);
      text +=
          printable(fmt::format("{} on {}: {}", each.case_name, each.device_name, effect)) + "\n";
      series.emplace_back(each.case_name, each.device_name);
    }
    print(json ? pairs_json("accepted", "case", "device", series) : text);
    return Conclusion::fine;
  };
}

}  // namespace kerf
