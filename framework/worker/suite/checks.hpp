// Compares an output with what is expected, and describes it for people.
#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "sources/suite/parse/array.hpp"

namespace kerf::suite {

// A value passes if |actual - expected| <= absolute + relative * |expected|. NaN never does.
struct Allowed {
  Number relative = 0;
  Number absolute = 0;
};

// Nothing for integers. For reals, a share that suits their precision, of each value and of the
// median size of all, since a sum that cancels keeps the error of its terms. Zeros and sentinels
// such as FLT_MAX say nothing of those terms, and are left out.
Allowed usual_tolerance(const DataType& actual, const Array& expected);

// None if all values pass.
std::optional<std::string> find_mismatch(const Array& actual, const Array& expected,
                                         const Allowed& allowed);

// The same for two runs of a kernel, of which neither is the truth: a NaN in both passes. They
// have one type and size.
std::optional<std::string> find_departure(const Array& actual, const Array& expected,
                                          const Allowed& allowed);

// Whether two arrays of one type and size have the same bits anywhere.
bool shares_a_value(const Array& left, const Array& right);

// "2, 4, 6, ... (1024 of float)"
std::string first_values(const Array& array, std::size_t elements);

}  // namespace kerf::suite
