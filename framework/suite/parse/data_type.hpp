// The type of an array's elements or of a scalar, under its NumPy name or its OpenCL one.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace kerf::suite {

struct DataType {
  // NumPy's letters for them.
  enum class Kind : char { integer = 'i', natural = 'u', real = 'f', complex = 'c' };

  Kind kind = Kind::real;
  std::size_t lane_bytes = 4;
  std::size_t lanes = 1;  // a complex number has two, and a vector of three has room for four
  bool has_gap = false;   // it is such a vector, whose last lane holds no value

  std::size_t bytes() const { return lane_bytes * lanes; }
  bool is_integer() const { return kind == Kind::integer || kind == Kind::natural; }
  bool has_lanes_of(const DataType& other) const {
    return lane_bytes == other.lane_bytes &&
           (kind == other.kind || (!is_integer() && !other.is_integer()));
  }
  bool operator==(const DataType&) const = default;
};

// float32, complex64, f4, <f4. As in NumPy, `float` and `int` have 64 bits.
std::optional<DataType> numpy_type(std::string_view name);

// float, unsigned int, half4; and `float[5]` for any number of lanes.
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
