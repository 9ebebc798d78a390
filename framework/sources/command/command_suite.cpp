// The suites of a YAML file that have a `command` in place of a `kernel_file`.
#include <algorithm>

#include "base/family.hpp"
#include "base/program_cases.hpp"
#include "base/system/text_file.hpp"
#include "sources/command/listing.hpp"
#include "sources/suite/parse/limits.hpp"
#include "sources/suite/parse/reading.hpp"

namespace kerf::command {
namespace {

using suite::items_of;

std::vector<FigurePattern> read_patterns(const yaml::Node* list, suite::Reading& reading) {
  std::vector<FigurePattern> figures;
  for (const yaml::Node& node : items_of(list)) {
    const yaml::Keys keys = reading.keys(node, "figure");
    const std::string name = valid_utf8(keys.need("name").text());
    if (name.empty() ||
        std::ranges::any_of(figures, [&](const auto& other) { return other.metric.name == name; }))
      keys.need("name").place.refuse("each figure needs a name of its own");
    const yaml::Node& pattern = keys.need("pattern");
    pattern.place.blame([&] { return first_groups(pattern.text(), ""); });
    const std::string unit = valid_utf8(keys.text("unit"));
    const yaml::Node* given = keys.find("better");
    const auto better = given != nullptr ? static_cast<Better>(given->choice({"lower", "higher"}))
                                         : direction_of(unit);
    if (!better) keys.place().refuse("say whether `better` is lower or higher");
    figures.push_back({{name, unit, *better}, pattern.text()});
  }
  return figures;
}

Family read_family(const yaml::Keys& keys, suite::Reading& reading) {
  const yaml::Node& words = keys.need("command");
  if (!words.is_list() || words.items.empty())
    words.place.refuse("it must be a list of the program and its arguments, as in [./app, -n, 20]");
  Family family{.name = keys.text("name"), .tags = {{program_tag}}};
  if (family.name.empty()) family.name = Path(words.items[0].text()).filename();
  for (const suite::Sweep& sweep : suite::read_axes(keys.find("axes"), {}, reading))
    sweep.place.blame([&] { add_axis(family, {sweep.names, sweep.rows}); });
  for (const std::string& tag : suite::texts_of(keys.find("tags"))) family.tags.push_back({tag});
  for (const yaml::Node& condition : items_of(keys.find("where"))) {
    family.constraints.emplace_back([&](const std::vector<Param>& params) {
      return suite::Scope(params).number(suite::written_in(&condition)) != 0;
    });
  }
  return family;
}

void add_points(const yaml::Node& node, const Listing& listing, const ListRequest& request,
                std::vector<Program>& programs) {
  suite::Reading reading;
  const yaml::Keys keys = reading.keys(node, "program");
  Family family = read_family(keys, reading);
  override_axes(family, request.overrides);
  const std::vector<FigurePattern> figures = read_patterns(keys.find("figures"), reading);
  const yaml::Node* variables = keys.find("env");
  if (variables != nullptr && !variables->is_map())
    variables->place.refuse("it must be a map from names to values");
  for (const Point& point : expand(family)) {
    if (std::ranges::any_of(programs, [&](const Program& other) {
          return other.whole.name == point.definition.name;
        }))
      keys.place().refuse(
          fmt::format("an earlier command is named {} too; give one a `name`", family.name));
    Program& program = programs.emplace_back(Program{
        .whole = point.definition, .folder = Path(listing.path).parent_path(), .figures = figures});
    const suite::Scope scope(point.params);
    for (const yaml::Node& each : variables == nullptr ? items_of(nullptr) : variables->items)
      program.variables[each.place.key] = scope.text(suite::written_in(&each));
    for (const yaml::Node& each : keys.need("command").items)
      program.words.push_back(scope.text(suite::written_in(&each)));
  }
}

// None if it cannot be read, which the reader of its kernels will then say.
std::vector<yaml::Node> documents_of(const std::string& path) {
  try {
    return yaml::load(read_text_file(path, suite::most_suite_bytes), suite::shown_path(path));
  } catch (const Error&) {
    return {};
  }
}

}  // namespace

void list_suite(Listing& listing, const ListRequest& request,
                const std::function<void()>& list_kernels) {
  const std::vector<yaml::Node> documents = documents_of(listing.path);
  std::vector<Program> programs;
  std::size_t commands = 0;
  std::size_t suites = 0;
  try {
    for (const yaml::Node& document : documents) {
      for (const yaml::Node& node : items_of(&document)) {
        ++suites;
        if (!suite::has_command(node)) continue;
        ++commands;
        add_points(node, listing, request, programs);
      }
    }
  } catch (const Error& error) {
    throw WorkerFault(Status::failed, error.what());
  }
  if (commands == 0 || commands < suites) list_kernels();
  if (commands > 0) add_commands(listing, std::move(programs), request);
}

}  // namespace kerf::command
