// kerf run
#include "run.hpp"

#include "base/text.hpp"
#include "foreground.hpp"
#include "report/text.hpp"
#include "subcommands.hpp"

namespace kerf {

void RunCommand::declare(CommandLine& line) {
  format.declare(line);
  line.flag("--compare", "Measure in turns with the pinned builds, keep these, and judge the run",
            options.compare);
  line.repeated("--baseline", "SOURCE",
                "Measure in turns with this build in place of the pinned one",
                into(options.baseline));
  line.flag("--once", "Run one iteration of each case, show its output, and store nothing",
            options.measure.launch.once);
  line.option("--wrap", "COMMAND", "With --once: start the worker under this, such as 'gdb --args'",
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
              [this](const std::string& text) { options.budget = parse_duration(text); });
  line.option("--jobs", "N", "Measure up to N separate GPUs at the same time (default: 1)",
              [this](const std::string& text) { options.threads = parse_count(text, 1024); });
  declare_storing(line, options.store);
  declare_builds(line, options.builds);
  line.option("--run-key", "KEY", "The key that the shards of one run share", into(options.key));
  line.flag("--no-history", "Keep this run out of every baseline", options.store.no_history);
  declare_policy(line, options.policy);
}

Conclusion RunCommand::conclude(const session::Outcome& outcome) const {
  std::string text = results_text(outcome.run, *outcome.results);
  if (outcome.comparisons)
    text += "\n" + outcome.heading + comparisons_text(*outcome.comparisons, false);
  format.print(outcome, text, {options.store.database, options.policy, options.builds});
  return outcome.conclusion();
}

Action declare_run(CommandLine& line) {
  auto& command = line.keep<RunCommand>();
  declare_sources(line, command.options.selection);
  command.declare(line);
  return [&] {
    const session::Outcome outcome = session::run(Foreground(), command.options);
    return command.conclude(outcome);
  };
}

}  // namespace kerf
