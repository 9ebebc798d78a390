// kerf ab, bisect and noise
#include "base/error.hpp"
#include "console.hpp"
#include "options.hpp"
#include "report/json.hpp"
#include "report/text.hpp"
#include "session/bisect.hpp"
#include "subcommands.hpp"

namespace kerf {
namespace {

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
  line.option("--budget", "TIME", "Add no pairs after this long (default: 4s a case, 16s at least)",
              into(options.budget, parse_duration));
  declare_policy(line, options.policy);
}

}  // namespace

Action declare_ab(CommandLine& line) {
  auto& options = line.keep<session::AbOptions>();
  auto& format = line.keep<RunFormatOption>();
  auto& [a, b] = options.sides;
  line.argument("SOURCE_A", "The base: any SOURCE of `kerf run` (default: the built-in plugins)",
                into(a.sources));
  line.argument("SOURCE_B", "The build to judge (default: SOURCE_A)", into(b.sources));
  format.declare(line);
  declare_every_row(line, format);
  line.section("Sides");
  line.option("--icd-a", "FILE", "The one OpenCL driver of side a", into(a.icd));
  line.option("--icd-b", "FILE", "The one OpenCL driver of side b", into(b.icd));
  line.option("--backend-a", backend_choices().c_str(), "The back end of side a",
              into_backends(a.backends));
  line.option("--backend-b", backend_choices().c_str(), "The back end of side b",
              into_backends(b.backends));
  line.repeated("--env-a", "NAME=VALUE", "An environment variable for side a",
                into_variables(a.variables));
  line.repeated("--env-b", "NAME=VALUE", "An environment variable for side b",
                into_variables(b.variables));
  declare_pairs(line, options);
  declare_storing(line, options.store);
  return [&] {
    const session::Outcome outcome = session::ab(Foreground(), options);
    format.print(outcome,
                 outcome.heading + comparisons_text(*outcome.comparisons, format.every_row) +
                     broken_text(outcome.run, *outcome.results),
                 {options.store.database, options.policy});
    return outcome.conclusion();
  };
}

Action declare_bisect(CommandLine& line) {
  auto& options = line.keep<session::BisectOptions>();
  line.arguments("SOURCE", "What to measure after a build, relative to the repository's root",
                 into(options.selection.sources));
  const bool& json = declare_format(line);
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
