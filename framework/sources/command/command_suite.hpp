// The suites of a YAML file that have a `command` in place of a `kernel_file`.
#pragma once

#include "sources/kind.hpp"

namespace kerf::command {

// Adds a case for each of their commands and each point of its axes. `list_kernels` is called
// first, unless the file has only commands. Throws WorkerFault.
void list_suite(Listing& listing, const ListRequest& request,
                const std::function<void()>& list_kernels);

}  // namespace kerf::command
