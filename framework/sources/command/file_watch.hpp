// Which files under some folders are read and written while a program runs, in any language and by
// any of its processes. It asks the operating system, and so also sees other programs' uses.
#pragma once

#include <map>
#include <set>
#include <string>
#include <thread>
#include <vector>

#include "base/system/environment.hpp"
#include "base/system/files.hpp"

namespace kerf::command {

// Whether the folder is a virtual environment's or conda's.
bool is_python_prefix(const Path& folder);

// What it cannot watch, it leaves out: the gate assumes of no build that it is known whole.
class FileWatch {
 public:
  // It passes over git's folder, kerf's temporary ones, Python's environments and caches, and in
  // other hidden folders sees only what is written.
  FileWatch(const std::vector<Path>& roots, const Environment& environment);

  struct Uses {
    std::set<std::string> read;
    std::set<std::string> written;  // or removed
    bool is_incomplete = false;
  };
  // It ends the watch.
  Uses uses();

 private:
  void read_events();

  Descriptor events_;
  std::map<int, Path> folders_;
  Uses uses_;
  std::jthread reader_;  // as the system keeps only some thousands of events
};

}  // namespace kerf::command
