// Reads a kernel file and its headers, however they were saved.
#pragma once

#include <string>
#include <vector>

#include "base/kernel.hpp"
#include "base/system/files.hpp"

namespace kerf::suite {

// The headers come along in memory, so no driver has to cope with their encoding or with a space in
// their path. One is sought beside the file that includes it, in `folders`, in the -I folders of
// `options`, and in the working folder. Throws Error, naming the file.
ProgramSource read_kernel_file(const Path& path, const std::vector<Path>& folders,
                               const std::string& options);

}  // namespace kerf::suite
