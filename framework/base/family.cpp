#include "base/family.hpp"

#include <algorithm>
#include <set>
#include <string_view>
#include <utility>

#include "base/error.hpp"
#include "base/limits.hpp"
#include "base/text.hpp"

namespace kerf {
namespace {

using Row = std::vector<std::string>;

std::size_t column_of(const Axis& axis, const std::string& name) {
  return std::find(axis.names.begin(), axis.names.end(), name) - axis.names.begin();
}

bool has_param(const Family& family, const std::string& name) {
  return std::ranges::any_of(
      family.axes, [&](const Axis& axis) { return column_of(axis, name) < axis.names.size(); });
}

Axis overridden(Axis axis, const ParamOverride& change) {
  const std::size_t column = column_of(axis, change.name);
  if (column == axis.names.size()) return axis;
  std::vector<Row> rows;
  std::set<Row> seen;
  for (const std::string& value : change.values) {
    const auto holds = [&](const Row& row) { return row[column] == value; };
    const bool listed = std::ranges::any_of(axis.rows, holds);
    for (Row row : axis.rows) {
      if (listed && !holds(row)) continue;
      row[column] = value;
      if (seen.insert(row).second) rows.push_back(std::move(row));
    }
  }
  axis.rows = std::move(rows);
  return axis;
}

std::vector<Param> point_at(const std::vector<Axis>& axes, std::size_t index, std::size_t points) {
  std::vector<Param> params;
  for (const Axis& axis : axes) {
    points /= axis.rows.size();
    const Row& row = axis.rows[index / points % axis.rows.size()];
    for (std::size_t column = 0; column < row.size(); ++column) {
      params.push_back({axis.names[column], row[column]});
    }
  }
  return params;
}

Case define(const Family& family, const std::vector<Param>& params) {
  Case definition{.name = case_name(family.name, params), .family = valid_utf8(family.name)};
  if (definition.name.size() > limits::name_bytes) {
    throw Error("the case name {} is above the limit of {} bytes", shortened(definition.name, 60),
                limits::name_bytes);
  }
  for (const Param& param : params) {
    definition.params.push_back({valid_utf8(param.name), valid_utf8(param.value)});
  }
  for (const Tag& tag : family.tags) {
    const std::string name = valid_utf8(tag.name);
    if (!has_tag(definition, name) && (!tag.applies || tag.applies(params))) {
      definition.tags.push_back(name);
    }
  }
  return definition;
}

bool is_allowed(const Family& family, const std::vector<Param>& params) {
  return std::ranges::all_of(family.constraints,
                             [&](const ParamTest& keep) { return keep(params); });
}

// As a case's name spells `part`, which nearly always is as it is.
bool take_start(std::string_view& name, std::string_view part) {
  const bool is_plain =
      std::ranges::all_of(part, [](unsigned char c) { return c > 0 && c < 0x80; });
  const std::string spelled = is_plain ? "" : valid_utf8(part);
  if (!is_plain) part = spelled;
  if (!name.starts_with(part)) return false;
  name.remove_prefix(part.size());
  return true;
}

// A value may begin with another, or hold a slash, so each row that fits is followed up.
bool read_params(const Family& family, std::size_t depth, std::string_view name,
                 std::vector<Param>& params) {
  if (depth == family.axes.size()) return name.empty() && is_allowed(family, params);
  const Axis& axis = family.axes[depth];
  for (const Row& row : axis.rows) {
    std::string_view rest = name;
    std::size_t column = 0;
    while (column < row.size() && take_start(rest, "/") && take_start(rest, axis.names[column]) &&
           take_start(rest, ":") && take_start(rest, row[column]))
      ++column;
    if (column < row.size()) continue;
    for (column = 0; column < row.size(); ++column)
      params.push_back({axis.names[column], row[column]});
    if (read_params(family, depth + 1, rest, params)) return true;
    params.resize(params.size() - row.size());
  }
  return false;
}

}  // namespace

void add_axis(Family& family, Axis axis) {
  if (axis.names.empty()) throw Error("{}: an axis has no name", family.name);
  if (axis.rows.empty()) throw Error("{}: axis {} has no values", family.name, axis.names.front());
  for (const std::string& name : axis.names) {
    if (name == cache_param) {
      throw Error("{}: the parameter name '{}' is kerf's own, for --cache", family.name, name);
    }
    if (has_param(family, name) || std::count(axis.names.begin(), axis.names.end(), name) > 1) {
      throw Error("{}: there are two parameters named {}", family.name, name);
    }
  }
  family.axes.push_back(std::move(axis));
}

bool is_overridden(const Family& family, const std::vector<ParamOverride>& overrides) {
  return std::ranges::any_of(
      overrides, [&](const ParamOverride& change) { return has_param(family, change.name); });
}

void override_axes(Family& family, const std::vector<ParamOverride>& overrides) {
  for (Axis& axis : family.axes) {
    for (const ParamOverride& change : overrides) axis = overridden(std::move(axis), change);
  }
}

std::optional<Point> find_point(const Family& family, std::string_view name) {
  std::vector<Param> params;
  if (!take_start(name, family.name) || !read_params(family, 0, name, params)) return std::nullopt;
  return Point{define(family, params), std::move(params)};
}

std::vector<Point> expand(const Family& family) {
  std::size_t points = 1;
  for (const Axis& axis : family.axes) {
    points *= axis.rows.size();
    if (points > limits::points_in_product) {
      throw Error(
          "{}: the product of its axes is above the limit of {} points; list explicit rows, or "
          "search them with `kerf tune`",
          family.name, limits::points_in_product);
    }
  }
  std::vector<Point> kept;
  for (std::size_t index = 0; index < points; ++index) {
    std::vector<Param> params = point_at(family.axes, index, points);
    if (!is_allowed(family, params)) continue;
    if (kept.size() == limits::cases_in_plugin) {
      throw Error("{}: its cases are above the limit of {} in one plugin", family.name,
                  limits::cases_in_plugin);
    }
    kept.push_back({define(family, params), std::move(params)});
  }
  return kept;
}

}  // namespace kerf
