// The type of an array's elements or of a scalar, under its NumPy name or its OpenCL one.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace kerf::suite {

struct DataType {
  // NumPy's letters for them, but for the last, which it lacks.
  enum class Kind : char { integer = 'i', natural = 'u', real = 'f', complex = 'c', bfloat = 'b' };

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
// __half and long long.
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

}  // namespace kerf::suite
