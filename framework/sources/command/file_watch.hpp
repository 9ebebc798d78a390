// Which files under some folders are read and written while a program runs, in any language and by
// any of its processes. It asks the operating system, and so also sees other programs' uses.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "base/system/environment.hpp"
#include "base/system/files.hpp"

namespace kerf::command {

// Whether the folder is a virtual environment's or conda's.
bool is_python_prefix(const Path& folder);

// What it cannot watch, it leaves out: the gate assumes of no build that it is known whole.
class FileWatch {
 public:
  // It passes over hidden folders, Python's environments, and caches that `environment` names.
  FileWatch(const std::vector<Path>& roots, const Environment& environment);

  struct Uses {
    std::set<std::string> read;
    std::set<std::string> written;
  };
  Uses uses() const;

 private:
  Descriptor events_;
  std::map<int, Path> folders_;
};

}  // namespace kerf::command
