// kerf list
#include "console.hpp"
#include "options.hpp"
#include "report/json.hpp"
#include "report/text.hpp"
#include "subcommands.hpp"
#include "survey.hpp"

namespace kerf {
namespace {

class List final : public Subcommand {
  void declare(CommandLine& line) override {
    declare_sources(line, selection_);
    format_.declare(line);
    declare_timeout(line, timeout_);
    declare_case_options(line, selection_);
    declare_shard(line, selection_);
  }

  ExitStatus execute() override {
    if (selection_.sources.empty()) selection_.sources.emplace_back(built_in_source);
    const Selector selector(selection_);
    std::vector<Fault> faults;
    std::vector<Case> cases;
    for (const Listing& listing :
         survey_cases(selection_, current_environment(), timeout_, faults)) {
      for (const Case& each : listing.cases) {
        if (selector.in_shard(each)) cases.push_back(each);
      }
    }
    print(format_.json ? cases_json(cases) : cases_text(cases));
    return faults.empty() ? ExitStatus::fine : ExitStatus::broken;
  }

  FormatOption format_;
  Selection selection_;
  Nanoseconds timeout_ = MeasureOptions().timeout;
};

}  // namespace

std::unique_ptr<Subcommand> make_list() { return std::make_unique<List>(); }

}  // namespace kerf
