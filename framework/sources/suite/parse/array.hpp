// Values on the host, of a type that is known only at run time.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sources/suite/parse/data_type.hpp"
#include "sources/suite/parse/expression.hpp"

namespace kerf::suite {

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
