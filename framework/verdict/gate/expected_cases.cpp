#include "verdict/gate/expected_cases.hpp"

#include <algorithm>
#include <filesystem>
#include <string>

#include "base/program_cases.hpp"
#include "base/suite_path.hpp"

namespace kerf {
namespace {

// With no dots and no slash at its end, so that equal places have equal spellings.
std::filesystem::path plain_path(const std::string& source) {
  return ("." / std::filesystem::path(source) / "x").lexically_normal().parent_path();
}

std::string_view file_name_of(const Result& result) { return value_in(result.context, "plugin"); }

// Of the kinds that a folder yields.
bool names_a_file(const std::string& source) {
  return is_suite_path(source) || is_python_path(source) || source.ends_with(".so");
}

bool holds(const std::string& source, const Result& earlier) {
  const std::filesystem::path given = plain_path(source);
  const std::filesystem::path then = plain_path(earlier.source);
  if (given == then) return true;
  if (names_a_file(earlier.source)) return given == then.parent_path();
  return names_a_file(source) && given == then / file_name_of(earlier);
}

}  // namespace

bool should_have_run(const Selector& fresh_selector, const Run& fresh, const Run& earlier,
                     const Result& base) {
  // A kernel that has been replaced shows in its program's time.
  if (has_tag(base.definition, kernel_tag) &&
      compile_filter(fresh.selection.filter)(*whole_of(base.definition)))
    return false;
  // A value that only `--param` gave is not one of the plugin's own cases.
  const auto& repeated = fresh.selection.params;
  for (const ParamOverride& change : earlier.selection.params) {
    const bool again =
        std::ranges::any_of(repeated, [&](const auto& other) { return other.name == change.name; });
    if (!again && find_param(base.definition.params, change.name) != nullptr) return false;
  }
  const auto& devices = fresh.selection.devices;
  if (fresh.kind == RunKind::imported &&
      std::count(devices.begin(), devices.end(), device_name(base.device.id)) == 0) {
    return false;  // an import names its devices in full
  }
  // A family's new winner is a new case, which would otherwise pass however slow it is.
  const auto& winners = fresh.selection.winners;
  const auto is_of_family = [&](const ChosenCase& each) {
    return each.name.starts_with(base.definition.family + "/");
  };
  if (!earlier.selection.winners.empty() && std::ranges::any_of(winners, is_of_family)) {
    Selection widened = fresh.selection;
    widened.winners = earlier.selection.winners;
    return Selector(widened).covers(base.definition, base.device);
  }
  return fresh_selector.covers(base.definition, base.device);
}

SourceClaim claim_on_source(const Run& run,
                            const std::map<SeriesKey, std::vector<const Result*>>& results,
                            const Result& earlier,
                            const std::function<std::span<const Result>()>& earlier_results,
                            const Renames& renames) {
  for (const std::string& source : run.selection.sources) {
    if (holds(source, earlier)) return SourceClaim::asked_for;
  }
  SourceClaim claim = SourceClaim::unrelated;
  for (const Result& sibling : earlier_results()) {
    if (sibling.source != earlier.source) continue;
    const auto again = results.find(series_key(sibling, renames));
    if (again == results.end() || again->second.empty()) continue;
    if (file_name_of(sibling) == file_name_of(earlier) ||
        !names_a_file(again->second.front()->source))
      return SourceClaim::asked_for;
    claim = SourceClaim::left_out;
  }
  return claim;
}

}  // namespace kerf
