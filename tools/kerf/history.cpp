// kerf history
#include "console.hpp"
#include "core/error.hpp"
#include "gate/series_history.hpp"
#include "options.hpp"
#include "report/json.hpp"
#include "report/text.hpp"
#include "runner/provenance.hpp"
#include "subcommands.hpp"

namespace kerf {
namespace {

class History final : public Subcommand {
  void declare(CommandLine& line) override {
    line.argument("REGEX", "Keep the cases whose name has a match", into_filter(which_));
    declare_filter(line, which_);
    declare_device(line, which_);
    line.option("--testbed", "NAME", "Keep the series of this testbed", into(testbed_));
    database_.declare(line);
    format_.declare(line);
    policy_.declare_file_and_branch(line);
  }

  ExitStatus execute() override {
    const Policy policy = policy_.load();
    Database database = database_.open(Access::read);
    const Archive archive(database, policy.main_branch);
    const auto histories = read_histories(database, archive, which_, testbed_, commit_ranks());
    if (histories.empty() && (!which_.filter.empty() || !which_.devices.empty() || testbed_)) {
      throw Error("no series with a history matches; `kerf history` alone shows them all");
    }
    format_.json ? write_history_json(histories, print) : print(history_text(histories));
    return ExitStatus::fine;
  }

  Selection which_;
  std::optional<std::string> testbed_;
  DatabaseOption database_;
  FormatOption format_;
  PolicyOptions policy_;
};

}  // namespace

std::unique_ptr<Subcommand> make_history() { return std::make_unique<History>(); }

}  // namespace kerf
