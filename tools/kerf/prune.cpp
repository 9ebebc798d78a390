// kerf prune
#include <unistd.h>

#include <filesystem>
#include <iostream>

#include "console.hpp"
#include "core/error.hpp"
#include "core/quantity.hpp"
#include "core/text.hpp"
#include "gate/retention.hpp"
#include "options.hpp"
#include "report/prune_json.hpp"
#include "report/text.hpp"
#include "runner/provenance.hpp"
#include "subcommands.hpp"

namespace kerf {
namespace {

std::string days_ago(const std::string& text) {
  constexpr std::size_t century = 36500;
  const std::size_t days =
      parse_count(text.ends_with('d') ? text.substr(0, text.size() - 1) : text, century);
  return utc_text(std::chrono::system_clock::now() - std::chrono::days(days));
}

bool removes_nothing(const Removal& removal) {
  return removal.runs.empty() && removal.samples_of.empty() && removal.metrics_of.empty();
}

std::string plan_text(const PrunePlan& plan, const Archive& archive) {
  const Removal& removal = plan.removal;
  std::string text = removes_nothing(removal) ? "nothing to remove\n" : "to remove:\n";
  for (const RunId run : removal.runs) text += "  " + run_title(archive.run(run)) + "\n";
  if (plan.samples > 0) {
    text +=
        fmt::format("  {} of {}; their launches and times stay\n", counted(plan.samples, "sample"),
                    counted(removal.samples_of.size(), "older result"));
  }
  if (!removal.metrics_of.empty()) {
    text += fmt::format("  the metrics of single launches of {}; their medians stay\n",
                        counted(removal.metrics_of.size(), "old result"));
  }
  if (plan.needed_runs > 0) {
    text += fmt::format("to keep, for baselines and acceptances: {}\n",
                        counted(plan.needed_runs, "older run"));
  }
  return text;
}

class Prune final : public Subcommand {
  void declare(CommandLine& line) override {
    line.option("--keep-samples", "N",
                "Keep the samples of each series' newest N runs (default: 3)",
                [this](const std::string& text) {
                  retention_.runs_with_samples = parse_count(text, 1'000'000);
                });
    line.option("--keep-days", "DAYS",
                "Drop whole runs older than this, unless the gate needs them (default: keep all)",
                [this](const std::string& text) { retention_.runs_from = days_ago(text); });
    line.flag("--yes", "Remove it without asking", yes_);
    line.flag("--dry-run", "Only show what would be removed", dry_run_);
    database_.declare(line);
    format_.declare(line);
    policy_.declare_file_and_branch(line);
  }

  ExitStatus execute() override {
    if (yes_ && dry_run_) throw Error("--yes removes and --dry-run does not; give one of them");
    const Policy policy = policy_.load();
    const bool asks = !yes_ && !dry_run_ && !format_.json && isatty(STDIN_FILENO) == 1 &&
                      isatty(STDERR_FILENO) == 1;
    Database database = database_.open(yes_ || asks ? Access::update : Access::read);
    const Archive archive(database, policy.main_branch);
    const PrunePlan plan = plan_pruning(database, archive, retention_);
    if (!format_.json) print(plan_text(plan, archive));
    const bool has_work = !removes_nothing(plan.removal);
    const bool agreed = yes_ || (has_work && asks && user_agrees());
    const std::uintmax_t before = file_bytes();
    if (agreed) prune(database, plan.removal);
    if (!agreed && has_work) note("nothing was removed; --yes removes it");
    if (format_.json) {
      const Removal& removal = plan.removal;
      print(
          prune_json({agreed, removal.runs, plan.needed_runs, plan.samples,
                      removal.samples_of.size(), removal.metrics_of.size(), before, file_bytes()}));
    } else if (agreed) {
      print(fmt::format("the database had {}, and has {}\n",
                        format_bytes(static_cast<double>(before)),
                        format_bytes(static_cast<double>(file_bytes()))));
    }
    return ExitStatus::fine;
  }

  static bool user_agrees() {
    note("remove this for good? [y/N]");
    std::string answer;
    std::getline(std::cin, answer);
    answer = lower_case(trimmed(answer));
    return answer == "y" || answer == "yes";
  }

  static void prune(Database& database, const Removal& removal) {
    carry_out(database, removal);
    try {
      compact(database);
    } catch (const Error& error) {
      warn(fmt::format("the file has not shrunk, but new runs will use the freed room: {}",
                       error.what()));
    }
  }

  std::uintmax_t file_bytes() const { return std::filesystem::file_size(database_.path); }

  Retention retention_;
  bool yes_ = false;
  bool dry_run_ = false;
  DatabaseOption database_;
  FormatOption format_;
  PolicyOptions policy_;
};

}  // namespace

std::unique_ptr<Subcommand> make_prune() { return std::make_unique<Prune>(); }

}  // namespace kerf
