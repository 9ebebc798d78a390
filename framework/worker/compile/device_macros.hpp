// The macros that a source's conditions test and only a driver can define, such as cl_khr_fp16.
#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/kernel.hpp"

namespace kerf::compile {

// To kerf's preprocessor, __has_builtin(x) holds if this macro is defined.
std::string query_macro(std::string_view query, std::string_view operand);

class DeviceMacros {
 public:
  static constexpr const char* probe_kernel = "kerf_tell_macros";
  static constexpr std::size_t answer_bytes = std::size_t{64} << 10;

  explicit DeviceMacros(const ProgramSource& source);

  bool empty() const { return tests_.empty(); }

  // Build options that stand for devices which differ in these macros.
  std::vector<std::string> likely_devices() const;

  // OpenCL C whose kernel, as one work-item, writes its compiler's answer into a buffer.
  std::string probe() const;

  // The build options that stand for the device which gave the answer.
  std::string device_of(std::string_view answer) const;

 private:
  struct Test {
    std::string defined;  // the name that must be defined
    std::string holds;    // and the condition that must hold
  };

  std::string without_all() const;

  std::map<std::string, Test> tests_;
};

}  // namespace kerf::compile
