#include "sources/suite/parse/data_type.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>

#include "base/quantity.hpp"
#include "base/text.hpp"
#include "sources/suite/parse/limits.hpp"

namespace kerf::suite {
namespace {

struct NamedType {
  struct {
    DataType::Kind kind;
    std::size_t lane_bytes;
    std::size_t lanes = 1;
  } type;
  std::string_view numpy;  // its usual name, then the others
  std::string_view opencl;
};

constexpr std::array<NamedType, 14> named_types{{
    {{DataType::Kind::real, 4}, "float32 f4 single f", "float"},
    {{DataType::Kind::real, 8}, "float64 f8 double float float_ d", "double"},
    {{DataType::Kind::real, 2}, "float16 f2 half", "half"},
    {{DataType::Kind::bfloat, 2}, "bfloat16", "bfloat16"},
    {{DataType::Kind::integer, 1}, "int8 i1 byte", "char"},
    {{DataType::Kind::integer, 2}, "int16 i2 short", "short"},
    {{DataType::Kind::integer, 4}, "int32 i4 intc i", "int"},
    {{DataType::Kind::integer, 8}, "int64 i8 int int_ long longlong intp", "long"},
    {{DataType::Kind::natural, 1}, "uint8 u1 ubyte bool bool_ b1", "uchar"},
    {{DataType::Kind::natural, 2}, "uint16 u2 ushort", "ushort"},
    {{DataType::Kind::natural, 4}, "uint32 u4 uintc", "uint"},
    {{DataType::Kind::natural, 8}, "uint64 u8 uint ulong ulonglong uintp", "ulong"},
    {{DataType::Kind::complex, 4, 2}, "complex64 c8 csingle", ""},
    {{DataType::Kind::complex, 8, 2}, "complex128 c16 complex cdouble", ""},
}};

const NamedType& entry_of(DataType::Kind kind, std::size_t lane_bytes) {
  return *std::ranges::find_if(named_types, [&](const NamedType& each) {
    return each.type.kind == kind && each.type.lane_bytes == lane_bytes;
  });
}

std::optional<std::size_t> lanes_in(std::string_view suffix) {
  if (suffix.empty()) return 1;
  if (suffix.starts_with('[') && suffix.ends_with(']')) {
    const auto lanes = parse_number<std::size_t>(suffix.substr(1, suffix.size() - 2));
    if (lanes && *lanes >= 1 && *lanes <= most_lanes) return lanes;
  }
  if (suffix == "2" || suffix == "3" || suffix == "4" || suffix == "8" || suffix == "16") {
    return std::bit_ceil(std::stoul(std::string(suffix)));
  }
  return std::nullopt;
}

}  // namespace

std::optional<DataType> numpy_type(std::string_view name) {
  if (name.find_first_of("<|=") == 0) name.remove_prefix(1);
  for (const NamedType& each : named_types) {
    const auto names = split(each.numpy, ' ');
    if (std::find(names.begin(), names.end(), name) != names.end())
      return DataType{each.type.kind, each.type.lane_bytes, each.type.lanes};
  }
  return std::nullopt;
}

std::optional<DataType> opencl_type(std::string_view name) {
  std::vector<std::string> words = split(name, ' ');
  std::erase(words, "");
  const bool is_natural = std::erase(words, "unsigned") > 0;
  const bool has_sign = std::erase(words, "signed") > 0 || is_natural;
  if (words.size() > 1) std::erase(words, "int");  // as in `long int`
  if (words.empty() && has_sign) words.emplace_back("int");
  if (words.size() == 2 && words[0] == "long" && words[1] == "long") words.pop_back();
  if (words.size() != 1) return std::nullopt;
  std::string word = (is_natural ? "u" : "") + words[0];
  if (word.ends_with("_t") && word.find("int") != std::string::npos) {
    const auto sized = numpy_type(word.substr(0, word.size() - 2));
    return sized && numpy_name(*sized) + "_t" == word ? sized : std::nullopt;
  }
  if (word.starts_with("__")) word.erase(0, 2);
  if (word.starts_with("nv_")) word.erase(0, 3);
  for (const NamedType& each : named_types) {
    if (each.opencl.empty() || !word.starts_with(each.opencl)) continue;
    if (const auto lanes = lanes_in(std::string_view(word).substr(each.opencl.size()))) {
      return DataType{each.type.kind, each.type.lane_bytes, *lanes,
                      *lanes == 4 && word.ends_with('3')};
    }
  }
  return std::nullopt;
}

bool is_ambiguous(std::string_view name) {
  const auto vector = opencl_type(name);
  return vector && vector->lanes > 1 && numpy_type(name);
}

std::vector<std::string> numpy_names() {
  std::vector<std::string> names;
  names.reserve(named_types.size());
  for (const NamedType& each : named_types) names.push_back(split(each.numpy, ' ').front());
  return names;
}

std::vector<std::string> opencl_names() {
  std::vector<std::string> names{"unsigned int", "unsigned long"};
  for (const NamedType& each : named_types) {
    if (!each.opencl.empty()) names.emplace_back(each.opencl);
  }
  return names;
}

std::string numpy_name(const DataType& type) {
  return split(entry_of(type.kind, type.lane_bytes).numpy, ' ').front();
}

std::string opencl_name(const DataType& type) {
  if (type.is_struct()) return fmt::format("struct of {} bytes", type.bytes());
  const bool is_complex = type.kind == DataType::Kind::complex;
  const std::string_view lane =
      entry_of(is_complex ? DataType::Kind::real : type.kind, type.lane_bytes).opencl;
  if (type.lanes == 1) return std::string(lane);
  const bool is_vector = std::has_single_bit(type.lanes) && type.lanes <= 16;
  return is_vector ? fmt::format("{}{}", lane, type.has_gap ? 3 : type.lanes)
                   : fmt::format("{}[{}]", lane, type.lanes);
}

std::string unambiguous_name(const DataType& type) {
  std::string name = opencl_name(type);
  if (!is_ambiguous(name)) return name;
  return fmt::format("{}[{}]", opencl_name({type.kind, type.lane_bytes}), type.lanes);
}

}  // namespace kerf::suite
