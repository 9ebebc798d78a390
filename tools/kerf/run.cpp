// The subcommands that measure: run, exec, tune, ab, bisect and noise.
#include <fmt/core.h>

#include "base/error.hpp"
#include "base/limits.hpp"
#include "base/spelling.hpp"
#include "base/text.hpp"
#include "console.hpp"
#include "options.hpp"
#include "report/json.hpp"
#include "report/qualification.hpp"
#include "report/text.hpp"
#include "session/bisect.hpp"
#include "session/tune.hpp"
#include "subcommands.hpp"

namespace kerf {
namespace {

// What `kerf exec` has in common with `kerf run`.
struct RunCommand {
  session::RunOptions options;
  RunFormatOption format;

  void declare(CommandLine& line) {
    format.declare(line);
    line.flag("--compare", "Measure in turns with the pinned builds, keep these, and judge the run",
              options.compare);
    line.repeated("--baseline", "SOURCE",
                  "Measure in turns with this build in place of the pinned one",
                  into(options.baseline));
    line.flag("--once", "Run one iteration of each case, show its output, and store nothing",
              options.measure.launch.once);
    line.option("--wrap", "COMMAND",
                "With --once: start the worker under this, such as 'gdb --args'",
                [this](const std::string& text) {
                  options.measure.wrapper = split(text, ' ');
                  std::erase(options.measure.wrapper, "");
                });
    declare_case_options(line, options.selection);
    declare_winners(line, options.selection);
    declare_large(line, options.selection);
    declare_shard(line, options.selection);
    declare_measuring(
        line, options,
        "Exactly this many launches of each case (default: 5, and more where they disagree)");
    line.option("--budget", "TIME", "Fit the whole run into this time",
                into(options.budget, parse_duration));
    line.option("--jobs", "N", "Measure up to N separate GPUs at the same time (default: 1)",
                into_count(options.threads, 1024));
    declare_storing(line, options.store);
    declare_builds(line, options.builds);
    line.option("--run-key", "KEY", "The key that the shards of one run share", into(options.key));
    line.flag("--no-history", "Keep this run out of every baseline", options.store.no_history);
    declare_policy(line, options.policy);
  }

