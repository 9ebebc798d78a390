// What follows from a benchmark as it is written, whether a file or a command line gave it.
#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "sources/suite/parse/model.hpp"

namespace kerf::suite {
namespace {

// The names that some texts use. Its functions throw Error, with the place, for bad syntax.
struct UsedNames {
  std::map<std::string, yaml::Place> places;

  void add(const Written& expression) {
    if (expression.empty() || extent_in(expression.text) || expression.text == "auto") return;
    for (const std::string& name :
         expression.place.blame([&] { return names_in(expression.text); }))
      places.try_emplace(name, expression.place);
  }

  void add(const std::vector<Written>& expressions) {
    for (const Written& each : expressions) add(each);
  }

  void add_braced(const Written& pattern) {
    with_braces_filled(pattern.text, [&](const std::string& inside) {
      add(Written{inside, pattern.place});
      return inside;
    });
  }

  bool has_any(const Sweep& sweep) const {
    return std::ranges::any_of(sweep.names,
                               [&](const std::string& name) { return places.contains(name); });
  }
};

UsedNames names_used_by(const Benchmark& benchmark) {
  UsedNames used;
  // Without axes, braces can only be C's, as they are to pyoclk.
  const auto add_patterns = [&](const std::vector<Written>& patterns) {
    if (benchmark.axes.empty()) return;
    for (const Written& each : patterns) used.add_braced(each);
  };
  for (const Argument& each : benchmark.arguments) add_patterns({each.save});
  used.places.erase("device");
  for (const Argument& each : benchmark.arguments) {
    add_patterns({each.type, each.dtype});
    used.add(each.shape);
    used.add({each.relative, each.absolute, each.offset, each.channels});
    for (const Content* content : each.contents()) {
      add_patterns({content->file});
      used.add(content->values);
      used.add(content->seed);
    }
  }
  for (const Step* step : benchmark.all_steps()) {
    add_patterns({step->kernel, step->definition});
    used.add(step->global);
    used.add(step->local);
    if (!step->transform) continue;
    used.add(step->transform->fused);
    for (const auto& entry : step->transform->types) add_patterns({entry.second});
  }
  used.add({benchmark.bytes, benchmark.flops, benchmark.show});
  return used;
}

}  // namespace

std::vector<const Content*> Argument::contents() const {
  std::vector<const Content*> all;
  if (value) all.push_back(&*value);
  if (expect) all.push_back(&*expect);
  return all;
}

const Content* Argument::file() const {
  for (const Content* each : contents()) {
    if (each->method == Content::Method::file) return each;
  }
  return nullptr;
}

std::vector<const Step*> Benchmark::all_steps() const {
  std::vector<const Step*> all;
  for (const Step& step : steps) all.push_back(&step);
  if (reference) all.push_back(&*reference);
  return all;
}

std::string family_name(const std::string& prefix, std::string kernel, const std::string& suffix) {
  // The axes in a template's arguments come into the name anyway.
  if (const auto open = kernel.find('<'), close = kernel.rfind('>');
      open < close && close != std::string::npos && kernel.find('{', open) < close)
    kernel.erase(open, close + 1 - open);
  std::vector<std::string> parts{prefix, kernel, suffix};
  std::erase(parts, "");
  return join(parts, ".");
}

std::string axis_value(const std::string& text) {
  const bool computes = text.find_first_of("*/+<(") != std::string::npos;
  const auto value = computes ? constant_in(text) : std::nullopt;
  return value ? spell_number(*value) : text;
}

std::vector<std::string> axis_names(const std::vector<Sweep>& axes) {
  std::vector<std::string> names;
  for (const Sweep& sweep : axes) names.insert(names.end(), sweep.names.begin(), sweep.names.end());
  return names;
}

std::optional<Scope> nth_case(const std::vector<Sweep>& axes, std::size_t number) {
  std::vector<Param> params;
  for (const Sweep& sweep : axes) {
    for (std::size_t at = 0; at < sweep.names.size(); ++at)
      params.push_back({sweep.names[at], sweep.rows[number % sweep.rows.size()][at]});
    number /= sweep.rows.size();
  }
  return number == 0 ? std::optional(Scope(params)) : std::nullopt;
}

std::vector<const Sweep*> check_names(const Benchmark& benchmark) {
  UsedNames used = names_used_by(benchmark);
  std::vector<const Sweep*> unused;
  std::set<std::string> taken{cache_param, "device", "auto"};
  for (const Sweep& sweep : benchmark.axes) {
    if (sweep.names.empty() || !std::ranges::all_of(sweep.names, is_name))
      sweep.place.refuse("the name of an axis has letters, digits and _, and begins with no digit");
    for (const std::string& name : sweep.names) {
      if (!taken.insert(name).second)
        sweep.place.refuse(fmt::format("the name '{}' is taken; choose another", name));
    }
    if (sweep.rows.size() > 1 && !used.has_any(sweep)) unused.push_back(&sweep);
  }
  used.add(benchmark.where);
  const std::vector<std::string> axes = axis_names(benchmark.axes);
  for (const auto& [name, place] : used.places) {
    if (std::ranges::count(axes, name) == 0)
      place.refuse(
          fmt::format("'{}' is no axis; {}", shortened(name, 60), spelling_hint(name, axes)));
  }
  return unused;
}

std::vector<std::string> tuning_axes(const Benchmark& benchmark) {
  UsedNames of_groups;
  UsedNames of_defines;
  for (const Step& step : benchmark.steps) {
    of_groups.add(step.local);
    of_defines.add_braced(step.definition);
    of_defines.add_braced(step.kernel);
  }
  UsedNames of_work;
  UsedNames of_scratch;  // a local size may set the number of partial results
  of_work.add(benchmark.bytes);
  of_work.add(benchmark.flops);
  for (const Argument& argument : benchmark.arguments) {
    of_work.add_braced(argument.type);
    of_work.add_braced(argument.dtype);
    if (argument.value) of_work.add_braced(argument.value->file);
    if (argument.type.text.starts_with("local ")) continue;
    const bool is_data = argument.value && argument.value->method != Content::Method::constant;
    for (const Written& side : argument.shape)
      (is_data || is_name(side.text) ? of_work : of_scratch).add(side);
  }
  std::vector<Sweep> tuning = benchmark.axes;
  std::erase_if(tuning, [&](const Sweep& sweep) {
    const bool is_define = of_defines.has_any(sweep) && !of_scratch.has_any(sweep);
    return of_work.has_any(sweep) || !(of_groups.has_any(sweep) || is_define);
  });
  return axis_names(tuning);
}

}  // namespace kerf::suite
