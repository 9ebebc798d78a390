// Finds the changes of a source that can have reached the timed kernels.
#pragma once

#include <string>
#include <vector>

#include "base/kernel.hpp"

namespace kerf {

// One file, as it was and as it is.
struct FileVersions {
  EmbeddedHeader before;
  EmbeddedHeader after;
};

// "saxpy.cl, line 3" or "saxpy.cl, lines 3 to 9" for each file that has one. Comments, layout, and
// functions and macros that none of `kernels` uses do not count.
std::vector<std::string> changed_places(const std::vector<FileVersions>& files,
                                        const std::vector<std::string>& kernels);

// Of each file's unified diff, the hunks that have such a change.
std::vector<std::string> diffs_that_reach(std::vector<std::string> diffs,
                                          const std::vector<FileVersions>& files,
                                          const std::vector<std::string>& kernels);

}  // namespace kerf
