// A family's axes, and which of them are settings to choose among.
#pragma once

#include <string>
#include <vector>

#include "base/case.hpp"

namespace kerf {

// One or more parameters that step together.
struct Axis {
  std::vector<std::string> names;
  std::vector<std::vector<std::string>> rows;
  bool operator==(const Axis&) const = default;
};

struct FamilyAxes {
  std::string name;
  std::vector<Axis> axes;
  bool operator==(const FamilyAxes&) const = default;
};

// The parameters that the case's `tune:` tags name.
std::vector<std::string> tagged_settings(const Case& definition);

// The names that are taken for settings where a source does not say.
std::vector<std::string> usual_settings();

}  // namespace kerf
