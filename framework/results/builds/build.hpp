// A build: all the files that one source's measured code came from, known by their content.
#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "base/system/files.hpp"

namespace kerf {

struct BuildFile {
  // A file that is private, the system's or above the limits is left where it is, and only
  // recognised.
  enum class Kind { copied = 'c', left = 'l', folder = 'f' };

  std::string path;  // absolute, as the worker spelled it
  Kind kind = Kind::copied;
  std::string digest;  // SHA-256; for a large library of the system, its full name and its size
};

struct Build {
  std::string folder;            // the working folder
  std::vector<BuildFile> files;  // the source's own file first

  // Whether one of its files has this name and content, wherever it lay.
  bool has(const BuildFile& file) const;
};

std::string sha256(std::string_view bytes);

// Reads each file once, however many builds have it.
class BuildReader {
 public:
  // Both throw Error if a file cannot be read.
  const BuildFile& file(const std::string& path);
  Build build(const std::string& own_file, const std::set<std::string>& others,
              const std::set<std::string>& not_to_copy = {});

 private:
  std::map<std::string, BuildFile> known_;
};

}  // namespace kerf
