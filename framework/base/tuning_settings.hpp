// What a launch for `kerf tune` is told. The problem's first launch is of its default setting. It
// has a header of its own, as launch.hpp cannot stand beside the SDK's names.
#pragma once

#include <string>

namespace kerf {

struct TuningSettings {
  std::string problem;                  // empty in any other launch
  bool checks_against_default = false;  // where the case has no check of its own
  bool only_compiles = false;           // it may end as `skipped` once its programs are built
  std::string function;                 // of a case of `state.compare`: see base/compared_cases.hpp
  bool operator==(const TuningSettings&) const = default;
};

}  // namespace kerf
