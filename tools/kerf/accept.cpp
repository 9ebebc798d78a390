// kerf accept
#include "console.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "gate/acceptance.hpp"
#include "gate/run_reference.hpp"
#include "options.hpp"
#include "report/json.hpp"
#include "runner/provenance.hpp"
#include "subcommands.hpp"

namespace kerf {
namespace {

class Accept final : public Subcommand {
  void declare(CommandLine& line) override {
    line.argument("REGEX", "The cases to accept (default: those that regressed or vanished)",
                  into_filter(which_));
    line.option("--reason", "TEXT", "Why the change is intended (required)", into(reason_));
    line.option("--run", "RUN",
                "The first run of the new baseline (default: the newest on the main branch)",
                into(reference_));
    line.flag("--noise", "The flagged nights were the machine's doing: let them join the baseline",
              only_noise_);
    line.pair("--rename", "OLD NEW", "Join the histories of a case, or a family, that was renamed",
              into(names_));
    declare_filter(line, which_);
    declare_device(line, which_);
    line.option("--testbed", "NAME", "Look only at the runs of this testbed", into(testbed_));
    database_.declare(line);
    format_.declare(line);
    policy_.declare(line);
  }

  ExitStatus execute() override {
    const bool renames = !names_.empty();
    if (!renames && trimmed(reason_).empty()) {
      throw Error(
          "--reason is required: say why the change is intended, for whoever reads the history");
    }
    if (renames && (!which_.filter.empty() || !which_.devices.empty())) {
      throw Error("--rename holds for every device, and takes neither a pattern nor --device");
    }
    const Policy policy = policy_.load();
    Database database = database_.open(Access::update);
    const Archive archive(database, policy.main_branch);
    const Remark remark{reason_, utc_text(std::chrono::system_clock::now()), only_noise_};
    std::string text;
    if (renames) {
      const auto renamed = accept_rename(database, archive, names_.at(0), names_.at(1), remark);
      for (const auto& [from, to] : renamed)
        text += printable(fmt::format("{} continues as {}", from, to)) + "\n";
      print(format_.json ? pairs_json("renamed", "from", "to", renamed) : text);
      return ExitStatus::fine;
    }
    std::vector<Run> runs = comparable_runs(archive.runs(), testbed_);
    // A pull request's run must not reset the main branch's baseline by merely being the newest.
    if (!reference_)
      std::erase_if(runs, [&](const Run& each) { return !archive.is_history(each); });
    const std::string reference = reference_.value_or("latest");
    const Run& run = find_run(runs, reference);
    const std::string effect =
        only_noise_ ? fmt::format("its flagged nights up to run {} join its baseline", run.id)
                    : fmt::format("its baseline starts afresh with run {}", run.id);
    const auto accepted = accept_changes(database, archive, run, which_, policy, remark);
    for (const auto& [case_name, device] : accepted) {
      text += printable(fmt::format("{} on {}: {}", case_name, device, effect)) + "\n";
    }
    print(format_.json ? pairs_json("accepted", "case", "device", accepted) : text);
    return ExitStatus::fine;
  }

  Selection which_;
  std::string reason_;
  std::optional<std::string> reference_;
  bool only_noise_ = false;
  std::vector<std::string> names_;
  std::optional<std::string> testbed_;
  DatabaseOption database_;
  FormatOption format_;
  PolicyOptions policy_;
};

}  // namespace

std::unique_ptr<Subcommand> make_accept() { return std::make_unique<Accept>(); }

}  // namespace kerf
