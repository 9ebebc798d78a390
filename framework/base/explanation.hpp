// What differs between two results of one case.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/comparison.hpp"

namespace kerf {

// A figure of one kernel, such as its time or its registers. It is absent where it is not known.
struct KernelFigure {
  std::string kernel;  // empty if it is of the whole case
  std::string name;
  std::string unit;
  std::optional<double> before;
  std::optional<double> after;
};

struct Explanation {
  Comparison comparison;
  std::optional<Run> base_run;  // none if there is no earlier result
  Run run;
  std::string summary;  // one sentence on the likeliest cause
  std::string source_diff;
  std::string own_diff;                     // its hunks that can have reached the timed kernels
  std::vector<std::string> changed_files;   // of the build, that have no diff
  std::vector<ContextChange> code_changes;  // build options, grids and scalars
  std::vector<ContextChange> driver_changes;
  std::vector<ContextChange> other_changes;
  std::vector<std::string> commits;  // newest first, each with its subject
  std::vector<KernelFigure> figures;
  std::string assembly_diff;
  std::vector<std::string> notes;  // on what cannot be shown
};

}  // namespace kerf
