// Makes a C program of the capture layer's records, which runs them with no kerf.
#pragma once

#include <string>

#include "sources/capture/record/record.hpp"

namespace kerf::capture {

// Writes the program, the kernels and their data into a new `folder`. If some configurations have
// the size that `case_name` ends in, it takes those alone. Throws Error if none can be run.
void write_reproducer(const Path& records, const std::string& case_name, const Path& folder);

}  // namespace kerf::capture
