// The kernel that `kerf exec` is to time, and how it is built.
#pragma once

#include <string>
#include <vector>

#include "base/case.hpp"
#include "sources/kernel_file/flags.hpp"
#include "sources/suite/parse/signatures.hpp"

namespace kerf {

struct ExecKernel {
  suite::KernelSignature signature;  // under the first setting that can be read
  std::vector<ParamOverride> axes;   // of --axis and -D
  std::string definition;
  std::string name;  // with a template's arguments, such as "fill<{T}>"
  // Of a parameter whose type varies in the sweep: a define such as "{T}", or "auto"; empty if it
  // may be a struct.
  ByParameter swept_types;
  bool prints = false;
};

// Both throw Error, and name the flag that is wrong or missing.
ExecKernel find_kernel(const ExecFlags& flags, std::vector<std::string>& assumptions);

// Checks the flags' names of parameters, and gives --expect and --save the only output's name.
ExecFlags with_known_names(ExecFlags flags, const suite::KernelSignature& kernel);

}  // namespace kerf
