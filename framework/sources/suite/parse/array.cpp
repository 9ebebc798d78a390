#include "sources/suite/parse/array.hpp"

#include <fmt/core.h>
#include <kerf/random.hpp>
#include <kerf/types.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <numeric>
#include <type_traits>

#include "base/error.hpp"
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

constexpr std::array<NamedType, 16> named_types{{
    {{DataType::Kind::real, 4}, "float32 f4 single f", "float"},
    {{DataType::Kind::real, 8}, "float64 f8 double float float_ d", "double"},
    {{DataType::Kind::real, 2}, "float16 f2 half", "half"},
    {{DataType::Kind::bfloat, 2}, "bfloat16", "bfloat16"},
    {{DataType::Kind::e4m3, 1}, "float8_e4m3fn", "fp8_e4m3"},
    {{DataType::Kind::e5m2, 1}, "float8_e5m2", "fp8_e5m2"},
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

// Calls `work` with a value of the lanes' own C++ type.
template <class Work>
auto with_lane(const DataType& type, const Work& work) {
  const std::size_t bytes = type.lane_bytes;
  if (type.kind == DataType::Kind::bfloat) return work(BFloat16(0));
  if (type.kind == DataType::Kind::e4m3) return work(Fp8E4M3(0));
  if (type.kind == DataType::Kind::e5m2) return work(Fp8E5M2(0));
  if (!type.is_integer()) return bytes == 2 ? work(Half(0)) : bytes == 4 ? work(0.0F) : work(0.0);
  const bool has_sign = type.kind == DataType::Kind::integer;
  if (bytes == 1) return has_sign ? work(std::int8_t{}) : work(std::uint8_t{});
  if (bytes == 2) return has_sign ? work(std::int16_t{}) : work(std::uint16_t{});
  if (bytes == 4) return has_sign ? work(std::int32_t{}) : work(std::uint32_t{});
  return has_sign ? work(std::int64_t{}) : work(std::uint64_t{});
}

template <class Lane, class Wide>
Lane narrowed(Wide value, const DataType& type) {
  if constexpr (std::is_integral_v<Lane>) {
    const Number exact = value;
    if (exact >= std::numeric_limits<Lane>::min() && exact <= std::numeric_limits<Lane>::max() &&
        static_cast<Lane>(exact) == exact) {
      return static_cast<Lane>(value);
    }
  } else {
    const auto lane = static_cast<Lane>(static_cast<double>(value));
    if (std::isfinite(static_cast<double>(lane)) || !std::isfinite(value)) return lane;
  }
  throw Error("{} is no value of the type {}", spell_number(value), numpy_name(type));
}

template <class ValueAt>
Array generated(const DataType& type, std::size_t size, const ValueAt& value_at) {
  const std::size_t step = type.is_struct() ? type.lanes : 1;
  const std::size_t bytes = type.is_struct() ? type.bytes() : type.lane_bytes;
  Array made{type, std::string((size + step - 1) / step * bytes, '\0')};
  for (std::size_t first = 0; first < step; ++first) {
    const DataType own = type.lane(first);
    char* place = made.bytes.data() + type.offset_of(first);
    with_lane(own, [&](auto lane) {
      for (std::size_t at = first, element = 0; at < size; at += step, ++element) {
        lane = narrowed<decltype(lane)>(value_at(at), own);
        std::memcpy(place + element * bytes, &lane, sizeof lane);
      }
    });
  }
  return made;
}

// The value of the type that is nearest to `bound` among those that are `inside`, which lie in the
// direction of `sign`.
template <class Inside>
double nearest_inside(const DataType& type, double bound, double sign, const Inside& inside) {
  const auto rounded = [&](double value) {
    return with_lane(
        type, [&](auto lane) { return static_cast<double>(static_cast<decltype(lane)>(value)); });
  };
  double value = rounded(bound);
  double step = std::max(std::abs(bound) * 0x1p-54, std::numeric_limits<double>::denorm_min());
  while (!inside(value) && std::isfinite(step)) {
    value = rounded(bound + sign * step);
    step *= 2;
  }
  return value;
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
  if (word.starts_with("fp8x") && word.size() > 5) word = "fp8" + word.substr(5) + word[4];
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
  const bool is_vector =
      std::has_single_bit(type.lanes) && type.lanes <= 16 && !lane.starts_with("fp8");
  return is_vector ? fmt::format("{}{}", lane, type.has_gap ? 3 : type.lanes)
                   : fmt::format("{}[{}]", lane, type.lanes);
}

std::string unambiguous_name(const DataType& type) {
  std::string name = opencl_name(type);
  if (!is_ambiguous(name)) return name;
  return fmt::format("{}[{}]", opencl_name({type.kind, type.lane_bytes}), type.lanes);
}

void refuse_range(const DataType& type, Number low, Number high) {
  throw Error("the type {} has no value from {} up to {}", numpy_name(type), spell_number(low),
              spell_number(high));
}

std::size_t count_of(const Dimensions& shape, const DataType& type) {
  Number count = 1;
  for (const std::size_t side : shape) {
    count *= side;
    if (count * type.bytes() <= most_array_bytes) continue;
    throw Error("the array is above the limit of {}", format_bytes(most_array_bytes));
  }
  return static_cast<std::size_t>(count);
}

Number Array::at(std::size_t index) const {
  return with_lane(type.lane(index), [&](auto lane) {
    std::memcpy(&lane, bytes.data() + type.offset_of(index), sizeof lane);
    return static_cast<Number>(lane);
  });
}

Array repeated(const DataType& type, std::size_t count, std::span<const Number> pattern) {
  const std::size_t period =
      type.is_struct() ? std::lcm(pattern.size(), type.lanes) : pattern.size();
  Array made =
      generated(type, period, [&](std::size_t at) { return pattern[at % pattern.size()]; });
  const std::size_t bytes = count * type.bytes();
  made.bytes.reserve(bytes);
  while (made.bytes.size() < bytes) made.bytes.append(made.bytes, 0, bytes - made.bytes.size());
  made.bytes.resize(bytes);
  return made;
}

Array counting(const DataType& type, std::size_t count) {
  return generated(type, count * type.lanes,
                   [](std::size_t at) { return static_cast<Number>(at); });
}

Array converted(Array from, const DataType& type) {
  if (!from.type.has_lanes_of(type)) {
    return generated(type, from.size(), [&](std::size_t at) { return from.at(at); });
  }
  from.type = type;
  return from;
}

Array random_array(const DataType& type, std::size_t count, Number low, Number high,
                   std::uint64_t seed) {
  if (!(low <= high) || !std::isfinite(high - low)) {
    throw Error("[{}, {}] is no range from low to high", spell_number(low), spell_number(high));
  }
  const std::size_t size = count * type.lanes;
  if (type.is_struct()) {
    std::vector<Array> fields;
    for (std::size_t at = 0; at < type.lanes; ++at) {
      // The usual range would leave every integer 0.
      const bool widens = type.lane(at).is_integer() && low == 0 && high == 1;
      fields.push_back(random_array(type.lane(at), count, low, widens ? 100 : high,
                                    sdk::detail::random_bits(seed, at)));
    }
    return generated(type, size,
                     [&](std::size_t at) { return fields[at % type.lanes].at(at / type.lanes); });
  }
  if (!type.is_integer()) {
    // In double, which is several times as quick as Number.
    const auto first = static_cast<double>(low);
    const auto last = static_cast<double>(high);
    if (first == last) return generated(type, size, [&](std::size_t /*at*/) { return first; });
    // fp8 ends so early that a range easily reaches beyond it.
    if (type.lane_bytes == 1) repeated(type, 1, std::array{low, high});
    const double least = nearest_inside(type, first, 1, [&](double each) { return each >= first; });
    const double most = nearest_inside(type, last, -1, [&](double each) { return each < last; });
    if (!(least <= most)) refuse_range(type, low, high);
    return generated(type, size, [&](std::size_t at) {
      const double share = static_cast<double>(sdk::detail::random_bits(seed, at) >> 11) * 0x1p-53;
      return std::clamp(first * (1 - share) + last * share, least, most);
    });
  }
  const Number first = std::ceil(low);
  if (first >= high && first != low) refuse_range(type, low, high);
  const auto width =
      static_cast<std::uint64_t>(std::clamp(std::ceil(high) - first, 1.0L, 0x1p64L - 1));
  return generated(type, size, [&](std::size_t at) {
    return first + sdk::detail::random_bits(seed, at) % width;
  });
}

std::string spell_value(const Array& array, std::size_t index) {
  const Number value = array.at(index);
  const DataType lane = array.type.lane(index);
  if (lane.is_integer()) return spell_number(value);
  if (lane.lane_bytes == 8) return fmt::format("{}", static_cast<double>(value));
  return lane.lane_bytes == 4 ? fmt::format("{}", static_cast<float>(value))
                              : fmt::format("{:.5g}", static_cast<float>(value));
}

}  // namespace kerf::suite
