// Values on the host, of a type that is known only at run time, under its NumPy name or OpenCL's.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sources/suite/parse/expression.hpp"

namespace kerf::suite {

struct DataType {
  // NumPy's letters for them, but for the last three, which it lacks.
  enum class Kind : char {
    integer = 'i',
    natural = 'u',
    real = 'f',
    complex = 'c',
    bfloat = 'b',
    e4m3 = '4',
    e5m2 = '5'
  };

  struct Field {
    Kind kind;
    std::size_t bytes;
    std::size_t offset;
    bool operator==(const Field&) const = default;
  };

  Kind kind = Kind::real;
  std::size_t lane_bytes = 4;
  std::size_t lanes = 1;  // a complex number has two, and a vector of three has room for four
  bool has_gap = false;   // it is such a vector, whose last lane holds no value

  // Of a struct, whose numbers are its lanes. Its own kind is then that of a float.
  std::vector<Field> fields{};
  std::size_t struct_bytes = 0;

  bool is_struct() const { return !fields.empty(); }
  std::size_t bytes() const { return is_struct() ? struct_bytes : lane_bytes * lanes; }

  // `index` runs on through the lanes of an array's elements.
  DataType lane(std::size_t index) const {
    if (!is_struct()) return {kind, lane_bytes};
    return {fields[index % fields.size()].kind, fields[index % fields.size()].bytes};
  }
  std::size_t offset_of(std::size_t index) const {
    if (!is_struct()) return index * lane_bytes;
    return index / fields.size() * struct_bytes + fields[index % fields.size()].offset;
  }

  bool is_integer() const { return kind == Kind::integer || kind == Kind::natural; }
  bool is_numpys() const {
    return !is_struct() && (is_integer() || kind == Kind::real || kind == Kind::complex);
  }
  bool has_lanes_of(const DataType& other) const {
    if (is_struct() || other.is_struct()) return *this == other;
    const auto is_ieee = [](Kind each) { return each == Kind::real || each == Kind::complex; };
    return lane_bytes == other.lane_bytes &&
           (kind == other.kind || (is_ieee(kind) && is_ieee(other.kind)));
  }
  bool operator==(const DataType&) const = default;
};

// float32, complex64, f4, <f4. As in NumPy, `float` and `int` have 64 bits.
std::optional<DataType> numpy_type(std::string_view name);

// float, unsigned int, half4; `float[5]` for any number of lanes; and CUDA's names, such as
// __half, __nv_fp8x4_e4m3 and long long.
std::optional<DataType> opencl_type(std::string_view name);

// uint8, int8, int16, uint16 and float16 are numbers to NumPy, and vectors to OpenCL.
bool is_ambiguous(std::string_view name);

std::vector<std::string> numpy_names();
std::vector<std::string> opencl_names();

// Of one lane, or of the whole of a complex number.
std::string numpy_name(const DataType& type);
std::string opencl_name(const DataType& type);

// OpenCL's name, but `uint[8]` where that is ambiguous.
std::string unambiguous_name(const DataType& type);

// In NumPy's order: the last dimension is contiguous.
using Dimensions = std::vector<std::size_t>;

// The product. Throws Error if an array of this many elements could not exist.
std::size_t count_of(const Dimensions& shape, const DataType& type);

// A flat run of lanes: a float4 is four values here, a complex number two, and a struct
// has one for each of its numbers.
struct Array {
  DataType type;
  std::string bytes;

  std::size_t size() const {
    return type.is_struct() ? bytes.size() / type.bytes() * type.lanes
                            : bytes.size() / type.lane_bytes;
  }
  Number at(std::size_t index) const;
  std::string_view bits(std::size_t index) const {
    return std::string_view(bytes).substr(type.offset_of(index), type.lane(index).lane_bytes);
  }
  bool operator==(const Array&) const = default;
};

// These throw Error for a value that the type cannot hold. `count` is in elements.
Array repeated(const DataType& type, std::size_t count, std::span<const Number> pattern);
Array counting(const DataType& type, std::size_t count);
Array converted(Array from, const DataType& type);

[[noreturn]] void refuse_range(const DataType& type, Number low, Number high);

// Evenly spread from `low` up to, and without, `high`, also once they are rounded to the type.
Array random_array(const DataType& type, std::size_t count, Number low, Number high,
                   std::uint64_t seed);

// In the fewest digits that tell it from its neighbours in its type.
std::string spell_value(const Array& array, std::size_t index);

}  // namespace kerf::suite
