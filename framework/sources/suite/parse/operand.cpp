// Works out how an argument is passed, its type and its shape.
#include <algorithm>

#include "base/suite_path.hpp"
#include "base/text.hpp"
#include "sources/suite/parse/data_file.hpp"
#include "sources/suite/parse/instance.hpp"
#include "sources/suite/parse/kernel_file.hpp"

namespace kerf::suite {
namespace {

std::optional<KernelSignature> matching_kernel(const Signatures& found, const Step& step) {
  for (const KernelSignature& kernel : found.kernels) {
    if ((is_shader_path(step.file.string()) ||
         kernel.name == trimmed(step.kernel.text.substr(0, step.kernel.text.find('<')))) &&
        kernel.parameters.size() == step.arguments.size())
      return kernel;
  }
  return std::nullopt;
}

// Throws Error for a source that cannot be read.
std::optional<KernelSignature> read_signature(const Step& step, const Scope& scope,
                                              const AskDevice& ask) {
  ProgramSource source = read_kernel_file(step.file, step.include, scope.text(step.definition));
  source.instance = scope.text(step.kernel);
  auto likely = matching_kernel(read_signatures(source), step);
  if (!ask || !likely) return likely;
  const std::string device = ask(source);
  try {
    if (auto exact = matching_kernel(read_signatures(source, device), step)) return exact;
    return likely;
  } catch (const Error&) {
    return likely;  // the build will tell whether that is a mistake or a lack of the device
  }
}

// Throws Error if the step's file has no kernel of its name.
void check_kernel_name(const Step& step, const Scope& scope) {
  if (is_shader_path(step.file.string())) return check_shader_arguments(step, scope);
  const std::string wanted = trimmed(step.kernel.text.substr(0, step.kernel.text.find('<')));
  const ProgramSource source =
      read_kernel_file(step.file, step.include, scope.text(step.definition));
  std::vector<std::string> names;
  for (const KernelSignature& kernel : read_signatures(source).kernels)
    names.push_back(kernel.name);
  if (std::ranges::count(names, wanted) > 0) return;
  throw Error("{} has no kernel named '{}'; {}", source.name, wanted, spelling_hint(wanted, names));
}

// Of the first parameter with a known type that gets this argument. `auto` takes a struct's too,
// and in a launch it cannot do without one.
std::optional<DataType> declared_type(const Benchmark& benchmark, std::size_t position,
                                      const Scope& scope, const AskDevice& ask, bool is_auto) {
  const Step* unmatched = nullptr;
  for (const Step* step : benchmark.all_steps()) {
    const auto passed = std::ranges::find(step->arguments, position);
    if (step->transform || passed == step->arguments.end()) continue;
    const auto kernel =
        is_auto && ask ? read_signature(*step, scope, ask) : signature_of(*step, scope, ask);
    // A setting that does not compile costs only its own case, when that is launched.
    if (!kernel && is_auto && !ask) return std::nullopt;
    if (!kernel) {
      unmatched = step;
      continue;
    }
    const Declared& declared = kernel->parameters[passed - step->arguments.begin()];
    refuse_handle(declared);
    if (declared.type) return declared.type;
    if (is_auto && declared.struct_type) return declared.struct_type;
  }
  if (!is_auto) return std::nullopt;
  if (unmatched != nullptr) check_kernel_name(*unmatched, scope);
  throw Error(
      "`auto` stands for a kernel's parameter of a scalar, vector or plain struct type, and '{}' "
      "goes to none; name its type",
      benchmark.arguments[position].name);
}

// What a shader says of the array, unless the suite does.
std::optional<Declared> declared_by_shader(const Benchmark& benchmark, std::size_t position,
                                           const Scope& scope) {
  for (const Step& step : benchmark.steps) {
    const auto passed = std::ranges::find(step.arguments, position);
    if (passed == step.arguments.end() || !is_shader_path(step.file.string())) continue;
    if (const auto shader = signature_of(step, scope))
      return shader->parameters[passed - step.arguments.begin()];
  }
  return std::nullopt;
}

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
  if (type.lane_bytes == 8 || type.lanes > 1 || !type.is_numpys() ||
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

}  // namespace

std::optional<KernelSignature> signature_of(const Step& step, const Scope& scope,
                                            const AskDevice& ask) {
  if (step.transform) return std::nullopt;
  try {
    return read_signature(step, scope, ask);
  } catch (const std::runtime_error&) {
    return std::nullopt;
  }
}

void check_shader_arguments(const Step& step, const Scope& scope) {
  ProgramSource source = read_kernel_file(step.file, step.include, scope.text(step.definition));
  source.instance = scope.text(step.kernel);
  std::vector<std::string> members;
  const Signatures found = read_signatures(source);
  for (const Declared& each : found.kernels.front().parameters) members.push_back(each.spelled);
  if (members.size() == step.arguments.size()) return;
  throw Error("{} takes {}, but got {}; in their order they are: {}", source.name,
              counted(members.size(), "argument"), step.arguments.size(), join(members, ", "));
}

DataType meant_type(const std::string& name, const std::optional<DataType>& declared,
                    const std::optional<Path>& file) {
  DataType number = numpy_type(name).value();
  DataType vector = opencl_type(name).value();
  if (declared == vector) return vector;
  if (declared && declared->has_lanes_of(number)) return number;
  if (const Layout layout = file ? read_layout(*file, {DataType::Kind::natural, 1}) : Layout();
      layout.offset > 0) {
    if (layout.type == number) return number;
    if (layout.type.has_lanes_of(vector) && layout.shape.size() > 1 &&
        layout.shape.back() == vector.lanes)
      return vector;
  }
  throw Error("'{}' may be NumPy's number or OpenCL's vector; write '{}' or '{}'", name,
              opencl_name(number), unambiguous_name(vector));
}

Operand make_operand(const Benchmark& benchmark, std::size_t position, const Scope& scope,
                     const AskDevice& ask) {
  const Argument& argument = benchmark.arguments[position];
  Operand operand{.argument = &argument, .seed = position + 1};
  const std::string type = trimmed(scope.text(argument.type));
  const std::optional<std::string> element = read_passing(operand, type);
  std::optional<Path> path;
  if (const Content* content = argument.file()) path = data_path(*content, scope, benchmark.folder);
  if (element && (element == "auto" || is_ambiguous(*element))) {
    operand.type = argument.type.place.blame([&] {
      const auto declared = declared_type(benchmark, position, scope, ask, element == "auto");
      if (element != "auto") return meant_type(*element, declared, path);
      operand.has_known_type = declared.has_value();
      return declared.value_or(DataType{.lane_bytes = sizeof(double)});
    });
  } else if (element) {
    operand.type = element_type(*element, argument.type.place);
    // CUDA's vector of three has no gap.
    const DataType dense{operand.type.kind, operand.type.lane_bytes, 3};
    if (operand.type.has_gap && declared_type(benchmark, position, scope, ask, false) == dense)
      operand.type = dense;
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
  if (!argument.shape.empty() || file) {
    operand.shape = argument.shape.empty() ? shape_in(*file, operand.type)
                                           : scope.sizes(argument.shape, 1, true);
  } else {
    const Declared declared = declared_by_shader(benchmark, position, scope).value_or(Declared());
    const DataType own = declared.type.value_or(declared.struct_type.value_or(operand.type));
    operand.shape = {std::max<std::size_t>(declared.count * own.bytes() / operand.type.bytes(), 1)};
  }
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
