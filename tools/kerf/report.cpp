// kerf report
#include <utility>

#include "console.hpp"
#include "core/error.hpp"
#include "gate/matrices.hpp"
#include "gate/sampling.hpp"
#include "gate/series_history.hpp"
#include "options.hpp"
#include "out_file.hpp"
#include "report/page.hpp"
#include "run_choice.hpp"
#include "runner/provenance.hpp"
#include "subcommands.hpp"
#include "system/files.hpp"

namespace kerf {
namespace {

class Report final : public Subcommand {
  void declare(CommandLine& line) override {
    runs_.declare(line);
    line.option("--out", "FILE", "The page to write (default: kerf.html)", into(out_));
    database_.declare(line);
    declare_filter(line, which_);
    declare_device(line, which_);
    policy_.declare(line);
    line.section("Matrices");
    line.option("--reference", "TEXT", "The device that the others are divided by", into(device_));
    line.option("--reference-driver", "TEXT", "The same for driver versions", into(driver_));
  }

  ExitStatus execute() override {
    refuse_to_overwrite(database_, out_);
    const std::string page = report_page(gather());
    write_file(out_, page);
    note(fmt::format("wrote {} ({})", out_, format_bytes(static_cast<double>(page.size()))));
    return ExitStatus::fine;
  }

  Overview gather() const {
    const Policy policy = policy_.load();
    Database database = database_.open(Access::read);
    JudgedRun judged = runs_.judge(database, policy, Flagging::only_look);
    const Archive archive(database, policy.main_branch);
    Overview overview{std::string(kerf_version()), archive.runs(), judged.run, judged.heading,
                      wanted(database, archive, std::move(judged.comparisons))};

    const MatrixSource source = runs_.matrix_source(database, policy);
    overview.matrices =
        build_matrices(database, source, {MatrixKind::device, which_, device_}, policy);
    for (Matrix& matrix :
         build_matrices(database, source, {MatrixKind::driver, which_, driver_}, policy)) {
      if (matrix.columns.size() > 1) overview.matrices.push_back(std::move(matrix));
    }
    overview.histories = read_histories(database, archive, which_, runs_.testbed(), commit_ranks());
    if (overview.matrices.empty() && overview.histories.empty() && which_ != Selection())
      throw Error("no result matches --filter and --device");
    overview.sampled = sample_results(database, overview.comparisons, overview.histories);
    return overview;
  }

  // All cases are judged together, so that a filter changes no verdict.
  std::vector<Comparison> wanted(Database& database, const Archive& archive,
                                 std::vector<Comparison> comparisons) const {
    for (Comparison& each : comparisons)
      each.case_name = current_name(each.case_name, archive.decisions().renames);
    const Selector selector(which_);
    std::erase_if(comparisons, [&](const Comparison& each) {
      const ResultId result = each.result != 0 ? each.result : each.base_result;
      return !selector.wants(Case{each.case_name}) ||
             (!which_.devices.empty() && !selector.wants(read_result(database, result).device));
    });
    return comparisons;
  }

  RunChoice runs_;
  std::string out_ = "kerf.html";
  DatabaseOption database_;
  Selection which_;
  PolicyOptions policy_;
  std::optional<std::string> device_;
  std::optional<std::string> driver_;
};

}  // namespace

std::unique_ptr<Subcommand> make_report() { return std::make_unique<Report>(); }

}  // namespace kerf
