// The cases of a program share its runs: each takes a launch from a run that it has yet to see, and
// the program runs again only if there is none.
#pragma once

#include "sources/command/program.hpp"
#include "sources/kind.hpp"

namespace kerf::command {

// Makes the listing run these, and find their parts. It goes on starting its other cases as before,
// and among those any whole that has no `program_tag`. It does not add to `listing.cases`.
void add_programs(Listing& listing, std::vector<Program> programs, const ListRequest& request);

}  // namespace kerf::command
