// kerf tune
#include "session/tune.hpp"

#include "base/error.hpp"
#include "base/limits.hpp"
#include "base/spelling.hpp"
#include "base/text.hpp"
#include "console.hpp"
#include "foreground.hpp"
#include "run.hpp"
#include "subcommands.hpp"

namespace kerf {
namespace {

void declare_search(CommandLine& line, session::TuneOptions& options) {
  line.section("Search");
  line.option("--evaluations", "N", "Try so many settings of each problem (default: 100)",
              [&](const std::string& text) {
                options.evaluations = parse_count(text, limits::evaluations_in_search);
              });
  line.option("--budget", "TIME", "Fit all searches and their final rounds into this time",
              [&](const std::string& text) { options.budget = parse_duration(text); });
  line.option(
      "--strategy", "model|random|exhaustive", "How settings are chosen (default: model)",
      [&](const std::string& text) { options.strategy = parse_enum<search::Strategy>(text); });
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
              [&](const std::string& text) { options.compile_jobs = parse_count(text, 64); });
}

}  // namespace

Action declare_tune(CommandLine& line) {
  auto& options = line.keep<session::TuneOptions>();
  auto& format = line.keep<WinnersFormat>();
  line.arguments("SOURCE", "A kernel file, or any sources of `kerf run`",
                 into(options.selection.sources));
  line.option("--format", "text|json|flags|header", "How to print the winners",
              [&](const std::string& text) { format = parse_enum<WinnersFormat>(text); });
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

}  // namespace kerf
