// How programs and their cases come into a listing.
#pragma once

#include "sources/command/program.hpp"
#include "sources/kind.hpp"

namespace kerf::command {

// Makes the listing run these, and find their parts. It goes on starting its other cases as before,
// and among those any whole that has no `program_tag`. It does not add to `listing.cases`.
void add_programs(Listing& listing, std::vector<Program> programs, const ListRequest& request);

// The same for programs whose `words` are as they were written, and whose `folder` is where they
// start from. It also adds their wholes and their files, and a listing with no path gets the first
// program's. Throws WorkerFault if there is no such program.
void add_commands(Listing& listing, std::vector<Program> programs, const ListRequest& request);

// Adds a case for each `command` in a file of suites and each point of its axes. `list_kernels` is
// called first, unless the file has only commands. Throws WorkerFault.
void list_suite(Listing& listing, const ListRequest& request,
                const std::function<void()>& list_kernels);

}  // namespace kerf::command
