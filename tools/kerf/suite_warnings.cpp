#include "suite_warnings.hpp"

#include <set>

#include "console.hpp"
#include "core/suite_path.hpp"
#include "suite/suite_file.hpp"

namespace kerf {

void warn_of_suites(std::span<const Listing> listings) {
  static std::set<std::string> told;  // both sides of `kerf ab` may list one file
  for (const Listing& listing : listings) {
    const std::string& path = listing.plugin.plugin;
    if (!is_suite_path(path) || !told.insert(path).second) continue;
    for (const std::string& warning : suite::read_suite_file(path).warnings) warn(warning);
  }
}

}  // namespace kerf
