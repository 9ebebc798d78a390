#include "suite_warnings.hpp"

#include <algorithm>
#include <set>

#include "console.hpp"
#include "core/suite_path.hpp"
#include "formats/text_file.hpp"
#include "suite/doubts.hpp"
#include "suite/limits.hpp"
#include "suite/suite_file.hpp"

namespace kerf {
namespace {

Path& generated_suite() {
  static Path path;
  return path;
}

suite::SuiteFile read_listed_suite(const std::string& path) {
  std::error_code absent;
  if (!std::filesystem::equivalent(path, generated_suite(), absent))
    return suite::read_suite_file(path);
  return suite::read_suite_text(read_text_file(path, suite::most_suite_bytes), {});
}

}  // namespace

void warn_of_suites(std::span<const Listing> listings) {
  static std::set<std::string> told;  // both sides of `kerf ab` may list one file
  for (const Listing& listing : listings) {
    const std::string& path = listing.plugin.plugin;
    if (!is_suite_path(path) || !told.insert(path).second) continue;
    const suite::SuiteFile file = read_listed_suite(path);
    for (const auto& warnings : {file.warnings, suite::find_shadows(file, listing.cases),
                                 suite::find_doubts(file, listing.cases)}) {
      for (const std::string& warning : warnings) warn(warning);
    }
  }
}

void treat_as_generated(const std::string& path) { generated_suite() = path; }

void refuse_shadowed_files(std::span<const Listing> side, std::span<const Listing> other_side) {
  for (const Listing& listing : side) {
    const std::string& path = listing.plugin.plugin;
    const auto is_same = [&](const Listing& other) { return other.plugin.plugin == path; };
    if (!is_suite_path(path) || std::any_of(other_side.begin(), other_side.end(), is_same))
      continue;
    const auto shadows = suite::find_shadows(read_listed_suite(path), listing.cases);
    if (shadows.empty()) continue;
    throw Error(
        "the sides might time the same thing: {}; run kerf from a folder that has no such file, "
        "such as the one above both sides",
        shadows.front());
  }
}

}  // namespace kerf
