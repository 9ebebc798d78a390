#include "sources/kernel_file/generated_suite.hpp"

#include <unistd.h>
#include <algorithm>
#include <map>
#include <set>
#include "base/error.hpp"
#include "base/spelling.hpp"
#include "base/suite_path.hpp"
#include "base/text.hpp"
#include "sources/kernel_file/inference.hpp"
#include "sources/kind.hpp"
#include "sources/suite/parse/instance.hpp"
#include "sources/suite/parse/suite_file.hpp"
#include "worker/compile/program_cache.hpp"

namespace kerf {
namespace {

// Only these cases are asked for, so those of another exec of the same kernel are not `missing`.
void select_only(const suite::Benchmark& benchmark, Selection& selection) {
  std::string pattern = exact_pattern(valid_utf8(benchmark.name));
  pattern.pop_back();
  for (const suite::Sweep& sweep : benchmark.axes) {
    const std::string& name = sweep.names.front();
    pattern += fmt::format("/{}:(?:(?!/\\w+:).)*", name);
    if (std::ranges::any_of(selection.params,
                            [&](const ParamOverride& change) { return change.name == name; })) {
      continue;
    }
    ParamOverride& own = selection.params.emplace_back(ParamOverride{name});
    for (const auto& row : sweep.rows) own.values.push_back(row.front());
  }
  if (selection.filter.empty()) selection.filter = pattern + "(/cache:cold)?(/load:sustained)?$";
}

// A mistake in the flags must show before a run is begun, whichever case of a sweep has it.
void check_cases(const suite::Benchmark& benchmark) {
  constexpr std::size_t most_checked = 1000;
  std::set<std::string> converted;
  for (std::size_t number = 0; number < most_checked; ++number) {
    const std::optional<suite::Scope> next = suite::nth_case(benchmark.axes, number);
    if (!next) return;
    const suite::Scope& scope = *next;
    if (!suite::is_wanted(benchmark, scope)) continue;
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

ExecSuite checked_suite(const Caller& caller, const ExecFlags& flags) {
  if (flags.file.empty()) throw Error("a kernel file is needed, as in `kerf exec add.cl`");
  if (is_suite_path(flags.file)) throw Error("{} is a suite; run it with `kerf run`", flags.file);
  ExecSuite made = infer_suite(flags);
  suite::check_names(made.benchmark);
  if (const auto first = suite::nth_case(made.benchmark.axes, 0); is_wanted(made.benchmark, *first))
    suite::checked_instance(made.benchmark, *first);
  if (!made.assumptions.empty()) caller.observer.note("assuming " + join(made.assumptions, " "));
  std::ranges::for_each(made.warnings, caller.observer.warn);
  return made;
}

// A kernel file needs the flags of `kerf exec` to become a suite.
class KernelFileKind final : public SourceKind {
  bool claims(const Path& file) const override {
    return file.extension() == ".cl" || language_of(file.string()) != Language::opencl;
  }
  std::string subject(const Path& file) const override { return "kernel file " + file.string(); }

  void list(Listing& listing, const ListRequest& /*request*/) const override {
    throw Error(
        "{} is a kernel file; time it with `kerf exec {}`, whose --emit-suite writes a suite for "
        "the other commands",
        listing.source, shell_word(listing.source));
  }
};

}  // namespace

GeneratedSuite::GeneratedSuite(const Caller& caller, const ExecFlags& flags, Selection& selection) {
  const ExecSuite made = checked_suite(caller, flags);
  check_cases(made.benchmark);
  prints_ = made.prints;
  guessed_ = made.guessed;
  const std::string yaml = suite::write_suite(
      made.benchmark, [](const Path& path) { return absolute(path).lexically_normal().string(); });
  selection.sources = {keep(caller.environment, yaml)};
  select_only(made.benchmark, selection);
}

void GeneratedSuite::explain(const Caller& caller, std::span<const Result> guarded,
                             std::span<const Result> timed) const {
  std::map<std::string, const Result*> unchecked;
  for (const Result& result : guarded) {
    if (result.status != Status::ok) unchecked[subject(result)] = &result;
  }
  bool may_have_overrun = false;
  for (const Result& result : timed) {
    const auto found = unchecked.find(subject(result));
    // On a GPU a bad address fails the case, and one that was built has its grid in the context.
    may_have_overrun = may_have_overrun || result.status == Status::crashed ||
                       result.status == Status::timeout ||
                       (result.status == Status::failed && result.context.contains("grid"));
    if (result.status != Status::ok || found == unchecked.end()) continue;
    may_have_overrun = may_have_overrun || is_broken(found->second->status);
    caller.observer.warn(fmt::format(
        "{} is timed, but not known to stay inside its arrays; with guard zones it ended as {}: {}",
        found->first, to_string(found->second->status), found->second->message));
  }
  if (!may_have_overrun || guessed_.empty()) return;
  caller.observer.note(
      fmt::format("kerf guessed the sizes {}; if the kernel reaches past the end of one, give it "
                  "with --shape NAME=SIZE",
                  join(guessed_, " ")));
}

// Named after its content: one command always has one source, two at once do not disturb each
// other, and the command that debugs a broken case still works afterwards.
std::string GeneratedSuite::keep(const Environment& environment, const std::string& yaml) {
  const Path cache = ProgramCache(environment).folder();
  Path folder = cache / "exec";
  std::error_code failure;
  if (!cache.empty()) create_directories(folder, failure);
  if (cache.empty() || access(folder.c_str(), W_OK) != 0) folder = scratch_.emplace().path();
  const Path path = folder / fmt::format("{:016x}.yaml", stable_hash(yaml));
  if (read_if_present(path) != trimmed(yaml)) replace_file(path, yaml);
  return path;
}

std::string portable_suite(const Caller& caller, const ExecFlags& flags, const Path& folder) {
  return suite::write_suite(checked_suite(caller, flags).benchmark, [&](const Path& path) {
    return (path.is_absolute() ? path : proximate(path, folder)).string();
  });
}

const SourceKind& kernel_file_kind = KernelFileKind();

}  // namespace kerf
