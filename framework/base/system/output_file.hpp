// Writes a file that the user has named, so that a slip or a full disk destroys nothing.
#pragma once

#include <string_view>
#include <vector>

#include "base/system/files.hpp"

namespace kerf {

// Throws Error if `path` is a database, a program or one of the command's `inputs`, under any name.
void check_output(const Path& path, const std::vector<Path>& inputs = {});

// After that check, writes the whole text or leaves the earlier file as it was. A link is followed,
// and the file keeps its permissions. What cannot be replaced is written in place: a pipe, a
// device, our own stdout, or a file in a read-only folder.
void write_output(const Path& path, std::string_view text);

// False if it is absent, or no regular file.
bool file_starts_with(const Path& path, std::string_view magic);

}  // namespace kerf
