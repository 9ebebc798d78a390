#include "base/system/output_file.hpp"

#include <unistd.h>

#include <fstream>
#include <string>

#include "base/error.hpp"

namespace kerf {
namespace {

// A link to a file that is still to be made is followed too.
Path behind_links(Path path) {
  constexpr int most_links = 40;  // as the system allows
  std::error_code unknown;
  for (int link = 0; link < most_links && is_symlink(path, unknown); ++link)
    path = path.parent_path() / read_symlink(path, unknown);
  return path;
}

}  // namespace

bool file_starts_with(const Path& path, std::string_view magic) {
  std::error_code absent;
  if (!is_regular_file(path, absent)) return false;  // a pipe would block
  std::string start(magic.size(), '\0');
  return std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start)).good() &&
         start == magic;
}

void check_output(const Path& path, const std::vector<Path>& inputs) {
  const auto refuse = [&](const char* what) {
    throw Error("cannot write {}: it is {}; name another file", path.string(), what);
  };
  if (file_starts_with(path, "SQLite format 3")) refuse("a database");
  if (file_starts_with(path, "\177ELF")) refuse("a program or a plugin");
  std::error_code absent;
  for (const Path& input : inputs) {
    if (equivalent(path, input, absent)) refuse("also read");
  }
}

void write_output(const Path& path, std::string_view text) {
  check_output(path);
  std::error_code absent;
  const Path file = behind_links(path);
  if (!exists(path, absent)) return replace_file(file, text);
  const bool can_replace = is_regular_file(file, absent) && access(file.c_str(), W_OK) == 0 &&
                           access(absolute(file).parent_path().c_str(), W_OK) == 0 &&
                           !equivalent(file, "/dev/stdout", absent);
  can_replace ? replace_file(file, text) : write_file(path, text);
}

}  // namespace kerf
