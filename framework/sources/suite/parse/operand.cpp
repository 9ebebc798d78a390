// Works out how an argument is passed, its type and its shape.
#include "base/nearest.hpp"
#include "base/text.hpp"
#include "sources/suite/parse/declarations.hpp"
#include "sources/suite/parse/instance.hpp"

namespace kerf::suite {
namespace {

DataType element_type(const std::string& name, const yaml::Place& place) {
  if (const auto type = opencl_type(name)) return *type;
  if (const auto type = numpy_type(name)) {
    place.refuse(fmt::format("'{}' is NumPy's name, for `dtype`; here it is '{}'", name,
                             opencl_name(*type)));
  }
  std::vector<std::string> names{"array", "auto", "image1d", "image2d", "image3d", "sampler"};
  for (const std::string& each : opencl_names()) names.push_back(each);
  place.refuse(fmt::format("'{}' is no type; {}", shortened(name, 60), spelling_hint(name, names)));
}

DataType named_dtype(const Written& dtype, const Scope& scope) {
  const std::string name = scope.text(dtype);
  if (const auto type = numpy_type(name)) return *type;
  dtype.place.refuse(fmt::format("'{}' is no NumPy type; {}", shortened(name, 60),
                                 spelling_hint(name, numpy_names())));
}

std::size_t image_dimensions(const std::string& type) {
  for (const std::size_t dimensions : {1U, 2U, 3U}) {
    const std::string name = fmt::format("image{}d", dimensions);
    if (type == name || type == name + "_t") return dimensions;
  }
  return 0;
}

// A file's last dimension may hold the lanes.
Dimensions shape_in(const Layout& file, const DataType& type) {
  Dimensions shape = file.shape;
  if (file.type.lanes == type.lanes) return shape;
  if (shape.size() > 1 && shape.back() * file.type.lanes == type.lanes) {
    shape.pop_back();
    return shape;
  }
  return {(count_of(shape, file.type) * file.type.lanes + type.lanes - 1) / type.lanes};
}

void set_channels(Operand& operand, std::size_t dimensions, const std::optional<Layout>& file,
                  const Scope& scope) {
  const Argument& argument = *operand.argument;
  std::size_t channels = 4;
  if (file && file->offset > 0) channels = file->shape.size() > dimensions ? file->shape.back() : 1;
  if (!argument.channels.empty()) channels = scope.whole(argument.channels, 1);
  if (channels != 1 && channels != 2 && channels != 4) {
    argument.place.refuse(fmt::format("an image has 1, 2 or 4 channels, not {}", channels));
  }
  const DataType& type = operand.type;
  if (type.lane_bytes == 8 || type.lanes > 1 ||
      (argument.normalized && (!type.is_integer() || type.lane_bytes > 2))) {
    argument.place.refuse(fmt::format("an image cannot hold {}{}; give it another `dtype`",
                                      argument.normalized ? "normalized " : "", numpy_name(type)));
  }
  operand.type.lanes = channels;
}

// The name of the elements' type; none if they have none, or it is left to `dtype`.
std::optional<std::string> read_passing(Operand& operand, std::string type) {
  if (image_dimensions(type) > 0) operand.passing = Passing::image;
  if (image_dimensions(type) > 0 || type == "array") return std::nullopt;
  if (type == "sampler" || type == "sampler_t") {
    operand.passing = Passing::sampler;
    return std::nullopt;
  }
  operand.passing = type.starts_with("local ") ? Passing::local
                    : type.ends_with('*')      ? Passing::buffer
                                               : Passing::scalar;
  if (type.ends_with('*')) type.pop_back();
  return trimmed(type.substr(operand.passing == Passing::local ? 6 : 0));
}

std::optional<Path> first_file(const Argument& argument, const Scope& scope, const Path& folder) {
  const Content* content = argument.file();
  return content == nullptr ? std::nullopt : std::optional(data_path(*content, scope, folder));
}

}  // namespace

Operand make_operand(const Argument& argument, const Scope& scope, const Path& folder,
                     const DeclaredType& declared) {
  Operand operand{.argument = &argument};
  const std::string type = trimmed(scope.text(argument.type));
  const std::optional<std::string> element = read_passing(operand, type);
  const std::optional<Path> path = first_file(argument, scope, folder);
  const yaml::Place& place = argument.type.place;
  if (element == "auto") {
    operand.type = place.blame(declared).value();
  } else if (element) {
    operand.type = is_ambiguous(*element)
                       ? place.blame([&] { return meant_type(*element, declared(), path); })
                       : element_type(*element, place);
  }
  if (!operand.is_memory() && (argument.expect || !argument.save.empty())) {
    argument.place.refuse("only an array or an image can be checked or saved");
  }
  if (operand.passing == Passing::scalar || operand.passing == Passing::sampler ||
      !argument.view.empty())
    return operand;
  if (!argument.dtype.empty()) {
    const DataType named = named_dtype(argument.dtype, scope);
    if (!element) operand.type = named;
    if (!named.has_lanes_of(operand.type)) {
      argument.dtype.place.refuse(
          fmt::format("{} contradicts the type {}; leave it out, or write `type: array`",
                      numpy_name(named), type));
    }
  }

  std::optional<Layout> file;
  if (path) {
    file = argument.file()->place.blame([&] { return read_layout(*path, operand.type); });
    const bool is_input = argument.value && argument.file() == &*argument.value;
    if (!element && argument.dtype.empty() && is_input) operand.type = file->type;
  }
  const std::size_t dimensions = image_dimensions(type);
  if (dimensions > 0) set_channels(operand, dimensions, file, scope);
  operand.shape = !argument.shape.empty() ? scope.sizes(argument.shape, 1, true)
                  : file                  ? shape_in(*file, operand.type)
                                          : Dimensions{1};
  if (dimensions > 0 && operand.shape.size() == dimensions + 1 &&
      operand.shape.back() == operand.type.lanes) {
    operand.shape.pop_back();
  }
  if (dimensions > 0 && operand.shape.size() != dimensions) {
    argument.place.refuse(fmt::format("the image '{}' needs a shape of {}", argument.name,
                                      counted(dimensions, "dimension")));
  }
  operand.count = argument.place.blame([&] { return count_of(operand.shape, operand.type); });
  operand.room = operand.count;
  return operand;
}

}  // namespace kerf::suite
