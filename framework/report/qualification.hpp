// A comparison of drivers, for a team and for a vendor.
#pragma once

#include <array>
#include <string>
#include <string_view>

#include "base/qualification.hpp"
#include "report/table.hpp"

namespace kerf {

enum class Counsel { take, hold, measure_again };

constexpr auto spellings(Counsel /*tag*/) {
  return std::to_array<std::string_view>({"take", "hold", "measure_again"});
}

struct DriverAdvice {
  Counsel counsel;
  std::string sentences;
};

// On a driver other than the first.
DriverAdvice advice_on(const Qualification& found, std::size_t driver);

// What is broken, and then what has changed from one driver to the next.
Table findings_table(const Qualification& found);

// The findings, the details in `broken`, each case's times, and the advice. Without `every_row`, it
// leaves out the times of a long list's unchanged cases.
std::string qualification_text(const Qualification& found, const std::string& broken,
                               bool every_row);

// The README of the folder that shows this verdict.
std::string reproducer_readme(const Qualification& found, const QualifiedCase& own,
                              const DriverVerdict& verdict);

}  // namespace kerf
