// The arguments of `kerf exec`'s kernel: their types first, and with the grid their shapes and
// values.
#include <algorithm>

#include "base/error.hpp"
#include "base/suite_path.hpp"
#include "base/text.hpp"
#include "sources/kernel_file/inference.hpp"
#include "sources/suite/parse/data_file.hpp"
#include "sources/suite/parse/instance.hpp"

namespace kerf {
namespace {

using suite::Content;
using suite::DataType;
using suite::Declared;

suite::Written from_flag(const std::string& text, const char* flag) {
  return {text, {.key = flag}};
}

std::vector<suite::Written> all_from_flag(const Sizes& texts, const char* flag) {
  std::vector<suite::Written> all;
  for (const std::string& text : texts) all.push_back(from_flag(text, flag));
  return all;
}

// Not `float` and `int`, which are OpenCL's here.
std::optional<DataType> sized_numpy_type(const std::string& name) {
  const auto type = suite::numpy_type(name);
  return type && suite::numpy_name(*type) == name ? type : std::nullopt;
}

DataType given_type(std::string name, const Declared& declared, const std::optional<Path>& file) {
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

// None for a name with an axis in it, which stands for several files.
std::optional<Path> file_of(const Declared& declared, const ExecFlags& flags) {
  auto file = file_in(given_for(flags.values, declared.name));
  if (!file) file = file_in(given_for(flags.expected, declared.name));
  if (!file || !is_array(declared) || file->find('{') != std::string::npos) return std::nullopt;
  return *file;
}

// A .npy file of bytes is a struct's memory as it is. So is one whose numbers are unsigned or as
// wide as a field, unless it has a column for each.
bool is_memory_of(const DataType& record, const suite::Layout& file) {
  const bool has_columns = file.shape.size() > 1 && file.shape.back() == record.lanes;
  const bool fits =
      file.type.kind == DataType::Kind::natural ||
      std::ranges::count(record.fields, file.type.lane_bytes, &DataType::Field::bytes) > 0;
  return file.type.bytes() == 1 || (fits && !has_columns);
}

// Of an element, where that is the same in the whole sweep; none if it cannot be known.
std::optional<DataType> fixed_type(const Declared& declared, const ExecFlags& flags) {
  const std::string given = given_for(flags.types, declared.name);
  const std::optional<Path> file = file_of(declared, flags);
  std::optional<DataType> type = given.empty() ? declared.type : given_type(given, declared, file);
  if (!file) return type ? type : declared.struct_type;
  const suite::Layout layout = suite::read_layout(*file, {DataType::Kind::natural, 1});
  const bool is_raw = layout.offset == 0;
  if (!type && declared.struct_type && (is_raw || !is_memory_of(*declared.struct_type, layout)))
    return declared.struct_type;
  // What a raw file holds cannot follow the device.
  if (is_raw) return given.empty() && declared.depends_on_device ? std::nullopt : type;
  if (given.empty() && (!type || declared.kind == ArgumentKind::image)) return layout.type;
  if (layout.type.kind == DataType::Kind::complex && !type->is_integer() && type->lanes == 2 &&
      type->lane_bytes > 2)
    type->kind = DataType::Kind::complex;
  return type;
}

class ArgumentFinder {
 public:
  explicit ArgumentFinder(ExecSuite& made) : made_(made), flags_(made.flags) {}

  void find_all() {
    std::vector<Declared>& parameters = made_.kernel.parameters;
    std::vector<suite::Argument>& arguments = made_.benchmark.arguments;
    suite::Step& step = made_.benchmark.steps.front();
    for (Declared& each : parameters) {
      suite::refuse_handle(each);
      step.arguments.push_back(arguments.size());
      arguments.push_back(typed_argument(each));
    }
    grid_ = find_grid(made_, known_shapes());
    step.global = all_from_flag(grid_.global, "--global");
    step.local = all_from_flag(grid_.local, "--local");
    name_sizes();
    if (!grid_.is_known)
      need_flag(grid_.sides.size() == 2 ? "--global WxH" : "--global WxHxD", "the grid");
    for (std::size_t at = 0; at < parameters.size(); ++at) complete(arguments[at], parameters[at]);
    if (!missing_flags_.empty()) {
      throw Error("{}: kerf cannot infer all that the kernel {} needs; add\n{}", flags_.file,
                  made_.kernel.name, join(missing_flags_, "\n"));
    }
    if (guesses_shape_) assume("--shape", join(grid_.shape, ","));
  }

 private:
  void need_flag(const std::string& flag, const std::string& what) {
    missing_flags_.push_back(fmt::format("{:<24} for {}", flag, what));
  }

  void assume(const std::string& flag, const std::string& value) {
    made_.assumptions.push_back(flag + " " + shell_word(value));
  }

  // None unless it differs between the cases.
  std::optional<std::string> swept_type(const std::string& name) const {
    std::string given = given_for(flags_.types, name);
    if (given.find('{') != std::string::npos) return given;
    if (given.empty() && made_.swept_types.contains(name)) return made_.swept_types.at(name);
    return std::nullopt;
  }

  // With what the flags give it to hold. Its type is empty if that is unknown.
  suite::Argument typed_argument(Declared& declared) const {
    suite::Argument argument{.name = declared.name, .type = from_flag("", "--type")};
    const std::string value = given_for(flags_.values, declared.name);
    if (declared.kind == ArgumentKind::sampler) {
      argument.type.text = "sampler";
      for (const std::string& word : listed_in(value)) {
        if (word == "linear" || word == "normalized") {
          (word == "linear" ? argument.linear : argument.normalized) = true;
        } else {
          argument.edge = yaml::Node{yaml::Node::Kind::scalar, {.key = "--arg"}, word}.choice(
              suite::edge_names());
        }
      }
      return argument;
    }
    const std::string element =
        swept_type(declared.name) ? *swept_type(declared.name) : choose_type(argument, declared);
    if (declared.kind == ArgumentKind::image) {
      argument.type.text = fmt::format("image{}d", declared.image_dimensions);
    } else if (!argument.dtype.empty()) {
      argument.type.text = "array";
    } else if (!element.empty()) {
      argument.type.text = (declared.kind == ArgumentKind::local ? "local " : "") + element +
                           (declared.kind == ArgumentKind::value ? "" : "*");
    }
    argument.value = content(value, declared, "--arg");
    argument.expect = content(given_for(flags_.expected, declared.name), declared, "--expect");
    return argument;
  }

  // Gives the name of an element's type, or nothing. An image and complex numbers get a `dtype`.
  std::string choose_type(suite::Argument& argument, Declared& declared) const {
    const std::string given = given_for(flags_.types, declared.name);
    auto type = fixed_type(declared, flags_);
    if (!type) return {};
    if (declared.kind == ArgumentKind::image) {
      if (type->lane_bytes == 8 && given.empty()) type->lane_bytes = 4;
      if (!given.empty() && !sized_numpy_type(given))
        argument.channels.text = std::to_string(type->lanes);
      argument.normalized = type->is_integer() && !is_integer(declared);
      if (declared.has_format && given.empty()) {
        type = declared.type;
        argument.channels.text = std::to_string(type->lanes);
        argument.normalized = declared.is_normalized;
      }
    }
    if (declared.kind == ArgumentKind::image ||
        (type->kind == DataType::Kind::complex && is_array(declared)))
      argument.dtype.text = suite::numpy_name(*type);
    declared.type = type;
    const bool is_auto = type->is_struct() || (given.empty() && declared.depends_on_device);
    return is_auto ? "auto" : suite::unambiguous_name(*type);
  }

  std::optional<Content> content(const std::string& text, const Declared& declared,
                                 const char* flag) const {
    if (text.empty()) return std::nullopt;
    Content made{.place = {.key = flag}};
    if (const auto file = file_in(text)) {
      made.method = Content::Method::file;
      made.file = from_flag(*file, flag);
    } else if (text == "index") {
      made.method = Content::Method::index;
    } else if (text.substr(0, text.find_first_of(":(")) != "random") {
      made.values = all_from_flag(listed_in(text), flag);
    } else {
      Sizes range = split(text.substr(std::min<std::size_t>(text.size(), 7)), ':');
      if (range.empty() && is_integer(declared)) range = {"0", "100"};
      if (!range.empty() && range.size() != 2)
        throw Error("'{}' is not of the form random:LOW:HIGH", text);
      made.method = Content::Method::random;
      made.values = all_from_flag(range, flag);
      const auto position = &declared - made_.kernel.parameters.data();
      if (!flags_.seed.empty())
        made.seed = from_flag(fmt::format("({}) * 1000 + {}", flags_.seed, position), "--seed");
    }
    return made;
  }

  ByParameter known_shapes() const {
    ByParameter shapes = flags_.shapes;
    for (std::size_t at = 0; at < made_.kernel.parameters.size(); ++at) {
      const Declared& declared = made_.kernel.parameters[at];
      if (shapes.contains(declared.name) || swept_type(declared.name) ||
          !file_of(declared, flags_) || made_.benchmark.arguments[at].type.empty())
        continue;
      suite::Operand operand = suite::make_operand(made_.benchmark, at, made_.setting);
      // The kernel counts in structs, whatever the file does.
      if (const auto& record = declared.struct_type;
          record && record->bytes() != operand.type.bytes())
        operand.shape = {
            std::max<std::size_t>(operand.count * operand.type.bytes() / record->bytes(), 1)};
      shapes[declared.name] = join(split(suite::spell_extent(operand.shape), 'x'), ", ");
    }
    return shapes;
  }

  // The scalars that kerf infers are known only with the grid.
  void name_sizes() {
    ByParameter sizes;
    for (const Declared& each : made_.kernel.parameters) {
      if (!flags_.values.contains(each.name) && !grid_.size_named(each).empty() &&
          !is_axis(made_, each.name))
        sizes[each.name] = grid_.size_named(each);
    }
    for (auto& entry : flags_.shapes) entry.second = with_values(entry.second, sizes);
    for (std::string& side : grid_.shape) side = with_values(side, sizes);
    made_.benchmark.bytes = from_flag(with_values(flags_.bytes, sizes), "--bytes");
    made_.benchmark.flops = from_flag(with_values(flags_.flops, sizes), "--flops");
  }

  void complete(suite::Argument& argument, const Declared& declared) {
    using Reset = suite::Argument::Reset;
    if (declared.kind == ArgumentKind::sampler) return;
    if (argument.type.empty()) {
      const std::string advice = fmt::format("; if it holds pointers, {}", suite::host_code_advice);
      need_flag(fmt::format("--type {}=TYPE", declared.name),
                declared.spelled + (is_cuda_path(flags_.file) ? advice : ""));
    }
    argument.shape = all_from_flag(shape(argument, declared), "--shape");
    if (!argument.value) argument.value = content(usual_value(declared), declared, "--arg");
    if (is_array(declared) && !declared.is_read_only) argument.reset = Reset::if_needed;
    if (std::ranges::count(flags_.resets, declared.name) > 0) argument.reset = Reset::always;
    if (argument.expect || (flags_.expected.empty() && is_array(declared))) {
      argument.relative = from_flag(flags_.relative, "--rtol");
      argument.absolute = from_flag(flags_.absolute, "--atol");
    }
    argument.save = from_flag(given_for(flags_.saved, declared.name), "--save");
  }

  Sizes shape(const suite::Argument& argument, const Declared& declared) {
    if (declared.kind == ArgumentKind::value) return {};
    if (flags_.shapes.contains(declared.name)) return shape_in(flags_.shapes.at(declared.name));
    if (declared.kind == ArgumentKind::local) {
      if (grid_.local.empty() || join(flags_.locals, " ").find("auto") != std::string::npos)
        need_flag("--local SIZE", declared.spelled);
      Sizes sides = grid_.local;
      // A template declares its shared memory as bytes, and casts it to a type of up to eight.
      if (!made_.kernel.template_parameters.empty() && declared.type && declared.type->bytes() == 1)
        sides.emplace_back("8");
      assume("--shape", declared.name + "=" + join(sides, ","));
      return guess(declared, sides, true);
    }
    if (argument.file() != nullptr || declared.count > 0) return {};
    if (flags_.shapes.contains("")) return grid_.shape;
    guesses_shape_ = true;
    return guess(declared, grid_.shape, grid_.shape == grid_.global);
  }

  // `is_tight` if the shape has just an element for each work-item.
  Sizes guess(const Declared& declared, const Sizes& shape, bool is_tight) {
    const std::string flag = made_.guessed.emplace_back(declared.name + "=" + join(shape, ","));
    if (is_tight && declared.overshoot > 0 && shape.size() == 1 && grid_.sides.size() == 1) {
      made_.warnings.push_back(
          fmt::format("'{}' is indexed by a work-item's id + {}, which is past the end of its "
                      "guessed size; add --shape {}",
                      declared.name, declared.overshoot,
                      shell_word(fmt::format("{}+{}", flag, declared.overshoot))));
    }
    return shape;
  }

  // As --arg would give it.
  std::string usual_value(const Declared& declared) {
    if (declared.is_unused) return "0";
    if (declared.kind == ArgumentKind::value) {
      std::string size = grid_.size_named(declared);
      if (size.empty()) need_flag(fmt::format("--arg {}=VALUE", declared.name), declared.spelled);
      assume("--arg", declared.name + "=" + size);
      return size;
    }
    if (declared.kind == ArgumentKind::local || declared.use == Declared::Use::store) return {};
    if (declared.use == Declared::Use::accumulate) return "0";
    // Small, as they may be used as indices.
    return is_integer(declared) ? fmt::format("random:0:min(100, {})", grid_.items()) : "random";
  }

  ExecSuite& made_;
  ExecFlags& flags_;
  ExecGrid grid_;
  std::vector<std::string> missing_flags_;
  bool guesses_shape_ = false;
};

}  // namespace

bool is_array(const Declared& declared) {
  return declared.kind == ArgumentKind::buffer || declared.kind == ArgumentKind::image;
}

bool is_integer(const Declared& declared) { return declared.type && declared.type->is_integer(); }

ExecSuite infer_suite(const ExecFlags& flags) {
  ExecSuite made = find_kernel(flags);
  made.benchmark.where = all_from_flag(flags.conditions, "--where");
  made.benchmark.show = from_flag(flags.show, "--show");
  made.benchmark.padding = flags.pad ? suite::Padding::asked : suite::Padding::none;
  ArgumentFinder(made).find_all();
  return made;
}

}  // namespace kerf
