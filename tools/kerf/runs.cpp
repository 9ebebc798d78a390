// kerf runs
#include "console.hpp"
#include "options.hpp"
#include "report/json.hpp"
#include "report/text.hpp"
#include "store/reader.hpp"
#include "subcommands.hpp"

namespace kerf {
namespace {

class Runs final : public Subcommand {
  void declare(CommandLine& line) override {
    database_.declare(line);
    format_.declare(line);
  }

  ExitStatus execute() override {
    Database database = database_.open(Access::read);
    const std::vector<Run> runs = read_runs(database);
    const auto counts = count_results(database);
    print(format_.json ? runs_json(runs, counts) : runs_text(runs, counts));
    return ExitStatus::fine;
  }

  DatabaseOption database_;
  FormatOption format_;
};

}  // namespace

std::unique_ptr<Subcommand> make_runs() { return std::make_unique<Runs>(); }

}  // namespace kerf