  Conclusion conclude(const session::Outcome& outcome) const {
    std::string text = results_text(outcome.run, *outcome.results);
    if (outcome.comparisons)
      text += "\n" + outcome.heading + comparisons_text(*outcome.comparisons, false);
    format.print(outcome, text, {options.store.database, options.policy, options.builds});
    return outcome.conclusion();
  }
};

Reader by_parameter(ByParameter& values, bool needs_name) {
  return [&values, needs_name](const std::string& text) {
    add_by_parameter(values, text, needs_name);
  };
}

void declare_search(CommandLine& line, session::TuneOptions& options) {
  line.section("Search");
  line.option("--evaluations", "N", "Try so many settings of each problem (default: 100)",
              into_count(options.evaluations, limits::evaluations_in_search));
  line.option("--budget", "TIME", "Fit all searches and their final rounds into this time",
              into(options.budget, parse_duration));
  line.option("--strategy", "model|random|exhaustive", "How settings are chosen (default: model)",
              into(options.strategy, parse_enum<search::Strategy>));
  line.option("--seed", "N", "Other random choices (default: 1)", [&](const std::string& text) {
    const auto seed = parse_number<std::uint64_t>(text);
    if (!seed) throw Error("'{}' is not a whole number from 0 on", text);
    options.seed = *seed;
  });
  line.repeated("--tune", "NAME,...", "The axes that are settings; the others are sizes",
                [&](const std::string& text) {
                  for (const std::string& name : split(text, ','))
                    options.axes.tuned.push_back(trimmed(name));
                });
  line.repeated("--default", "NAME=VALUE",
                "A part of the default setting (default: the first value)",
                [&](const std::string& text) {
                  const ParamOverride given = parse_override(text);
                  if (given.values.size() > 1) throw Error("'{}' has more than one value", text);
                  options.axes.defaults.push_back({given.name, given.values[0]});
                });
  line.flag("--unchecked", "Let outputs differ from the default setting's", options.unchecked);
  line.flag("--fresh", "Take nothing from stored searches", options.fresh);
  line.option("--compile-jobs", "N",
              "Compile so many settings at once (default: the cores, up to 8)",
              into_count(options.compile_jobs, 64));
}

void declare_kernel(CommandLine& line, ExecFlags& flags) {
  line.section("Kernel");
  line.option("--kernel", "NAME", "Which of the file's kernels to time, such as add or 'fill<{T}>'",
              into(flags.kernel));
  line.option("--global", "SIZE", "Work-items, such as 4096 or 1024x768 (default: from the data)",
              into(flags.global));
  line.repeated("--local", "SIZE,...", "The size of a work-group; several make a sweep",
                into(flags.locals));
  line.repeated("-D,--define", "NAME=V,...", "A define; several values make a sweep",
                into(flags.defines));
  line.repeated("--spec", "NAME=V,...", "A shader's specialization constant; several make a sweep",
                into(flags.constants));
  line.repeated("-I,--include", "FOLDER", "Where to look for headers", into(flags.includes));
  line.repeated("--build-options", "TEXT", "Further options for the compiler", into(flags.options));
  line.repeated("--axis", "NAME=V,V", "A sweep over a name that sizes and values can use",
                into(flags.axes));
  line.repeated("--where", "CONDITION", "Keep the combinations that meet it, such as 'A*B <= 64'",
                into(flags.conditions));
  line.flag("--pad", "Round the grid up to whole work-groups, and the buffers with it", flags.pad);
  line.section("Arguments");
  line.repeated("--arg", "NAME=VALUE",
                "A number, a list, random, random:LOW:HIGH, index, or a .npy or raw file",
                by_parameter(flags.values, true));
  line.repeated("--shape", "[NAME=]SIZE", "An array's elements (default: one for each work-item)",
                by_parameter(flags.shapes, false));
  line.repeated("--type", "NAME=TYPE", "An element's type, such as float4, half or uint8",
                by_parameter(flags.types, true));
  line.repeated("--reset", "NAME", "Restore this array before each iteration (default: if needed)",
                into(flags.resets));
  line.section("Outputs");
  line.repeated("--expect", "[NAME=]VALUE", "Check an output against a file, a number or a list",
                by_parameter(flags.expected, false));
  line.option("--rtol", "NUMBER", "The relative tolerance of --expect", into(flags.relative));
  line.option("--atol", "NUMBER", "Its absolute tolerance", into(flags.absolute));
  line.option("--bytes", "NUMBER", "What one call reads and writes, such as '12*global'",
              into(flags.bytes));
  line.option("--flops", "NUMBER", "What one call computes", into(flags.flops));
  line.option("--prefix", "TEXT", "Begins the cases' names (default: the file's name)",
              into(flags.prefix));
}

Reader into_variables(Environment& variables) {
  return [&](const std::string& text) {
    const std::size_t equals = text.find('=');
    if (equals == 0 || equals == std::string::npos)
      throw Error("'{}' is not of the form NAME=VALUE", text);
    variables[text.substr(0, equals)] = text.substr(equals + 1);
  };
}

void declare_pairs(CommandLine& line, session::MeasuringOptions& options) {
  declare_case_options(line, options.selection);
  declare_winners(line, options.selection);
  declare_large(line, options.selection);
  declare_measuring(line, options,
                    "Exactly this many pairs of launches (default: until the verdicts are clear)");
  line.option("--budget", "TIME",
              "Add no pairs after this long (default for builds: 4s a case, 16s at least)",
              into(options.budget, parse_duration));
  declare_policy(line, options.policy);
}

}  // namespace

Action declare_run(CommandLine& line) {
  auto& command = line.keep<RunCommand>();
  declare_sources(line, command.options.selection);
  command.declare(line);
  return [&] {
    const session::Outcome outcome = session::run(Foreground(), command.options);
    return command.conclude(outcome);
  };
}

Action declare_exec(CommandLine& line) {
  auto& flags = line.keep<ExecFlags>();
  auto& emit = line.keep<std::string>();
  auto& saved = line.keep<std::optional<std::string>>();
  auto& command = line.keep<RunCommand>();
  line.argument("FILE", "A file of OpenCL C, CUDA C++ (.cu), GLSL (.comp) or SPIR-V (.spv)",
                into(flags.file));
  declare_kernel(line, flags);
  line.option("--show", "N", "Show so many values of each output (default: 8)", into(flags.show));
  line.repeated("--save", "[NAME=]FILE", "Save an output as .npy",
                by_parameter(flags.saved, false));
  line.option("--emit-suite", "FILE", "Measure nothing, and write the equivalent YAML; - is stdout",
              into(emit));
  line.option("--save-suite", "FILE", "Write that YAML, with all that was guessed, and measure too",
              into(saved));
  line.section("Options");
  line.option("--seed", "N", "Other random values for the arguments", into(flags.seed));
  command.declare(line);
  return [&] {
    if (saved) {
      Caller quiet = this_process();
      quiet.observer = {};  // the measurement says the same
      session::emit_suite(quiet, flags, saved);
    }
    if (emit.empty()) {
      const session::Outcome outcome = session::exec(Foreground(), flags, command.options);
      return command.conclude(outcome);
    }
    if (emit == "-") {
      print(session::emit_suite(this_process(), flags, std::nullopt));
    } else {
      session::emit_suite(this_process(), flags, emit);
      note(fmt::format("wrote it; time it with `kerf run {}`", shell_word(emit)));
    }
    return Conclusion::fine;
  };
}

Action declare_tune(CommandLine& line) {
  auto& options = line.keep<session::TuneOptions>();
  auto& format = line.keep<WinnersFormat>();
  line.arguments("SOURCE", "A kernel file, or any sources of `kerf run`",
                 into(options.selection.sources));
  line.option("--format", "text|json|flags|header", "How to print the winners",
              into(format, parse_enum<WinnersFormat>));
  line.repeated("--out", "FILE", "Write the winners to a .json, .flags or .h file too",
                into(options.files));
  declare_database(line, options.database);
  declare_search(line, options);
  declare_kernel(line, options.kernel);
  declare_case_options(line, options.selection);
  declare_large(line, options.selection);
  declare_measuring(line, options, nullptr);
  return [&] {
    const TuneOutcome outcome = session::tune(Foreground(), options);
    print(format == WinnersFormat::json ? tunings_json(outcome, true)
                                        : winners_text(outcome, format));
    return outcome.conclusion();
  };
}

Action declare_ab(CommandLine& line) {
  auto& options = line.keep<session::AbOptions>();
  auto& format = line.keep<RunFormatOption>();
  auto& [a, b] = options.sides;
  line.argument("SOURCE_A", "The base: any SOURCE of `kerf run` (default: the built-in plugins)",
                into(a.sources));
  line.argument("SOURCE_B", "The build to judge (default: SOURCE_A)", into(b.sources));
  auto& commands = line.keep<std::vector<std::string>>();
  declare_command(line, into(commands));
  format.declare(line);
  declare_every_row(line, format);
  line.section("Sides");
  line.option("--icd-a", "FILE", "The one driver of side a", into(a.icd));
  line.option("--icd-b", "FILE", "The one driver of side b", into(b.icd));
  line.option("--backend-a", backend_choices().c_str(), "The back end of side a",
              into_backends(a.backends));
  line.option("--backend-b", backend_choices().c_str(), "The back end of side b",
              into_backends(b.backends));
  line.repeated("--env-a", "NAME=VALUE", "An environment variable for side a",
                into_variables(a.variables));
  line.repeated("--env-b", "NAME=VALUE", "An environment variable for side b",
                into_variables(b.variables));
  line.option("--python-a", "PYTHON", "The interpreter of side a, with its packages",
              into(a.python));
  line.option("--python-b", "PYTHON", "The interpreter of side b, with its packages",
              into(b.python));
  line.option("--out", "FOLDER",
              "Where a driver's regressions go for its vendor (default: kerf-reproducers)",
              into(options.reproducers));
  declare_pairs(line, options);
  declare_storing(line, options.store);
  return [&] {
    for (const std::string& command : commands) {
      auto& sources = options.sides.at(options.sides[0].sources.empty() ? 0 : 1).sources;
      if (!sources.empty()) throw Error("there are two sides, so give two sources at most");
      sources.push_back(command);
    }
    const session::Outcome outcome = session::ab(Foreground(), options);
    const std::string broken = broken_text(outcome.run, *outcome.results);
    format.print(outcome,
                 outcome.heading +
                     (outcome.qualification
                          ? qualification_text(*outcome.qualification, broken, format.every_row)
                          : comparisons_text(*outcome.comparisons, format.every_row) + broken),
                 {options.store.database, options.policy});
    return outcome.conclusion();
  };
}

Action declare_bisect(CommandLine& line) {
  auto& options = line.keep<session::BisectOptions>();
  line.arguments("SOURCE", "What to measure after a build, relative to the repository's root",
                 into(options.selection.sources));
  declare_command(line, into(options.selection.sources));
  const bool& json = declare_format(line);
  declare_database(line, options.database);
  line.section("Commits");
  line.option("--good", "REV", "A commit from before the change", into(options.good));
  line.option("--bad", "REV", "A later commit, which has the change", into(options.bad));
  line.option("--build", "COMMAND", "Builds a commit; a shell runs it in the root of a fresh copy",
              into(options.build));
  line.option("--build-timeout", "TIME", "Skip a commit whose build takes longer (default: 1h)",
              into(options.build_timeout, parse_duration));
  declare_pairs(line, options);
  return [&] {
    const Bisection bisection = session::bisect(Foreground(), options);
    print(json ? bisection_json(bisection) : bisection_text(bisection));
    return bisection.conclusion();
  };
}

Action declare_noise(CommandLine& line) {
  auto& options = line.keep<session::NoiseOptions>();
  declare_sources(line, options.selection);
  const bool& json = declare_format(line);
  line.option("--trials", "N", "How many comparisons to make, each as `kerf ab` would (default: 5)",
              into_count(options.trials, 10'000));
  declare_pairs(line, options);
  return [&] {
    const NoiseReport report = session::noise(Foreground(), options);
    print(json ? noise_json(report) : noise_text(report));
    return report.broken ? Conclusion::broken : Conclusion::fine;
  };
}

}  // namespace kerf
