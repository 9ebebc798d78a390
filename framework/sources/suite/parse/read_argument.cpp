// Reads one entry of `args`.
#include "base/text.hpp"
#include "sources/suite/parse/reading.hpp"

namespace kerf::suite {
namespace {

void read_values(const yaml::Node* node, std::vector<Written>& values, Reading& reading) {
  for (const yaml::Node& item : reading.numbers(node)) {
    if (item.is_list()) {
      read_values(&item, values, reading);
    } else {
      values.push_back(reading.expression(&item));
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
      content.file = reading.pattern(&node);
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
  content.seed = reading.expression(keys.find("seed"));
  content.file = reading.pattern(keys.find("file"));
  if (!content.file.empty()) content.method = Method::file;
  return content;
}

void read_tolerance(const yaml::Node& node, Argument& argument, Reading& reading) {
  if (!node.is_map()) {
    argument.relative = reading.expression(&node);
    return;
  }
  const yaml::Keys keys = reading.keys(node, "tolerance");
  argument.relative = reading.expression(keys.find("relative"));
  argument.absolute = reading.expression(keys.find("absolute"));
  argument.equal_nan = keys.truth("equal_nan", false);
}

}  // namespace

Argument read_argument(const yaml::Node& node, std::size_t position, Reading& reading) {
  const yaml::Keys keys = reading.keys(node, "argument");
  Argument argument{.name = keys.text("name"), .place = keys.place()};
  if (argument.name.empty()) argument.name = fmt::format("arg#{}", position);
  argument.type = reading.pattern(&keys.need("type"));
  if (argument.type.empty()) keys.need("type").place.refuse("it needs one value");
  if (argument.type.text.ends_with('*')) reading.is_pyoclks = false;
  argument.dtype = reading.pattern(keys.find("dtype"));
  argument.shape = reading.sizes(keys.find("shape"));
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
  argument.offset = reading.expression(keys.find("offset"));
  if (argument.view.empty() && !argument.offset.empty())
    argument.offset.place.refuse("it needs `view`, the array that it counts into");
  for (const char* own : {"value", "shape", "reset", "expect", "save"}) {
    if (!argument.view.empty() && keys.find(own) != nullptr)
      keys.need(own).place.refuse("a view has none of its own; give it to " + argument.view);
  }
  argument.save = reading.pattern(keys.find("save"));
  argument.channels = reading.expression(keys.find("channels"));
  argument.normalized = keys.truth("normalized", false);
  argument.linear = keys.truth("linear", false);
  if (const yaml::Node* edge = keys.find("edge")) {
    argument.edge = edge->choice({"clamp", "border", "repeat", "mirror", "none"});
  }
  return argument;
}

}  // namespace kerf::suite
