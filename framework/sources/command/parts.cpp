#include "sources/command/parts.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/limits.hpp"
#include "base/metrics.hpp"
#include "base/program_cases.hpp"
#include "sources/imports/subjects.hpp"

namespace kerf::command {
namespace {

Case as_part(Case part, const Case& whole) {
  part.tags = whole.tags;
  std::erase(part.tags, program_tag);
  part.tags.push_back(std::string(part_tag) + whole.name);
  return part;
}

Attempt skipped(const std::string& reason) {
  return {.outcome = {.status = Status::skipped, .message = reason}};
}

Metric calls_of(std::uint64_t calls) {
  return {.name = calls_metric, .value = static_cast<double>(calls)};
}

}  // namespace

RunParts::RunParts(const Program& program, ProgramRun made)
    : run(std::move(made)), program_(program) {
  for (const tally::KernelTotals& each : run.traced.kernels) kernels_[case_of(each).name] = &each;
}

Case RunParts::case_of(const tally::KernelTotals& kernel) const {
  const Case& whole = program_.whole;
  Case part{.family = stem_of(whole) + "/" + kernel.name};
  if (has_tag(whole, program_tag)) part.params = whole.params;
  part.name = case_name(part.family, part.params) + "/" + kernel.grid;
  for (const std::string& size : split(kernel.grid, '/')) {
    const Param param{size.substr(0, size.find(':')), size.substr(size.find(':') + 1)};
    if (find_param(part.params, param.name) == nullptr) part.params.push_back(param);
  }
  part = as_part(std::move(part), whole);
  part.tags.emplace_back(kernel_tag);
  return part;
}

std::vector<Case> RunParts::cases() const {
  std::vector<Case> all;
  for (const ImportedLaunch& each : run.reported) {
    all.push_back(
        as_part(benchmark_case(program_.whole.name + "/" + each.case_name), program_.whole));
  }
  const std::span kernels(run.traced.kernels);
  for (const auto& each : kernels.first(std::min(kernels.size(), limits::kernels_in_program))) {
    // nvbench holds the stream with it while the host enqueues, so its time is the host's.
    if (program_.report_flag.empty() || each.name.find("block_stream") == std::string::npos)
      all.push_back(case_of(each));
  }
  return all;
}

std::string RunParts::why_untimed(const std::string& doubt) const {
  const tally::Totals& traced = run.traced;
  if (traced.commands == 0) return "it launched nothing";
  if (!doubt.empty()) return "the device's timer cannot be believed: " + doubt;
  if (2 * traced.untimed > traced.commands || traced.busy_ns == 0 ||
      traced.busy_ns > 1.1 * static_cast<double>(run.taken.count()))
    return "the device gave most of its commands no times, or untrue ones";
  return "";
}

Attempt RunParts::of_whole(Clock clock, const std::string& doubt) const {
  const tally::Totals& traced = run.traced;
  Attempt made{.outcome = {.warnings = run.warnings, .clock = clock, .metrics = run.figures},
               .samples = {{.wall_ns = run.taken.count()}}};
  LaunchOutcome& outcome = made.outcome;
  if (!run.figures.empty())
    outcome.context[figures_key] = program_.figures.empty() ? "report" : from_patterns;
  if (const std::string reason = traced.gap.empty() ? why_untimed(doubt) : traced.gap;
      !reason.empty()) {
    outcome.clock = Clock::wall;
    outcome.warnings.push_back("timed by the wall clock, as " + reason);
    return made;
  }
  made.samples[0].device_ns = traced.busy_ns;
  std::uint64_t calls = 0;
  for (const tally::KernelTotals& each : traced.kernels) calls += each.calls;
  outcome.metrics.insert(outcome.metrics.end(),
                         {calls_of(calls), own::command_sum.of(traced.sum_ns),
                          own::command_count.of(static_cast<double>(traced.commands))});
  if (100 * traced.untimed > traced.commands)
    outcome.warnings.emplace_back("some commands failed or never ended, and are not in its time");
  if (traced.kernels.size() > limits::kernels_in_program) {
    outcome.warnings.push_back(fmt::format("only its {} costliest kernels and grids are cases",
                                           limits::kernels_in_program));
  }
  return made;
}

Attempt RunParts::of_kernel(const Case& part, Clock clock, const std::string& doubt) const {
  const auto found = kernels_.find(part.name);
  if (found == kernels_.end()) return skipped("that run of the program did not launch it");
  if (const std::string reason = why_untimed(doubt); !reason.empty()) return skipped(reason);
  const tally::KernelTotals& kernel = *found->second;
  if (kernel.quantiles_ns.empty() || kernel.quantiles_ns[(kernel.quantiles_ns.size() - 1) / 2] == 0)
    return skipped("the device gave its calls no times");
  Attempt made{
      .outcome = {.clock = clock,
                  .metrics = {calls_of(kernel.calls), own::command_sum.of(kernel.sum_ns)}}};
  for (const auto& [metric, value] : {std::pair{&own::registers, kernel.dispatch.registers},
                                      {&own::local_bytes, kernel.dispatch.local_bytes}}) {
    if (value > 0)
      made.outcome.metrics.push_back(metric->of(static_cast<double>(value), kernel.name));
  }
  for (const double time : kernel.quantiles_ns) made.samples.push_back({.device_ns = time});
  return made;
}

Attempt RunParts::of_reported(const Case& part) const {
  const auto found = std::ranges::find(
      run.reported, part.name.substr(program_.whole.name.size() + 1), &ImportedLaunch::case_name);
  if (found == run.reported.end()) return skipped("its report lacks this benchmark");
  return {found->outcome, found->samples};
}

}  // namespace kerf::command
