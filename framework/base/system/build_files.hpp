// The files that a worker's measured code comes from. Tonight's worker notes them, so that they can
// be kept, and the old build's worker takes them from the kept copies.
#pragma once

#include <set>
#include <string>

#include "base/system/files.hpp"

namespace kerf {

// Where a kept build is unpacked: each file lies under `root`, at the path that it once had.
struct KeptPlace {
  std::string root;    // empty for the files as they are now
  std::string folder;  // the working folder of that time
  bool operator==(const KeptPlace&) const = default;
};

// While one exists, the functions below work for it, in its thread. Files are read deep inside
// suites and compilers, on behalf of whichever plugin the worker is serving.
class BuildScope {
 public:
  explicit BuildScope(KeptPlace kept);
  BuildScope(const BuildScope&) = delete;
  BuildScope& operator=(const BuildScope&) = delete;
  ~BuildScope();

  const KeptPlace place;
  std::set<std::string> used;  // absolute; folders too
  std::string gap;             // why some of the files cannot be known, if so
};

bool is_kept_build();

// Where to look for a file that the build names so.
Path in_build(const Path& path);

void note_build_file(const Path& path);
void note_build_gap(const std::string& reason);

// A library that comes with the system or a vendor's toolkit, and so is not copied.
bool is_system_library(const std::string& path);

}  // namespace kerf
