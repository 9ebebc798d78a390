// Reads the calls of a suite's kernel: its own or its steps', the reference's, and their
// transformations.
#include <algorithm>
#include <numeric>

#include "sources/suite/parse/limits.hpp"
#include "sources/suite/parse/reading.hpp"
#include "sources/suite/parse/transformed.hpp"

namespace kerf::suite {
namespace {

std::span<const yaml::Node> bounded(const yaml::Node* list) {
  if (list != nullptr && list->list().size() > most_arguments) {
    list->place.refuse(fmt::format("they are above the limit of {}", most_arguments));
  }
  return items_of(list);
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
  if (step.kernel.text.find('<') != std::string::npos) reading.pattern(&name);
  if (keys.find("definition")) step.definition = reading.pattern(keys.find("definition"));
  if (keys.find("global_work_size")) {
    step.global = reading.sizes(keys.find("global_work_size"));
    step.local.clear();
  }
  if (keys.find("local_work_size")) step.local = reading.sizes(keys.find("local_work_size"));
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
  if (keys.find("kernel_file")) step.file = reading.existing(keys.need("kernel_file"));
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

}  // namespace

Transform read_transform(const yaml::Node& node, Reading& reading) {
  const yaml::Keys keys = reading.keys(node, "transform");
  Transform read{.inputs = texts_of(keys.find("inputs")),
                 .outputs = texts_of(keys.find("outputs")),
                 .scalars = texts_of(keys.find("scalars")),
                 .fused = reading.expression(keys.find("fused")),
                 .place = node.place};
  for (const yaml::Node& item : bounded(keys.find("connect"))) {
    read.connections.push_back(read_connection(item, reading));
  }
  if (const yaml::Node* types = keys.find("types")) {
    if (!types->is_map()) types->place.refuse("it must be a map from names to NumPy types");
    for (const yaml::Node& item : types->items) read.types[item.place.key] = reading.pattern(&item);
  }
  return read;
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
