// A family of cases as a plugin or a suite declares it, and its expansion into cases.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/case.hpp"

namespace kerf {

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

// Among parameters that step together, an overriding value selects the rows that hold it, or else
// enters every row.
void override_axes(Family& family, const std::vector<ParamOverride>& overrides);

// The product of the axes, last axis fastest, less what a constraint rules out.
std::vector<Point> expand(const Family& family);

// The first of those points that has this name, found without listing them.
std::optional<Point> find_point(const Family& family, std::string_view name);

}  // namespace kerf
