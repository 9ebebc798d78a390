// kerf exec: writes a suite for a kernel file, and runs that as `kerf run` does.
#include <unistd.h>

#include <algorithm>
#include <optional>
#include <set>

#include "compile/program_cache.hpp"
#include "console.hpp"
#include "core/error.hpp"
#include "core/suite_path.hpp"
#include "core/text.hpp"
#include "exec_suite.hpp"
#include "run_preface.hpp"
#include "runner/lanes.hpp"
#include "runner/machine_lock.hpp"
#include "subcommands.hpp"
#include "suite/instance.hpp"
#include "suite/outputs.hpp"
#include "suite/suite_file.hpp"
#include "suite_warnings.hpp"

namespace kerf {
namespace {

namespace fs = std::filesystem;

// Only these cases are asked for, so those of another exec of the same kernel are not `missing`.
void select_only(const suite::Benchmark& benchmark, Selection& selection) {
  std::string pattern = exact_pattern(valid_utf8(benchmark.name));
  pattern.pop_back();
  for (const suite::Sweep& sweep : benchmark.axes) {
    const std::string& name = sweep.names.front();
    pattern += fmt::format("/{}:(?:(?!/\\w+:).)*", name);
    if (std::any_of(selection.params.begin(), selection.params.end(),
                    [&](const ParamOverride& change) { return change.name == name; })) {
      continue;
    }
    ParamOverride& own = selection.params.emplace_back(ParamOverride{name});
    for (const auto& row : sweep.rows) own.values.push_back(row.front());
  }
  if (selection.filter.empty()) selection.filter = pattern + "(/cache:cold)?$";
}

// A mistake in the flags must show before a run is begun, whichever case of a sweep has it.
void check_cases(const suite::Benchmark& benchmark) {
  constexpr std::size_t most_checked = 1000;
  std::set<std::string> converted;
  for (std::size_t number = 0; number < most_checked; ++number) {
    std::vector<Param> params;
    std::size_t rest = number;
    for (const suite::Sweep& sweep : benchmark.axes) {
      params.push_back({sweep.names.front(), sweep.rows[rest % sweep.rows.size()].front()});
      rest /= sweep.rows.size();
    }
    if (rest > 0) return;
    const suite::Scope scope(params);
    for (const suite::Operand& operand : suite::checked_instance(benchmark, scope).operands) {
      const auto& value = operand.argument->value;
      if (!value || value->file.empty()) continue;
      const std::string path = scope.text(value->file);
      if (!converted.insert(path + suite::numpy_name(operand.type)).second) continue;
      suite::Array values = suite::make_content(*value, operand, scope, {});
      yaml::Place{.key = path}.blame([&] { suite::converted(std::move(values), operand.type); });
    }
    suite::check_saving(benchmark, scope);
  }
}

class ExecPreface final : public RunPreface {
  void declare(CommandLine& line, Selection& /*selection*/) override { flags_.declare(line); }

  bool choose_cases(Selection& selection) override {
    if (flags_.file.empty()) throw Error("a kernel file is needed, as in `kerf exec add.cl`");
    if (is_suite_path(flags_.file))
      throw Error("{} is a suite; run it with `kerf run`", flags_.file);
    const ExecSuite made = write_suite(flags_, [](const std::string& path) {
      return fs::absolute(path).lexically_normal().string();
    });
    const suite::SuiteFile checked = suite::read_suite_text(made.yaml, {});
    if (!made.assumptions.empty()) note("assuming " + join(made.assumptions, " "));
    if (!flags_.emit.empty()) {
      emit();
      return false;
    }
    check_cases(checked.benchmarks.front());
    prints_ = made.prints;
    selection.sources = {keep(made.yaml)};
    treat_as_generated(selection.sources.front());
    select_only(checked.benchmarks.front(), selection);
    return true;
  }

  // With paths from the suite's own folder, so that the two can move together.
  void emit() const {
    const bool to_stdout = flags_.emit == "-";
    if (!to_stdout && !is_suite_path(flags_.emit)) {
      throw Error("--emit-suite: {} must end in .yaml or .yml", flags_.emit);
    }
    const Path folder = to_stdout ? fs::current_path() : fs::absolute(flags_.emit).parent_path();
    const std::string yaml =
        write_suite(flags_, [&](const std::string& path) {
          return Path(path).is_absolute() ? path : fs::proximate(path, folder).string();
        }).yaml;
    if (to_stdout) return print(yaml);
    write_file(flags_.emit, yaml);
    note(fmt::format("wrote it; time it with `kerf run {}`", shell_word(flags_.emit)));
  }

  // Named after its content: one command always has one source, two at once do not disturb each
  // other, and the command that debugs a broken case still works afterwards.
  std::string keep(const std::string& yaml) {
    const Path cache = ProgramCache(current_environment()).folder();
    Path folder = cache / "exec";
    std::error_code failure;
    if (!cache.empty()) fs::create_directories(folder, failure);
    if (cache.empty() || access(folder.c_str(), W_OK) != 0) folder = scratch_.emplace().path();
    const Path path = folder / fmt::format("{:016x}.yaml", stable_hash(yaml));
    if (read_if_present(path) != trimmed(yaml)) {
      const Path draft = fmt::format("{}.{}", path.string(), getpid());
      write_file(draft, yaml);
      fs::rename(draft, path);
    }
    return path;
  }

  // One iteration of each case, which alone shows the kernel's printf. It has guard zones, since
  // the arrays' sizes may be guesses.
  void rehearse(const Plan& plan, MeasuringOptions& measuring) override {
    if (measuring.measure.launch.once) return;
    MeasureOptions options = measuring.measure;
    options.launch.once = options.launch.guard_zones = true;
    std::vector<Job> copies = plan.jobs;
    std::vector<Job*> jobs;
    jobs.reserve(copies.size());
    for (Job& job : copies) jobs.push_back(&job);
    const Descriptor lock =
        measuring.concurrent ? Descriptor() : lock_machine(current_environment(), note);
    Stations stations(options);
    measure_in_lanes(stations, {[](auto&&...) {}, [](auto&&...) {}}, jobs, {.launches = 1}, 1);
    if (prints_)
      warn("the kernel's printf is shown once, but runs, and is timed, in every iteration");
    if (std::any_of(copies.begin(), copies.end(), [](const Job& job) {
          return job.result.message.starts_with("a write outside buffer");
        })) {
      note("the kernel writes outside an array; give its size with --shape NAME=SIZE");
      measuring.measure.launch.guard_zones = true;
    }
  }

  ExecFlags flags_;
  std::optional<TemporaryFolder> scratch_;
  bool prints_ = false;
};

}  // namespace

std::unique_ptr<Subcommand> make_exec() { return make_run_with(std::make_unique<ExecPreface>()); }

}  // namespace kerf
