// kerf compare
#include <algorithm>

#include "console.hpp"
#include "core/error.hpp"
#include "core/spelling.hpp"
#include "gate/matrices.hpp"
#include "options.hpp"
#include "report/matrix_formats.hpp"
#include "report/text.hpp"
#include "run_choice.hpp"
#include "subcommands.hpp"

namespace kerf {
namespace {

class Compare final : public Subcommand {
  void declare(CommandLine& line) override {
    runs_.declare(line);
    database_.declare(line);
    format_.declare(line);
    line.flag("--all", "Give every case and metric a row of its own", every_row_);
    policy_.declare(line);
    line.section("Matrices");
    line.option("--by", "device|driver", "Print cases against devices, or against driver versions",
                [this](const std::string& text) { by_ = parse_enum<MatrixKind>(text); });
    line.option("--reference", "TEXT", "The device or version that the others are divided by",
                into(reference_));
    declare_filter(line, which_);
    declare_device(line, which_);
  }

  ExitStatus execute() override {
    if (!by_ && (reference_ || which_ != Selection())) {
      throw Error("--reference, --filter and --device shape a matrix, and so need --by");
    }
    if (by_ && format_.kind == RunFormatOption::Kind::junit) {
      throw Error(
          "nothing in a matrix passes or fails; --by takes --format text, json or markdown");
    }
    const Policy policy = policy_.load();
    Database database = database_.open(Access::read);
    return by_ ? print_matrices(database, policy) : print_verdicts(database, policy);
  }

  ExitStatus print_verdicts(Database& database, const Policy& policy) const {
    const auto [run, base, heading, comparisons] = runs_.judge(database, policy, Flagging::record);
    print(format_.render(
        {&run, base ? &*base : nullptr, std::nullopt, comparisons, heading, every_row_},
        heading + comparisons_text(comparisons, every_row_) + failing_faults_text(run)));
    const auto is_unpaired = [](const Comparison& each) {
      return each.verdict == Verdict::added || each.verdict == Verdict::missing;
    };
    if (base && std::all_of(comparisons.begin(), comparisons.end(), is_unpaired)) {
      warn(fmt::format("runs {} and {} have no measured case in common", base->id, run.id));
    }
    const ExitStatus status = exit_status(run, comparisons);
    if (status == ExitStatus::fine && comparisons.empty() && run.selection.shard.count == 1) {
      throw Error("run {} has no measured case to judge", run.id);
    }
    return status;
  }

  ExitStatus print_matrices(Database& database, const Policy& policy) const {
    const MatrixSource source = runs_.matrix_source(database, policy);
    warn_if_incomplete(source.runs.back());
    const auto matrices = build_matrices(database, source, {*by_, which_, reference_}, policy);
    if (matrices.empty()) {
      throw Error("there is no result to put into a matrix{}",
                  which_ == Selection() ? "" : "; check --filter and --device");
    }
    if (matrices.front().columns.size() == 1) {
      warn(*by_ == MatrixKind::device
               ? "there is only one device; `kerf run --icd FILE` adds a driver's devices"
               : "no device has results under two driver versions");
    }
    print(format_.kind == RunFormatOption::Kind::json       ? matrices_json(matrices)
          : format_.kind == RunFormatOption::Kind::markdown ? matrices_markdown(matrices)
                                                            : matrices_text(matrices));
    return ExitStatus::fine;
  }

  RunChoice runs_;
  bool every_row_ = false;
  DatabaseOption database_;
  RunFormatOption format_;
  PolicyOptions policy_;
  std::optional<MatrixKind> by_;
  std::optional<std::string> reference_;
  Selection which_;
};

}  // namespace

std::unique_ptr<Subcommand> make_compare() { return std::make_unique<Compare>(); }

}  // namespace kerf
