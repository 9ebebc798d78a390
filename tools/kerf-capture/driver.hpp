// The next layer's functions, through which this one does all its own work unseen.
#pragma once

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_icd.h>

#include <string>

#include "base/error.hpp"
#include "base/text.hpp"

namespace kerf::capture {

inline cl_icd_dispatch next{};

inline void check(cl_int code, const char* action) {
  if (code != CL_SUCCESS) throw Error("{} failed with OpenCL's error {}", action, code);
}

// `ask` is a clGet...Info function, and `what` its arguments before the value's size. What the
// driver does not tell is zero or empty.
template <class Value, class Ask, class... What>
Value info(Ask ask, What... what) {
  Value value{};
  if constexpr (std::is_same_v<Value, std::string>) {
    std::size_t bytes = 0;
    if (ask(what..., 0, nullptr, &bytes) != CL_SUCCESS) return value;
    value.resize(bytes);
    ask(what..., bytes, value.data(), nullptr);
    return trimmed(value);
  } else {
    // NOLINTNEXTLINE(bugprone-sizeof-expression): a handle is a pointer
    return ask(what..., sizeof(Value), &value, nullptr) == CL_SUCCESS ? value : Value{};
  }
}

}  // namespace kerf::capture
