#include "sources/suite/parse/reading.hpp"

#include <algorithm>
#include <numeric>
#include <set>

#include "base/add_absent.hpp"
#include "base/quantity.hpp"
#include "base/system/build_files.hpp"
#include "base/text.hpp"
#include "sources/suite/parse/limits.hpp"
#include "sources/suite/parse/transformed.hpp"
#include "worker/compile/options.hpp"

namespace kerf::suite {
namespace {

// Unlike a number, a text may be left empty.
Written text_in(const yaml::Node* node) {
  if (node == nullptr || node->is_null() || (node->is_scalar() && node->scalar.empty())) return {};
  return written_in(node);
}

// A list's items, with a warning if some seem to be the digits of one number.
std::span<const yaml::Node> read_numbers(const yaml::Node* node, Reading& reading) {
  std::string written;
  std::ptrdiff_t end = 0;
  for (const yaml::Node& item : items_of(node)) {
    if (!written.empty()) written += item.offset == end + 1 ? "," : ", ";
    written += item.is_scalar() && !item.quoted ? item.scalar : "other";
    end = item.offset + std::ssize(item.scalar);
  }
  if (const auto finding = find_grouped_digits(written))
    reading.warnings.add(node->place, *finding);
  return items_of(node);
}

std::vector<Written> read_sizes(const yaml::Node* node, Reading& reading) {
  if (items_of(node).size() > most_dimensions)
    node->place.refuse(fmt::format("the dimensions are above the limit of {}", most_dimensions));
  std::vector<Written> all;
  for (const yaml::Node& item : read_numbers(node, reading))
    all.push_back({trimmed(item.text()), item.place});
  return all;
}

std::size_t whole_in(const yaml::Node& node, std::size_t least) {
  return Scope({}).whole(written_in(&node), least);
}

std::string read_axis_value(const yaml::Node& node) {
  if (node.is_list() && !node.items.empty()) {
    std::vector<std::size_t> sizes;
    for (const yaml::Node& item : node.items) sizes.push_back(whole_in(item, 1));
    return spell_extent(sizes);
  }
  return node.quoted ? node.text() : axis_value(node.text());
}

std::vector<std::vector<std::string>> read_range(const yaml::Node& node, Reading& reading) {
  const yaml::Keys keys = reading.keys(node, "range");
  const Number times = keys.find("times") ? whole_in(keys.need("times"), 2) : 1;
  const Number step = keys.find("step") ? whole_in(keys.need("step"), 1) : 1;
  if (keys.find("times") && keys.find("step"))
    node.place.refuse("give `step` or `times`, not both");
  const Number last = whole_in(keys.need("to"), 0);
  std::vector<std::vector<std::string>> rows;
  for (Number value = whole_in(keys.need("from"), times > 1 ? 1 : 0); value <= last;) {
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
  const std::size_t width = sweep.names.size();
  if (node.is_map() && width == 1) {
    sweep.rows = read_range(node, reading);
  } else {
    std::set<std::vector<std::string>> seen;
    for (const yaml::Node& item : read_numbers(&node, reading)) {
      std::vector<std::string> row;
      for (const yaml::Node& value :
           width == 1 ? std::span(&item, 1) : read_numbers(&item, reading)) {
        row.push_back(read_axis_value(value));
      }
      if (row.size() != width) item.place.refuse(fmt::format("each row needs {} values", width));
      if (seen.insert(row).second) sweep.rows.push_back(std::move(row));
    }
  }
  if (sweep.rows.empty()) node.place.refuse("the axis has no value");
  return sweep;
}

void read_values(const yaml::Node* node, std::vector<Written>& values, Reading& reading) {
  for (const yaml::Node& item : read_numbers(node, reading)) {
    if (item.is_list()) {
      read_values(&item, values, reading);
    } else {
      values.push_back(written_in(&item));
    }
  }
}

Content read_content(const yaml::Node& node, Reading& reading) {
  using Method = Content::Method;
  Content content{.place = node.place};
  if (!node.is_map()) {
    if (node.scalar == "reference" && node.place.key == "expect") {
      content.method = Method::reference;
    } else if (node.scalar == "random" || node.scalar == "index") {
      content.method = node.scalar == "random" ? Method::random : Method::index;
    } else if (lower_case(node.scalar).ends_with(".npy")) {
      content.method = Method::file;
      content.file = written_in(&node);
    } else {
      read_values(&node, content.values, reading);
      if (content.values.empty()) node.place.refuse("it needs a value");
    }
    return content;
  }
  const yaml::Keys keys = reading.keys(node, "value");
  for (const char* spelling : {"generate", "method"}) {
    if (const yaml::Node* method = keys.find(spelling)) {
      content.method = static_cast<Method>(method->choice({"constant", "random", "index"}));
    }
  }
  read_values(keys.find("value"), content.values, reading);
  content.seed = written_in(keys.find("seed"));
  content.file = text_in(keys.find("file"));
  if (!content.file.empty()) content.method = Method::file;
  return content;
}

void read_tolerance(const yaml::Node& node, Argument& argument, Reading& reading) {
  if (!node.is_map()) {
    argument.relative = written_in(&node);
    return;
  }
  const yaml::Keys keys = reading.keys(node, "tolerance");
  argument.relative = written_in(keys.find("relative"));
  argument.absolute = written_in(keys.find("absolute"));
  argument.equal_nan = keys.truth("equal_nan", false);
}

Argument read_argument(const yaml::Node& node, std::size_t position, Reading& reading) {
  const yaml::Keys keys = reading.keys(node, "argument");
  Argument argument{.name = keys.text("name"), .place = keys.place()};
  if (argument.name.empty()) argument.name = fmt::format("arg#{}", position);
  argument.type = written_in(&keys.need("type"));
  argument.dtype = text_in(keys.find("dtype"));
  argument.shape = read_sizes(keys.find("shape"), reading);
  if (const yaml::Node* value = keys.find("value"); value != nullptr && !value->is_null()) {
    argument.value = read_content(*value, reading);
  }
  if (const yaml::Node* reset = keys.find("reset")) {
    argument.reset = reset->scalar == "auto" ? Argument::Reset::if_needed
                     : reset->truth()        ? Argument::Reset::always
                                             : Argument::Reset::never;
  }
  if (const yaml::Node* expect = keys.find("expect"))
    argument.expect = read_content(*expect, reading);
  if (const yaml::Node* tolerance = keys.find("tolerance"))
    read_tolerance(*tolerance, argument, reading);
  argument.view = keys.text("view");
  argument.offset = written_in(keys.find("offset"));
  if (argument.view.empty() && !argument.offset.empty())
    argument.offset.place.refuse("it needs `view`, the array that it counts into");
  for (const char* own : {"value", "shape", "reset", "expect", "save"}) {
    if (!argument.view.empty() && keys.find(own) != nullptr)
      keys.need(own).place.refuse("a view has none of its own; give it to " + argument.view);
  }
  argument.save = text_in(keys.find("save"));
  argument.channels = written_in(keys.find("channels"));
  argument.normalized = keys.truth("normalized", false);
  argument.linear = keys.truth("linear", false);
  if (const yaml::Node* edge = keys.find("edge")) {
    argument.edge = edge->choice(edge_names());
  }
  return argument;
}

std::span<const yaml::Node> bounded(const yaml::Node* list) {
  if (list != nullptr && list->list().size() > most_arguments) {
    list->place.refuse(fmt::format("they are above the limit of {}", most_arguments));
  }
  return items_of(list);
}

Connection read_connection(const yaml::Node& node, Reading& reading) {
  const yaml::Keys keys = reading.keys(node, "connection");
  Connection connection{.target = keys.need("to").text(),
                        .code = keys.text("code"),
                        .inputs = texts_of(keys.find("inputs")),
                        .outputs = texts_of(keys.find("outputs")),
                        .scalars = texts_of(keys.find("scalars")),
                        .place = keys.place()};
  if (connection.code.empty() == (keys.find("use") == nullptr)) {
    keys.place().refuse("a connection needs either `use` or `code`");
  }
  if (const yaml::Node* use = keys.find("use")) {
    const std::vector<std::string> names = shipped_transformations();
    connection.shipped = names[use->choice(names)];
  }
  return connection;
}

Transform read_transform(const yaml::Node& node, Reading& reading) {
  const yaml::Keys keys = reading.keys(node, "transform");
  Transform read{.inputs = texts_of(keys.find("inputs")),
                 .outputs = texts_of(keys.find("outputs")),
                 .scalars = texts_of(keys.find("scalars")),
                 .fused = written_in(keys.find("fused")),
                 .place = node.place};
  for (const yaml::Node& item : bounded(keys.find("connect"))) {
    read.connections.push_back(read_connection(item, reading));
  }
  if (const yaml::Node* types = keys.find("types")) {
    if (!types->is_map()) types->place.refuse("it must be a map from names to NumPy types");
    for (const yaml::Node& item : types->items) read.types[item.place.key] = written_in(&item);
  }
  return read;
}

// A name, or a whole argument that this step alone has.
std::size_t argument_for(const yaml::Node& node, std::vector<Argument>& arguments,
                         std::size_t declared, Reading& reading) {
  if (node.is_map()) {
    arguments.push_back(read_argument(node, arguments.size(), reading));
    return arguments.size() - 1;
  }
  std::vector<std::string> names;
  for (const Argument& each : std::span(arguments).first(declared)) names.push_back(each.name);
  if (std::count(names.begin(), names.end(), node.text()) > 1) {
    node.place.refuse(fmt::format("two arguments are named '{}'", node.text()));
  }
  return node.choice(names);
}

// What `keys` leaves out stays as it is in `step`.
void read_call(const yaml::Keys& keys, Step& step, Reading& reading) {
  const yaml::Node& name = keys.need("name");
  step.kernel = {name.text().substr(0, name.text().find('/')), name.place};
  if (keys.find("definition")) step.definition = text_in(keys.find("definition"));
  // The compiler would look for these from the working folder alone.
  for (const Path& folder : compile::read_options(step.definition.text).folders) {
    if (!reading.is_pyoclks && folder.is_relative())
      add_absent(step.include, {std::filesystem::absolute(in_build(reading.folder / folder))});
  }
  if (keys.find("global_work_size")) {
    step.global = read_sizes(keys.find("global_work_size"), reading);
    step.local.clear();
  }
  if (keys.find("local_work_size")) step.local = read_sizes(keys.find("local_work_size"), reading);
  step.transform.reset();
  if (keys.find("transform")) step.transform = read_transform(keys.need("transform"), reading);
}

void need_grid(const yaml::Keys& keys, const Step& step) {
  if (step.global.empty()) keys.need("global_work_size").place.refuse("it needs a size");
}

Step read_step(const yaml::Node& node, Step step, Benchmark& benchmark, Reading& reading) {
  const yaml::Keys keys = reading.keys(node, "step");
  read_call(keys, step, reading);
  need_grid(keys, step);
  if (keys.find("kernel_file")) reading.find_kernel_file(keys.need("kernel_file"), step);
  if (keys.find("args") == nullptr) return step;
  const std::size_t declared = step.arguments.size();
  step.arguments.clear();
  for (const yaml::Node& item : bounded(keys.find("args"))) {
    step.arguments.push_back(argument_for(item, benchmark.arguments, declared, reading));
  }
  return step;
}

void check_reference(const yaml::Node* reference, const std::vector<Argument>& arguments) {
  const auto user = std::ranges::find_if(arguments, [](const Argument& each) {
    return each.expect && each.expect->method == Content::Method::reference;
  });
  if (reference != nullptr && user == arguments.end()) {
    reference->place.refuse("it checks nothing; give its outputs `expect: reference`");
  }
  if (reference == nullptr && user != arguments.end()) {
    user->expect->place.refuse("the kernel has no `reference`");
  }
}

}  // namespace

const std::map<std::string, yaml::KeySet>& key_sets() {
  static const std::map<std::string, yaml::KeySet> sets{
      {"suite",
       {"a suite", {"suite_name", "kernel_file", "kernels", "timer", "include", "axes", "pad"}}},
      {"program",
       {"a suite with a command",
        {"suite_name", "command", "name", "axes", "where", "env", "figures", "tags"}}},
      {"figure", {"a figure", {"name", "pattern", "unit", "better"}}},
      {"timer", {"a timer", {"prefix", "warmup", "repeat"}}},
      {"kernel",
       {"a kernel",
        {"name", "suffix", "definition", "global_work_size", "local_work_size", "args", "axes",
         "where", "tune", "steps", "reference", "transform", "bytes", "flops", "show", "tags",
         "timing"}}},
      {"step",
       {"a step",
        {"name", "kernel_file", "definition", "global_work_size", "local_work_size", "args",
         "transform"}}},
      {"argument",
       {"an argument",
        {"name", "type", "dtype", "shape", "value", "reset", "expect", "tolerance", "save",
         "channels", "normalized", "linear", "edge", "view", "offset"}}},
      {"value", {"a value", {"method", "generate", "value", "seed", "file"}}},
      {"tolerance", {"a tolerance", {"relative", "absolute", "equal_nan"}}},
      {"range", {"a range", {"from", "to", "step", "times"}}},
      {"transform", {"a transform", {"inputs", "outputs", "scalars", "connect", "types", "fused"}}},
      {"connection", {"a connection", {"to", "use", "code", "inputs", "outputs", "scalars"}}}};
  return sets;
}

bool has_command(const yaml::Node& suite) {
  return suite.is_map() && std::ranges::any_of(suite.items, [](const yaml::Node& item) {
           return item.place.key == "command";
         });
}

std::string shown_path(const std::string& path) {
  const std::string near = Path(path).lexically_proximate(std::filesystem::current_path());
  return near.starts_with("..") ? path : near;
}

std::span<const yaml::Node> items_of(const yaml::Node* node) {
  if (node == nullptr || node->is_null()) return {};
  return node->is_list() ? std::span(node->items) : std::span(node, 1);
}

std::vector<std::string> texts_of(const yaml::Node* node) {
  std::vector<std::string> texts;
  for (const yaml::Node& item : items_of(node)) texts.push_back(item.text());
  return texts;
}

Written written_in(const yaml::Node* node) {
  return node == nullptr ? Written() : Written{node->text(), node->place};
}

// pyoclk's own examples have stray keys, so in its dialect these can only warn.
yaml::Keys Reading::keys(const yaml::Node& map, const char* kind) {
  return {map, key_sets().at(kind), is_pyoclks ? &warnings : nullptr};
}

// pyoclk looks in the working folder.
void Reading::find_kernel_file(const yaml::Node& node, Step& step) const {
  const Path name = node.text();
  std::error_code absent;
  const bool is_here = is_pyoclks && exists(in_build(name), absent);
  step.file = node.place.blame([&] { return locate(name, is_here ? Path() : folder); });
  step.file_beside = exists(folder / name, absent) ? folder / name : step.file;
}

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

void read_steps(const yaml::Keys& kernel, const Step& base, Benchmark& benchmark,
                Reading& reading) {
  for (const yaml::Node& item : bounded(&kernel.need("args"))) {
    benchmark.arguments.push_back(read_argument(item, benchmark.arguments.size(), reading));
  }
  Step own = base;
  own.arguments.resize(benchmark.arguments.size());
  std::iota(own.arguments.begin(), own.arguments.end(), 0);
  read_call(kernel, own, reading);
  for (const yaml::Node& item : bounded(kernel.find("steps"))) {
    if (own.transform) own.transform->place.refuse("with `steps`, it belongs to one of them");
    benchmark.steps.push_back(read_step(item, own, benchmark, reading));
  }
  if (benchmark.steps.empty()) {
    need_grid(kernel, own);
    benchmark.steps.push_back(own);
  }
  const yaml::Node* reference = kernel.find("reference");
  if (reference != nullptr) {
    own.local.clear();  // a plain kernel should not depend on the setting under test
    benchmark.reference = read_step(*reference, own, benchmark, reading);
  }
  check_reference(reference, benchmark.arguments);
}

}  // namespace kerf::suite
