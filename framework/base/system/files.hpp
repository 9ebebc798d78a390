// Whole files, folders, and where kerf's own files lie.
#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/system/descriptor.hpp"

namespace kerf {

using Path = std::filesystem::path;

// Throws Error, with the path and the cause, if the file is unreadable or above the limit.
std::string read_file(const Path& path, std::size_t most_bytes);

// The trimmed text of a small file that may well be absent, such as one under /sys.
std::optional<std::string> read_if_present(const Path& path);

// In place, and so only for a file of kerf's own making. The user's go through write_output.
void write_file(const Path& path, std::string_view text);

// A reader sees the old file or the new one, and never a part. A killed writer leaves a draft.
inline constexpr std::string_view draft_prefix = ".draft-";
void replace_file(const Path& path, std::string_view text);

// A folder's entries with this extension, sorted; none if it cannot be read.
std::vector<Path> files_in(const Path& folder, std::string_view extension);

// Differs whenever the file has been replaced or written to; empty if it is gone.
std::string file_version(const Path& path);

// The folder of the running program.
Path program_folder();

// A file with no name, so that it goes with its last descriptor, however the process ends.
Descriptor make_scratch_file();

// A path to it that also works from a wrapper that closes descriptors.
std::string path_for_children(const Descriptor& file);

// Where a path leads below `root`, if it stays there. A relative one starts at `root`.
std::optional<Path> place_below(const Path& root, const Path& path);

// Under /dev, /proc or /sys.
bool is_special_file(const Path& path);

// Of a file or a folder, for as long as the descriptor is open. Closed if another holds the lock.
Descriptor try_to_lock(const Path& path);

// Removes the temporary folders of this user's killed processes.
void clear_abandoned_folders();

inline constexpr std::string_view scratch_prefix = "kerf-scratch-";  // of such a folder's name

// Removed, with all that it holds, when this goes.
class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();
  const Path& path() const { return path_; }

 private:
  Path path_;
  Descriptor lock_;  // shows that its process lives
};

}  // namespace kerf
