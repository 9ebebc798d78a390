// A family of cases as a plugin declares it, and its expansion into cases.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "core/case.hpp"

namespace kerf {

// One or more parameters that step together.
struct Axis {
  std::vector<std::string> names;
  std::vector<std::vector<std::string>> rows;
};

using ParamTest = std::function<bool(const std::vector<Param>&)>;

struct Tag {
  std::string name;
  ParamTest applies;  // empty: to every case
};

struct Family {
  std::string name;
  std::vector<Axis> axes;
  std::vector<ParamTest> constraints;
  std::vector<Tag> tags;
};

struct Point {
  Case definition;            // valid UTF-8 throughout
  std::vector<Param> params;  // exactly as the plugin gave them
};

// Throws Error if the axis is empty, repeats a name, or has one that the family has already.
void add_axis(Family& family, Axis axis);

bool is_overridden(const Family& family, const std::vector<ParamOverride>& overrides);

// The product of the axes, last axis fastest, less what a constraint rules out. Among parameters
// that step together, an overriding value selects the rows that hold it, or else enters every row.
std::vector<Point> expand(const Family& family, const std::vector<ParamOverride>& overrides);

}  // namespace kerf
