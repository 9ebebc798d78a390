// Finds the functions that a case file's cases give to `state.compare`, each of which is a case.
#pragma once

#include "sources/kind.hpp"

namespace kerf {

// For a listing whose cases are listed. It does nothing unless one may compare functions.
void add_compared_functions(Listing& listing);

}  // namespace kerf
