#include "verdict/explain/likeliest_cause.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "verdict/explain/code_diff.hpp"

namespace kerf {
namespace {

std::string from_to(const std::string& what, const ContextChange& change) {
  const auto shown = [](const std::string& value) {
    return value.empty() ? "(unset)" : shortened(value, 60);
  };
  return fmt::format("{}, from {} to {}", what, shown(change.before), shown(change.after));
}

std::string in_code(const Explanation& found, bool has_other_source) {
  if (const std::string place = first_change_in(found.source_diff); !place.empty())
    return "the source, in " + place;
  if (has_other_source) return "the kernel source";
  if (!found.code_changes.empty()) {
    const ContextChange& change = found.code_changes.front();
    return from_to("the " + join(split(change.key, '_'), " "), change);
  }
  return found.changed_files.empty() ? "" : "the file " + found.changed_files.front();
}

std::string in_driver(const Explanation& found) {
  std::vector<std::string> parts;
  for (const ContextChange& change : found.driver_changes) {
    parts.push_back(from_to(change.key.starts_with("env.")
                                ? "the driver's setting " + change.key.substr(4)
                            : change.key == "compiler" ? "the compiler"
                                                       : "the driver's version",
                            change));
  }
  return join(parts, ", and in ");
}

std::string in_machine(const Explanation& found) {
  for (const MetricChange& moved : found.comparison.moved) {
    const auto figures = [&] {
      return fmt::format("from {:.0f} to {:.0f}", moved.before, moved.after);
    };
    if (moved.name == own::gpu_other_processes.name)
      return "the number of other processes on the GPU, " + figures();
    if (moved.name == own::gpu_clock.name) return "the GPU's clock, " + figures() + " MHz";
  }
  const auto& others = found.other_changes;
  return others.empty() ? "" : from_to("the run's " + others.front().key, others.front());
}

}  // namespace

std::string likeliest_cause(const Explanation& found, bool has_other_source) {
  if (!found.base_run) return "There is no earlier result to hold it against.";
  const Comparison& judged = found.comparison;
  const std::string code = in_code(found, has_other_source);
  const std::string driver = in_driver(found);
  const std::string machine = in_machine(found);
  std::vector<std::string> changes{code, driver, machine};
  if (judged.cause == Cause::code) changes = {code.empty() ? "the build" : code};
  if (judged.cause == Cause::driver) changes = {driver};
  if (judged.cause == Cause::machine) changes = {machine};
  std::erase(changes, "");
  if (changes.empty() && judged.cause == Cause::machine)
    return "The likeliest cause is the machine: the build is not slower than the old one.";
  if (changes.empty() && !found.commits.empty())
    return "Nothing that kerf knows of changed but the commit, so look at the host's code.";
  if (changes.empty()) return "Nothing that kerf knows of changed.";
  if (judged.verdict == Verdict::unchanged && !judged.cause)
    return fmt::format("Its time is unchanged, despite a change in {}.", changes.front());
  const bool has_rival = !judged.cause && !code.empty() && !driver.empty();
  return fmt::format("The likeliest cause is a change in {}{}.", changes.front(),
                     has_rival ? "; but there is also one in " + driver : "");
}

}  // namespace kerf
