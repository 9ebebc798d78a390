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
#include "base/kernel.hpp"
#include "base/text.hpp"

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
};

// Each function may be called from any thread.
class Objects {
 public:
  void note_program(cl_program program, std::shared_ptr<const Code> code = nullptr);
  void note_build(cl_program program, const char* options,
                  std::vector<EmbeddedHeader> headers = {});
  void note_link(cl_program program, const std::vector<cl_program>& parts);

  // A program may hand a binary back that it has just built, as some libraries' caches do.
  void note_binary_of(cl_program program, std::string_view binary);
  std::shared_ptr<const Code> code_of_binary(std::string_view binary);

  // Null if it came from a binary alone.
  std::shared_ptr<const Code> code_of(cl_program program);

  void note_kernel(cl_kernel kernel, cl_kernel original = nullptr);
  void set_argument(cl_kernel kernel, cl_uint index, std::size_t bytes, const void* value);
  void set_shared_memory(cl_kernel kernel, std::optional<cl_uint> index);
  KernelState state_of(cl_kernel kernel);

  void note_memory(cl_mem memory, bool is_live);
  void note_sampler(cl_sampler sampler);

  // While a user event is open, waiting for a queue might never end.
  void note_user_event(cl_event event, bool is_open);
  bool has_open_user_event();

 private:
  SetArgument& argument(cl_kernel kernel, cl_uint index);

  std::mutex mutex_;
  std::map<cl_program, std::shared_ptr<const Code>> programs_;
  std::map<std::size_t, std::shared_ptr<const Code>> binaries_;
  std::map<cl_kernel, KernelState> kernels_;
  std::set<const void*> memories_;
  std::set<const void*> samplers_;
  std::set<cl_event> user_events_;
};

Objects& objects();

}  // namespace kerf::capture
