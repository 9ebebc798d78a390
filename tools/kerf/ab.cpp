// kerf ab
#include "console.hpp"
#include "core/error.hpp"
#include "match.hpp"
#include "recorder.hpp"
#include "report/text.hpp"
#include "subcommands.hpp"
#include "survey.hpp"
#include "verdicts.hpp"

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

class Ab final : public Subcommand {
  void declare(CommandLine& line) override {
    SideOptions& a = sides_[0];
    SideOptions& b = sides_[1];
    line.argument("SOURCE_A", "The base: any SOURCE of `kerf run` (default: the built-in plugins)",
                  into(a.sources));
    line.argument("SOURCE_B", "The build to judge (default: SOURCE_A)", into(b.sources));
    format_.declare(line);
    line.flag("--all", "Give every case and metric a row of its own", every_row_);
    line.section("Sides");
    line.option("--icd-a", "FILE", "The one OpenCL driver of side a", into(a.icd));
    line.option("--icd-b", "FILE", "The one OpenCL driver of side b", into(b.icd));
    line.option("--backend-a", "opencl|cuda", "The back end of side a", into_backends(a.backends));
    line.option("--backend-b", "opencl|cuda", "The back end of side b", into_backends(b.backends));
    line.repeated("--env-a", "NAME=VALUE", "An environment variable for side a",
                  into_variables(a.variables));
    line.repeated("--env-b", "NAME=VALUE", "An environment variable for side b",
                  into_variables(b.variables));
    options_.declare(line, run_.selection);
    declare_run_labels(line, run_);
    database_.declare(line);
  }

  ExitStatus execute() override {
    auto& [a, b] = sides_;
    if (b.sources.empty() && !a.icd && !b.icd && a.variables == b.variables &&
        a.backends == b.backends) {
      throw Error(
          "the sides must differ: give two sources, or --icd-b, --backend-b or --env-b. `kerf "
          "noise` compares a "
          "build with itself");
    }
    if (a.sources.empty()) a.sources.emplace_back(built_in_source);
    if (b.sources.empty()) b.sources = a.sources;
    run_.kind = RunKind::ab;
    run_.in_history = false;
    const Match match(sides_, options_, run_);

    Database database = database_.open(Access::create);
    Recorder recorder(&database, run_, options_.measuring.concurrent);
    const auto [results, comparisons, spent] = match.play(recorder.observer());
    recorder.finish(spent);

    for (const std::string& warning : result_warnings(results)) warn(warning);
    const std::string heading = run_title(run_) + ": side b against side a\n";
    print(format_.render(
        {&run_, nullptr, results, comparisons, heading, every_row_},
        heading + comparisons_text(comparisons, every_row_) + broken_text(run_, results)));
    warn_of_idle_rules(match.policy(), comparisons);
    const ExitStatus status = exit_status(run_, comparisons);
    if (status == ExitStatus::fine) refuse_if_all_skipped(results, options_.drivers.required);
    return status;
  }

  std::array<SideOptions, 2> sides_;
  MatchOptions options_;
  DatabaseOption database_;
  RunFormatOption format_;
  bool every_row_ = false;
  Run run_;
};

}  // namespace

std::unique_ptr<Subcommand> make_ab() { return std::make_unique<Ab>(); }

}  // namespace kerf
