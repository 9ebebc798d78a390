#include "sources/capture/suite/arguments.hpp"

#include <algorithm>
#include <cmath>
#include <fstream>
#include <set>

#include "base/error.hpp"
#include "base/order_statistics.hpp"
#include "sources/suite/parse/data_file.hpp"
#include "sources/suite/parse/expression.hpp"
#include "sources/suite/parse/limits.hpp"

namespace kerf::capture {
namespace {

using suite::DataType;
using suite::Declared;
using Kind = Argument::Kind;

DataType byte_type(std::size_t lanes = 1) { return {DataType::Kind::natural, 1, lanes}; }

// The type serves the reader and the tolerance. The bytes are the same under any.
DataType element_type(const Argument& argument, const Declared& declared) {
  std::string told = argument.type;
  std::erase(told, '*');
  auto type = declared.type ? declared.type : suite::opencl_type(told);
  if (const auto& fields = declared.struct_type; !type && fields) {
    const DataType first = fields->lane(0);
    const auto is_alike = [&](const DataType::Field& each) {
      return each.kind == first.kind && each.bytes == first.lane_bytes;
    };
    if (std::ranges::all_of(fields->fields, is_alike) &&
        fields->bytes() == fields->lanes * first.lane_bytes)
      type = DataType{first.kind, first.lane_bytes, fields->lanes};
  }
  if (type && argument.bytes % type->bytes() != 0) type = type->lane(0);
  return type && argument.bytes % type->bytes() == 0 ? *type : byte_type();
}

YamlEntries scalar_entries(const Argument& argument, const Declared& declared) {
  if (argument.bytes > suite::most_lanes)
    throw Error("it takes a value of over {} bytes", suite::most_lanes);
  suite::Array value{element_type(argument, declared),
                     {argument.value.begin(), argument.value.end()}};
  bool is_plain = value.type.bytes() == argument.bytes;
  for (std::size_t at = 0; at < value.size(); ++at)
    is_plain = is_plain && std::isfinite(value.at(at));
  if (!is_plain) value.type = byte_type(argument.bytes);
  std::vector<std::string> lanes;
  for (std::size_t at = 0; at < value.size(); ++at) lanes.push_back(suite::spell_value(value, at));
  return {{"type", yaml::spelled(suite::unambiguous_name(value.type))},
          {"value", lanes.size() == 1 ? lanes[0] : "[" + join(lanes, ", ") + "]"}};
}

// Positions from all over what the kernel has changed. What it leaves alone may be any rubbish.
std::vector<std::size_t> some_changed(const suite::Array& before, const suite::Array& after) {
  constexpr std::size_t block_bytes = 512;
  constexpr std::size_t most_blocks = 1000;
  const auto is_changed = [&](std::size_t start, std::size_t bytes) {
    const auto now = std::string_view(after.bytes).substr(start, bytes);
    return before.bytes.empty() ? now.find_first_not_of('\0') != std::string_view::npos
                                : before.bytes.compare(start, bytes, now) != 0;
  };
  std::vector<std::size_t> blocks;
  for (std::size_t start = 0; start < after.bytes.size(); start += block_bytes) {
    if (is_changed(start, block_bytes)) blocks.push_back(start);
  }
  std::vector<std::size_t> positions;
  const std::size_t lane = after.type.lane_bytes;
  for (std::size_t at = 0; at < blocks.size(); at += blocks.size() / most_blocks + 1) {
    const std::size_t end = std::min(blocks[at] + block_bytes, after.bytes.size());
    for (std::size_t start = blocks[at]; start < end; start += lane) {
      if (is_changed(start, lane)) positions.push_back(start / lane);
    }
  }
  return positions;
}

// Wide enough for another device's rounding, and narrow enough to notice an update that is left
// out. A value counts once, so that a sentinel such as 1e9 does not set the scale.
std::string tolerance_for(const suite::Array& before, const suite::Array& after, bool is_read) {
  double share = after.type.lane_bytes == 2 ? 1e-2 : after.type.lane_bytes == 4 ? 1e-4 : 1e-10;
  std::set<double> sizes;
  std::vector<double> changes;
  for (const std::size_t at : some_changed(before, after)) {
    const auto size = static_cast<double>(std::abs(after.at(at)));
    if (!(size > 0 && size < 1e19)) continue;
    sizes.insert(size);
    if (!is_read || before.bytes.empty()) continue;
    const auto change = static_cast<double>(std::abs(after.at(at) - before.at(at))) / size;
    if (std::isfinite(change)) changes.push_back(change);
  }
  if (!changes.empty()) share = std::min(share, median(changes) / 10);
  const double scale = sizes.empty() ? 0 : *std::next(sizes.begin(), (std::ssize(sizes) - 1) / 2);
  return flow_map({{"relative", fmt::format("{:.2g}", share)},
                   {"absolute", fmt::format("{:.2g}", share * scale)},
                   {"equal_nan", "true"}});
}

SuiteArgument array_argument(const Argument& argument, const Declared& declared, bool is_checked,
                             const std::string& stem, DataFiles& files) {
  const bool is_image = argument.kind == Kind::image;
  const DataType type =
      is_image ? *suite::numpy_type(argument.type) : element_type(argument, declared);
  const suite::Dimensions shape =
      is_image ? argument.sides : suite::Dimensions{argument.bytes / type.bytes()};
  const std::string spelled = is_image ? fmt::format("image{}d", shape.size() - 1)
                                       : yaml::spelled(suite::unambiguous_name(type) + "*");
  if (argument.within >= 0) return {{{"type", spelled}}};
  std::vector<std::string> sides;
  for (const std::size_t side : shape) sides.push_back(std::to_string(side));
  if (is_image) sides.pop_back();
  const auto file_of = [&](const std::string& data, const char* ending) {
    return data.empty() ? "" : files.npy(data, type, shape, stem + ending);
  };
  const std::string before = file_of(argument.before, "");
  SuiteArgument made{{{"type", spelled},
                      {"dtype", is_image ? argument.type : ""},
                      {"channels", is_image ? std::to_string(shape.back()) : ""},
                      {"normalized", argument.is_normalized ? "true" : ""},
                      {"shape", yaml_list(sides)},
                      {"value", before.empty() ? "0" : yaml::spelled(before)},
                      {"reset", is_checked ? "true" : ""}}};
  if (!is_checked) return made;
  const std::string after = file_of(argument.after, ".after");
  made.check = {{"expect", after.empty() ? "0" : yaml::spelled(after)}};
  if (!after.empty() && !type.is_integer()) {
    made.check.emplace_back("tolerance",
                            tolerance_for(before.empty() ? suite::Array() : files.read(before),
                                          files.read(after), declared.use != Declared::Use::store));
  }
  return made;
}

std::vector<std::string> names_of(const Launch& launch, const std::vector<Declared>& declared) {
  std::vector<std::string> names;
  for (std::size_t at = 0; at < declared.size(); ++at) {
    const std::string& name =
        declared[at].name.empty() ? launch.arguments[at].name : declared[at].name;
    names.push_back(suite::is_name(name) ? name : fmt::format("arg{}", at));
  }
  return names;
}

}  // namespace

std::string DataFiles::npy(const std::string& data, const DataType& type,
                           const suite::Dimensions& shape, const std::string& stem) {
  const std::string header = suite::npy_file({type}, shape);
  if (header.size() != header_bytes) throw Error("an array's shape is too long");
  const auto [known, fresh] = names_.try_emplace({data, header}, "data/" + stem + ".npy");
  if (!fresh) return known->second;
  const Path file = folder_ / known->second;
  create_directories(file.parent_path());
  if (const auto [first, is_first] = moved_.try_emplace(data, file); is_first) {
    rename(records_ / data, file);
  } else {
    copy_file(first->second, file);
  }
  if (!std::fstream(file, std::ios::in | std::ios::out | std::ios::binary)
           .write(header.data(), header_bytes)
           .flush())
    throw Error("cannot write {}: {}", file.string(), system_error_text());
  return known->second;
}

suite::Array DataFiles::read(const std::string& name) const {
  return suite::read_array(folder_ / name, byte_type());
}

std::vector<SuiteArgument> spell_arguments(const Launch& launch,
                                           const std::optional<suite::KernelSignature>& kernel,
                                           const std::string& case_name, DataFiles& files) {
  const std::vector<Argument>& all = launch.arguments;
  const std::vector<Declared> declared =
      kernel ? kernel->parameters : std::vector<Declared>(all.size());
  const std::vector<std::string> names = names_of(launch, declared);
  const auto has_changed = [](const Argument& each) { return each.before != each.after; };
  const bool any_changed = launch.has_ended && std::ranges::any_of(all, has_changed);
  std::vector<SuiteArgument> made;
  for (std::size_t at = 0; at < all.size(); ++at) {
    const Argument& argument = all[at];
    const bool is_array = argument.kind == Kind::buffer || argument.kind == Kind::image;
    if (!is_array && (argument.is_pointer || declared[at].kind == ArgumentKind::buffer))
      throw Error("its argument {} is a null buffer", names[at]);
    SuiteArgument& own = made.emplace_back();
    if (is_array) {
      // A kernel may write what was there already.
      const bool may_be_written =
          !declared[at].is_read_only && (!any_changed || declared[at].use != Declared::Use::read);
      own = array_argument(argument, declared[at], has_changed(argument) || may_be_written,
                           fmt::format("{}.{}", case_name, names[at]), files);
      if (!launch.has_ended) own.check.clear();
    } else if (argument.kind == Kind::sampler) {
      own.entries = {{"type", "sampler"},
                     {"edge", argument.edge},
                     {"linear", argument.is_linear ? "true" : ""},
                     {"normalized", argument.is_normalized ? "true" : ""}};
    } else if (argument.kind == Kind::nothing) {
      const DataType type = element_type(argument, declared[at]);
      own.entries = {
          {"type", yaml::spelled(fmt::format("local {}*", suite::unambiguous_name(type)))},
          {"shape", fmt::format("[{}]", argument.bytes / type.bytes())}};
    } else {
      own.entries = scalar_entries(argument, declared[at]);
    }
    own.name = names[at];
    own.entries.insert(own.entries.begin(), {"name", yaml::spelled(names[at])});
    if (argument.within < 0) continue;
    own.entries.emplace_back("view", yaml::spelled(names.at(argument.within)));
    own.entries.emplace_back("offset", argument.offset == 0 ? "" : std::to_string(argument.offset));
  }
  return made;
}

}  // namespace kerf::capture
