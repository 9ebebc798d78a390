// What the layer remembers of a program's OpenCL objects, since no query tells it later.
#pragma once

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_icd.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "base/kernel.hpp"
#include "base/text.hpp"
#include "units.hpp"
#include "worker/compile/headers.hpp"
#include "worker/compile/options.hpp"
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
};

inline std::size_t hash_of(std::string_view bytes) { return std::hash<std::string_view>()(bytes); }

inline std::shared_ptr<const Code> make_code(std::string text, std::string options) {
  const std::size_t hash = hash_of(text + '\0' + options);
  return std::make_shared<const Code>(Code{std::move(text), std::move(options), hash});
}

// The headers are read now, as the program may remove them or change its folder.
inline std::shared_ptr<const Code> self_contained(const ProgramSource& source) {
  const compile::Inclusions found = compile::find_inclusions(source);
  const bool has_computed_name = std::ranges::count(found.missing, "") > 0;
  return make_code(found.files.size() > 1 ? compile::with_all_headers(source) : source.text,
                   has_computed_name ? source.options : compile::without_folders(source.options));
}

// Each function may be called from any thread.
class Objects {
 public:
  void note_program(cl_program program, std::shared_ptr<const Code> code = nullptr) {
    const std::scoped_lock lock(mutex_);
    programs_[program] = std::move(code);
  }

  void note_build(cl_program program, const char* options,
                  std::vector<EmbeddedHeader> headers = {}) {
    const ProgramSource source{
        .text = info<std::string>(next.clGetProgramInfo, program, CL_PROGRAM_SOURCE),
        .options = options == nullptr ? "" : options,
        .headers = std::move(headers)};
    if (!source.text.empty()) note_program(program, self_contained(source));
  }

  // Where one text cannot stand for the units, the program is left to be recorded as a binary.
  void note_link(cl_program program, const std::vector<cl_program>& parts, const char* given) {
    std::vector<std::string> texts;
    std::set<std::string> options;
    for (cl_program part : parts) {
      const auto code = code_of(part);
      if (!code) return note_program(program);
      texts.push_back(code->text);
      options.insert(code->options);
    }
    const auto text = options.size() == 1 ? joined_units(texts, *options.begin()) : std::nullopt;
    if (!text) return note_program(program);
    // A build takes a link's options too, but for those that make a library.
    const bool adds = given != nullptr && std::strstr(given, "-create-library") == nullptr;
    note_program(program, make_code(*text, trimmed(*options.begin() + " " + (adds ? given : ""))));
  }

  // A program may hand a binary back that it has just built, as some libraries' caches do.
  void note_binary_of(cl_program program, std::string_view binary) {
    const auto code = code_of(program);
    const std::scoped_lock lock(mutex_);
    if (code) binaries_[hash_of(binary)] = code;
  }

  std::shared_ptr<const Code> code_of_binary(std::string_view binary) {
    const std::scoped_lock lock(mutex_);
    return binaries_[hash_of(binary)];
  }

  // Null if it came from a binary alone.
  std::shared_ptr<const Code> code_of(cl_program program) {
    const std::scoped_lock lock(mutex_);
    return programs_[program];
  }

  void note_kernel(cl_kernel kernel, cl_kernel original = nullptr) {
    const std::scoped_lock lock(mutex_);
    kernels_[kernel] = original == nullptr ? KernelState() : kernels_[original];
  }

  void set_argument(cl_kernel kernel, cl_uint index, std::size_t bytes, const void* value) {
    SetArgument set{.is_set = true, .bytes = bytes};
    if (value != nullptr) set.value.assign(static_cast<const char*>(value), bytes);
    void* handle = nullptr;
    if (value != nullptr && bytes == sizeof handle)
      std::memcpy(static_cast<void*>(&handle), value, sizeof handle);
    const std::scoped_lock lock(mutex_);
    if (memories_.contains(handle)) {
      set.memory = static_cast<cl_mem>(handle);
    } else if (samplers_.contains(handle)) {
      set.sampler = static_cast<cl_sampler>(handle);
    }
    argument(kernel, index) = std::move(set);
  }

  void set_shared_memory(cl_kernel kernel, std::optional<cl_uint> index) {
    const std::scoped_lock lock(mutex_);
    if (index) argument(kernel, *index) = {.is_set = true, .is_shared_memory = true};
    if (!index) kernels_[kernel].reaches_shared_memory = true;
  }

  KernelState state_of(cl_kernel kernel) {
    const std::scoped_lock lock(mutex_);
    return kernels_[kernel];
  }

  void note_memory(cl_mem memory, bool is_live) {
    const std::scoped_lock lock(mutex_);
    if (is_live) memories_.insert(memory);
    if (!is_live) memories_.erase(memory);
  }

  void note_sampler(cl_sampler sampler) {
    const std::scoped_lock lock(mutex_);
    samplers_.insert(sampler);
  }

  // While a user event is open, waiting for a queue might never end.
  void note_user_event(cl_event event, bool is_open) {
    const std::scoped_lock lock(mutex_);
    if (is_open) user_events_.insert(event);
    if (!is_open) user_events_.erase(event);
  }

  bool has_open_user_event() {
    const std::scoped_lock lock(mutex_);
    return !user_events_.empty();
  }

 private:
  SetArgument& argument(cl_kernel kernel, cl_uint index) {
    auto& arguments = kernels_[kernel].arguments;
    if (arguments.size() <= index) arguments.resize(index + 1);
    return arguments[index];
  }

  std::mutex mutex_;
  std::map<cl_program, std::shared_ptr<const Code>> programs_;
  std::map<std::size_t, std::shared_ptr<const Code>> binaries_;
  std::map<cl_kernel, KernelState> kernels_;
  std::set<const void*> memories_;
  std::set<const void*> samplers_;
  std::set<cl_event> user_events_;
};

inline Objects& objects() {
  static auto* const only = new Objects;  // never destroyed, as drivers call back during the exit
  return *only;
}

}  // namespace kerf::capture
