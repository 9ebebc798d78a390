// What the sides of one `ab` run have shown, case by case: as a rule, several drivers.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/comparison.hpp"

namespace kerf {

struct QualifiedDriver {
  std::string name;  // its version, and its side where that alone tells it from another
  std::string version;
  std::string file;  // as --icd gave it
};

// One metric of one case, under the driver at `to` against that at `from`.
struct DriverVerdict : Comparison {
  std::size_t from = 0;
  std::size_t to = 0;
};

struct QualifiedCase {
  std::string name;
  std::string device_name;
  std::vector<std::optional<Result>> results;  // one for each driver
  std::vector<DriverVerdict> verdicts;         // against the first driver under which it works
  std::vector<DriverVerdict> steps;            // the changes from one such driver to the next
  std::string reproducer;                      // the folder for the vendor, if there is one

  // Null if the case has no time under that driver, or is held against it.
  const DriverVerdict* time_under(std::size_t driver) const {
    for (const DriverVerdict& each : verdicts) {
      if (each.to == driver && each.metric == time_metric) return &each;
    }
    return nullptr;
  }
};

struct Qualification {
  std::vector<QualifiedDriver> drivers;
  std::vector<QualifiedCase> cases;

  std::vector<Comparison> comparisons() const {
    std::vector<Comparison> all;
    for (const QualifiedCase& each : cases)
      all.insert(all.end(), each.verdicts.begin(), each.verdicts.end());
    return all;
  }
};

}  // namespace kerf
