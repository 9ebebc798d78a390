// Finds the drivers that this machine has, without loading any.
#pragma once

#include <string>
#include <vector>

#include "base/launch.hpp"
#include "base/system/environment.hpp"

namespace kerf {

struct Driver {
  enum class Origin {
    installed,
    asked_for,  // by --icd
    guessed,    // a library that no file names, and that may well be absent
  };

  std::string backend;
  std::string library;
  std::string file;  // the .icd file or variable that names the library
  Origin origin = Origin::installed;
};

// `file` is an .icd file or the driver's library itself. Throws Error if it is unreadable or empty.
Driver driver_from(const std::string& file);

// Those that the ICD loader would load, by its own variables, and NVIDIA's two in any case.
std::vector<Driver> installed_drivers(const Environment& environment);

// Those of --icd first, then the installed ones.
std::vector<Driver> all_drivers(const std::vector<std::string>& icds,
                                const Environment& environment);

// kerf's defaults, under what the user has set.
Environment worker_environment(Environment environment);

// With the library's folder and its parent first in LD_LIBRARY_PATH. A driver from a package
// manager such as conda may need libraries that lie there.
Environment with_library_folders(Environment environment, const std::string& library);

// The variables that steer drivers of this family, as context.
Context driver_variables(const Environment& environment, const std::string& family);

}  // namespace kerf
