// Tells from NVRTC's log whether translated OpenCL C has a mistake, or only is not portable.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace kerf::compile {

struct Outsider {
  std::string place;   // "file:line", or empty
  std::string reason;  // with the place
};

// The first error, and the later ones that cannot be its echo. Throws CaseError, `failed`, in the
// author's terms and lines, if the first is a mistake.
std::vector<Outsider> find_outsiders(std::string_view log);

}  // namespace kerf::compile
