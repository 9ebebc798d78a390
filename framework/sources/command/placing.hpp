// Where a program's file lies and where it runs: as the user has said, in a copy of the repository
// for `kerf bisect`, or in the copy of a kept build.
#pragma once

#include "sources/command/program.hpp"
#include "sources/kind.hpp"

namespace kerf::command {

// Completes a program whose `words` are as they were written, and whose `folder` is where they
// start from, and adds its files to the listing. A listing with no path gets the program's. Throws
// WorkerFault if there is no such program.
void place_program(Program& program, Listing& listing, const ListRequest& request);

// A kept build has only the files that its program was seen to read. This puts all else beside
// them: a copy where either build may write, so that nothing is overwritten, and elsewhere a link.
// A file that is too large to copy is left out there, unless tonight's build reads it.
void fill_kept_folders(const ListRequest& request);

}  // namespace kerf::command
