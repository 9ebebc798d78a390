// The folder of kept builds. Each file in it is named by the SHA-256 of its content: the builds'
// files, and for each build a list of them, whose name is the build's hash. So folders can be
// joined by copying, and nothing in one is used unless it is what the database asks for. The
// subfolder `users` names the databases that keep their builds here, and has the folder's lock.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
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

// All the files that one source's measured code came from, known by their content.
struct Build {
  std::string folder;            // the working folder
  std::vector<BuildFile> files;  // the source's own file first

  // Whether its file of this name has this content. The build may have moved, so of several with
  // the name, those count whose paths end most alike.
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

class BuildFolder {
 public:
  BuildFolder(const std::string& database, const std::optional<std::string>& given)
      : database_(database), folder_(given.value_or(database + ".builds")) {}

  const Path& path() const { return folder_; }

  // Returns its hash. A damaged copy of one of its files is mended. From then on, nobody can
  // `reserve` the folder while this object lives.
  std::string keep(const Build& build) const;

  // These throw Error if the build is gone or damaged.
  Build read(const std::string& hash) const;
  // Each file comes to lie under `root`, at its old path. One that was left becomes a link.
  void unpack(const Build& build, const Path& root) const;

  void copy_from(const BuildFolder& other) const;

  // Keeps others from adding to it while this object lives. False if one is doing so.
  bool reserve();

  // Those that still exist, beside this object's own.
  std::set<std::string> other_databases() const;

  // The files that none of these builds needs, half-written ones too, with their sizes, and the
  // bytes of the rest.
  struct Usage {
    std::vector<Path> spare;
    std::uintmax_t spare_bytes = 0;
    std::uintmax_t needed_bytes = 0;
  };
  Usage usage(const std::set<std::string>& needed) const;

  // Of one file; none if it is gone or damaged.
  std::optional<std::string> content(const std::string& digest) const;

 private:
  void join_users() const;

  Path database_;
  Path folder_;
  mutable Descriptor lock_;
};

}  // namespace kerf
