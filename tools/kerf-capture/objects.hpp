// What the layer remembers of a program's OpenCL objects, since no query tells it later.
#pragma once

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_icd.h>

#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "base/text.hpp"
#include "worker/device/commands.hpp"

namespace kerf::capture {

// The next layer's functions, through which this one does all its own work unseen.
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

// Zeros if the driver gives none.
inline Stamps stamps_of(cl_event event) {
  return {info<cl_ulong>(next.clGetEventProfilingInfo, event, CL_PROFILING_COMMAND_START),
          info<cl_ulong>(next.clGetEventProfilingInfo, event, CL_PROFILING_COMMAND_END)};
}

// A program that was built from source.
struct Code {
  std::string text;  // with its headers written out
  std::string options;
  std::size_t hash = 0;
};

struct SetArgument {
  bool is_set = false;
  bool is_shared_memory = false;
  std::size_t bytes = 0;
  std::string value;  // empty if the call gave none
  cl_mem memory = nullptr;
  cl_sampler sampler = nullptr;
};

struct KernelState {
  std::vector<SetArgument> arguments;
  bool reaches_shared_memory = false;

  void set(cl_uint index, SetArgument argument) {
    if (arguments.size() <= index) arguments.resize(index + 1);
    arguments[index] = std::move(argument);
  }
};

struct Objects {
  std::map<cl_program, std::shared_ptr<const Code>> programs;  // null for one from a binary alone
  // By their hashes. A program may hand a binary back that it has just built, as some libraries'
  // caches do.
  std::map<std::size_t, std::shared_ptr<const Code>> binaries;
  std::map<cl_kernel, KernelState> kernels;
  std::set<const void*> memories;
  std::set<const void*> samplers;
  std::set<cl_event> open_user_events;  // while there is one, waiting for a queue might never end
};

// The process's objects, locked for as long as the result lasts, so that any thread may use them.
// It must not last into a call to the driver, which may call back.
inline auto objects() {
  struct Guarded : Objects {
    std::mutex mutex;
  };
  static auto* const only = new Guarded;  // never destroyed, as drivers call back during the exit
  const auto unlock = [](Guarded* held) { held->mutex.unlock(); };
  only->mutex.lock();
  return std::unique_ptr<Guarded, decltype(unlock)>(only, unlock);
}

}  // namespace kerf::capture
