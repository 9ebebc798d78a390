// What compiling has cost once, kept on the disk for later workers and later runs.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/system/environment.hpp"
#include "base/system/files.hpp"

namespace kerf {

// Any number of processes may share one. An entry that is damaged is absent, and a folder that
// cannot be written keeps nothing; neither is an error.
class ProgramCache {
 public:
  // In KERF_CACHE_DIR, or else in kerf's folder under XDG_CACHE_HOME or ~/.cache.
  explicit ProgramCache(const Environment& environment);

  // `key` is all that the entry depends on, and may be long.
  std::optional<std::string> load(std::string_view key) const;
  void store(std::string_view key, std::string_view bytes) const;

  const Path& folder() const { return folder_; }
  Path file_of(std::string_view key) const;
  std::vector<Path> files() const;

 private:
  Path folder_;  // empty if there is none
};

}  // namespace kerf
