// A case's outputs as its source describes them, and how one is compared with what is expected.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "sources/suite/parse/array.hpp"

namespace kerf::suite {

// A value passes if |actual - expected| <= absolute + relative * |expected|. NaN never does.
struct Allowed {
  Number relative = 0;
  Number absolute = 0;
  bool goes_by_field = false;  // it is a float's, and a struct's other fields have their own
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

namespace kerf {

// An array that an iteration may write. The values that it points to outlive the launch.
struct CaseOutput {
  std::string name;
  std::function<std::string()> read;
  std::optional<suite::DataType> type;    // absent where the host sees only bytes
  const suite::Array* initial = nullptr;  // what it held before the first iteration, if known
  bool is_poisoned = false;
  const suite::Array* expected = nullptr;
  std::optional<suite::Allowed>
      tolerance;           // present with `expected`; else the usual one by default
  bool equal_nan = false;  // an expected NaN is matched by NaN
};

struct CaseOutputs {
  std::function<std::vector<CaseOutput>()> list = [] { return std::vector<CaseOutput>(); };
  std::function<void()> show;        // after the first iteration, before they are checked; optional
  bool knows_of_carry_over = false;  // between iterations: it is meant, or has a warning already
};

}  // namespace kerf
