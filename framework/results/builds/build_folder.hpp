// The folder of kept builds. Each file in it is named by the SHA-256 of its content: the builds'
// files, and for each build a list of them, whose name is the build's hash. So folders can be
// joined by copying, and nothing in one is used unless it is what the database asks for.
#pragma once

#include <cstdint>
#include <optional>

#include "results/builds/build.hpp"

namespace kerf {

class BuildFolder {
 public:
  BuildFolder(const std::string& database, const std::optional<std::string>& given)
      : folder_(given.value_or(database + ".builds")) {}

  const Path& path() const { return folder_; }

  // Returns its hash. A damaged copy of one of its files is mended.
  std::string keep(const Build& build) const;

  // These throw Error if the build is gone or damaged.
  Build read(const std::string& hash) const;
  // Each file comes to lie under `root`, at its old path. One that was left becomes a link.
  void unpack(const Build& build, const Path& root) const;

  void copy_from(const BuildFolder& other) const;

  // The files that none of these builds needs, with their sizes, and the bytes of the rest.
  struct Usage {
    std::vector<Path> spare;
    std::uintmax_t spare_bytes = 0;
    std::uintmax_t needed_bytes = 0;
  };
  Usage usage(const std::set<std::string>& needed) const;

  // Of one file; none if it is gone or damaged.
  std::optional<std::string> content(const std::string& digest) const;

 private:
  void store(const std::string& digest, std::string_view bytes) const;
  std::vector<Path> entries() const;

  Path folder_;
};

}  // namespace kerf
