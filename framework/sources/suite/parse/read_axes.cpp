// Reads a suite's axes, and tells which of them are settings to tune.
#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "sources/suite/parse/limits.hpp"
#include "sources/suite/parse/reading.hpp"

namespace kerf::suite {
namespace {

// Arithmetic is worked out. A lone literal stays as it is, as `1.0f` may be meant for a define.
std::string read_axis_value(const yaml::Node& node) {
  if (node.is_list() && !node.items.empty()) {
    std::vector<std::size_t> sizes;
    for (const yaml::Node& item : node.items)
      sizes.push_back(Scope({}).whole({item.text(), item.place}, 1));
    return spell_extent(sizes);
  }
  const std::string& text = node.text();
  const bool computes = !node.quoted && text.find_first_of("*/+<(") != std::string::npos;
  const auto value = computes ? constant_in(text) : std::nullopt;
  return value ? spell_number(*value) : text;
}

std::vector<std::vector<std::string>> read_range(const yaml::Node& node, Reading& reading) {
  const yaml::Keys keys = reading.keys(node, "range");
  const auto whole = [](const yaml::Node& each, std::size_t least) -> Number {
    return Scope({}).whole({each.text(), each.place}, least);
  };
  const Number times = keys.find("times") ? whole(keys.need("times"), 2) : 1;
  const Number step = keys.find("step") ? whole(keys.need("step"), 1) : 1;
  if (keys.find("times") && keys.find("step"))
    node.place.refuse("give `step` or `times`, not both");
  const Number last = whole(keys.need("to"), 0);
  std::vector<std::vector<std::string>> rows;
  for (Number value = whole(keys.need("from"), times > 1 ? 1 : 0); value <= last;) {
    if (++reading.axis_values > most_axis_values) {
      node.place.refuse(
          fmt::format("the ranges are above the limit of {} values", most_axis_values));
    }
    rows.push_back({spell_number(value)});
    value = times > 1 ? value * times : value + step;
  }
  return rows;
}

Sweep read_sweep(const yaml::Node& node, Reading& reading) {
  Sweep sweep{.place = node.place};
  for (const std::string& piece : split(node.place.key, ',')) sweep.names.push_back(trimmed(piece));
  if (sweep.names.empty() || !std::ranges::all_of(sweep.names, is_name)) {
    node.place.refuse("the name of an axis has letters, digits and _, and begins with no digit");
  }
  const std::size_t width = sweep.names.size();
  if (node.is_map() && width == 1) {
    sweep.rows = read_range(node, reading);
  } else {
    std::set<std::vector<std::string>> seen;
    for (const yaml::Node& item : reading.numbers(&node)) {
      std::vector<std::string> row;
      for (const yaml::Node& value : width == 1 ? std::span(&item, 1) : reading.numbers(&item)) {
        row.push_back(read_axis_value(value));
      }
      if (row.size() != width) item.place.refuse(fmt::format("each row needs {} values", width));
      if (seen.insert(row).second) sweep.rows.push_back(std::move(row));
    }
  }
  if (sweep.rows.empty()) node.place.refuse("the axis has no value");
  return sweep;
}

void add_names(std::set<std::string>& names, const std::vector<Written>& expressions) {
  for (const Written& each : expressions) {
    if (each.empty() || extent_in(each.text)) continue;
    for (std::string& name : names_in(each.text)) names.insert(std::move(name));
  }
}

void add_braced_names(std::set<std::string>& names, const Written& pattern) {
  with_braces_filled(pattern.text, [&](const std::string& inside) {
    add_names(names, {{inside}});
    return inside;
  });
}

}  // namespace

std::vector<Sweep> read_axes(const yaml::Node* node, std::vector<Sweep> axes, Reading& reading) {
  if (node == nullptr || node->is_null()) return axes;
  if (!node->is_map()) node->place.refuse("it must be a map from names to lists of values");
  for (const yaml::Node& item : node->items) {
    Sweep sweep = read_sweep(item, reading);
    std::erase_if(axes, [&](const Sweep& other) { return other.names == sweep.names; });
    axes.push_back(std::move(sweep));
    if (axes.size() > most_arguments) {
      node->place.refuse(fmt::format("they are above the limit of {}", most_arguments));
    }
  }
  return axes;
}

std::vector<std::string> tuning_axes(const Benchmark& benchmark) {
  std::set<std::string> of_groups;
  std::set<std::string> of_defines;
  for (const Step& step : benchmark.steps) {
    add_names(of_groups, step.local);
    add_braced_names(of_defines, step.definition);
    add_braced_names(of_defines, step.kernel);
  }
  std::set<std::string> of_work;
  std::set<std::string> of_scratch;  // a local size may set the number of partial results
  add_names(of_work, {benchmark.bytes, benchmark.flops});
  for (const Argument& argument : benchmark.arguments) {
    add_braced_names(of_work, argument.type);
    add_braced_names(of_work, argument.dtype);
    if (argument.value) add_braced_names(of_work, argument.value->file);
    if (argument.type.text.starts_with("local ")) continue;
    const bool is_data = argument.value && argument.value->method != Content::Method::constant;
    for (const Written& side : argument.shape) {
      add_names(is_data || is_name(side.text) ? of_work : of_scratch, {side});
    }
  }
  std::vector<std::string> tuning;
  for (const Sweep& sweep : benchmark.axes) {
    const auto any_in = [&](const std::set<std::string>& names) {
      return std::ranges::any_of(sweep.names,
                                 [&](const std::string& name) { return names.contains(name); });
    };
    if (!any_in(of_work) && (any_in(of_groups) || (any_in(of_defines) && !any_in(of_scratch)))) {
      tuning.insert(tuning.end(), sweep.names.begin(), sweep.names.end());
    }
  }
  return tuning;
}

}  // namespace kerf::suite
