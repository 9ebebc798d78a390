#include "sources/kernel_file/data.hpp"

#include "base/error.hpp"
#include "base/nearest.hpp"
#include "sources/suite/parse/declarations.hpp"
#include "sources/suite/parse/instance.hpp"

namespace kerf {
namespace {

using suite::DataType;

// Not `float` and `int`, which are OpenCL's here.
std::optional<DataType> sized_numpy_type(const std::string& name) {
  const auto type = suite::numpy_type(name);
  return type && suite::numpy_name(*type) == name ? type : std::nullopt;
}

DataType given_type(std::string name, const suite::Declared& declared,
                    const std::optional<Path>& file) {
  std::erase(name, '*');
  // No image has eight channels.
  if (suite::is_ambiguous(name) && declared.kind != ArgumentKind::image) {
    return yaml::Place{.key = "--type"}.blame(
        [&] { return suite::meant_type(name, declared.type, file); });
  }
  if (const auto type = sized_numpy_type(name)) return *type;
  if (const auto type = suite::opencl_type(name)) return *type;
  throw Error("--type: '{}' is no type; {}", name, spelling_hint(name, suite::opencl_names()));
}

void settle_image(ExecData& data, DataType stored, bool is_given, bool has_channels) {
  if (stored.lane_bytes == 8 && !is_given) stored.lane_bytes = 4;
  data.dtype = suite::numpy_name(stored);
  if (has_channels) data.channels = std::to_string(stored.lanes);
  data.normalized = stored.is_integer() && !data.declared.type->is_integer();
}

// A .npy file without a column for each field, or of bytes, is the struct's memory as it is.
bool fills_fields(const std::optional<std::string>& file, const DataType& type) {
  if (!file) return true;
  const suite::Layout layout = suite::read_layout(*file, {DataType::Kind::natural, 1});
  return layout.offset == 0 ||
         (layout.type.bytes() > 1 && layout.shape.size() > 1 && layout.shape.back() == type.lanes);
}

suite::Dimensions shape_of_file(const ExecData& data, const std::string& file) {
  const suite::Argument argument{
      .name = data.declared.name,
      .type = {data.type()},
      .dtype = {data.dtype},
      .value = suite::Content{.method = suite::Content::Method::file, .file = {file}},
      .channels = {data.channels}};
  return suite::make_operand(argument, suite::Scope({}), {}, [&] { return data.declared.type; })
      .shape;
}

}  // namespace

std::string ExecData::type() const {
  if (declared.kind == ArgumentKind::sampler) return "sampler";
  if (declared.kind == ArgumentKind::image)
    return fmt::format("image{}d", declared.image_dimensions);
  if (declared.kind == ArgumentKind::value) return element;
  if (declared.kind == ArgumentKind::local) return "local " + element + "*";
  return dtype.empty() ? element + "*" : "array";
}

std::optional<std::string> file_in(const std::string& value) {
  if (value.starts_with('@')) return value.substr(1);
  const auto pieces = listed_in(value);
  if (pieces.empty() || suite::constant_in(pieces[0]) || value.starts_with("random:") ||
      value == "random" || value == "index") {
    return std::nullopt;
  }
  const std::string extension = Path(value).extension();
  std::error_code absent;
  const bool is_file = (extension.size() > 1 && suite::is_name(extension.substr(1))) ||
                       std::filesystem::is_regular_file(value, absent);
  return is_file ? std::optional(value) : std::nullopt;
}

ExecData find_data(const suite::Declared& declared, const ExecKernel& kernel,
                   const ExecFlags& flags) {
  ExecData data{declared};
  const std::string given = given_for(flags.types, declared.name);
  if (given.find('{') != std::string::npos ||
      (given.empty() && kernel.swept_types.contains(declared.name))) {
    data.element = given.empty() ? kernel.swept_types.at(declared.name) : given;
    data.is_integer = declared.type && declared.type->is_integer();
    return data;
  }
  auto file = file_in(given_for(flags.values, declared.name));
  if (!file) file = file_in(given_for(flags.expected, declared.name));
  // A name with an axis in it stands for several files.
  if (!data.is_array() || (file && file->find('{') != std::string::npos)) file.reset();
  if (given.empty() && declared.struct_type && !declared.type &&
      fills_fields(file, *declared.struct_type)) {
    data.element = "auto";
    data.declared.type = declared.struct_type;
    if (file && !flags.shapes.contains(declared.name)) data.file_shape = shape_of_file(data, *file);
    return data;
  }
  std::optional<DataType> type = given.empty() ? declared.type : given_type(given, declared, file);
  if (file) {
    const suite::Layout layout = suite::read_layout(*file, {DataType::Kind::natural, 1});
    const bool is_npy = layout.offset > 0;
    const bool is_open = !type || declared.kind == ArgumentKind::image;
    const bool is_complex = layout.type.kind == DataType::Kind::complex && type &&
                            !type->is_integer() && type->lanes == 2 && type->lane_bytes > 2;
    // What a raw file holds cannot follow the device.
    if (!is_npy && given.empty() && declared.depends_on_device) return data;
    if (is_npy && given.empty() && is_open) type = layout.type;
    if (is_complex) type->kind = DataType::Kind::complex;
  }
  if (!type) return data;
  data.element =
      given.empty() && declared.depends_on_device ? "auto" : suite::unambiguous_name(*type);
  data.is_integer = type->is_integer();
  if (declared.kind == ArgumentKind::image) {
    settle_image(data, *type, !given.empty(), !given.empty() && !sized_numpy_type(given));
  } else if (type->kind == DataType::Kind::complex && data.is_array()) {
    data.dtype = suite::numpy_name(*type);
  }
  if (file && !flags.shapes.contains(declared.name)) data.file_shape = shape_of_file(data, *file);
  return data;
}

}  // namespace kerf
