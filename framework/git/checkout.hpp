// What is checked out in the working folder.
#pragma once

#include <cstddef>
#include <map>
#include <string>

#include "core/run.hpp"
#include "system/caller.hpp"

namespace kerf {

// Fills in whichever of commit and branch is not given. Git speaks before the CI's variables.
void add_commit(Run& run, const Caller& caller);

// Each commit that leads to HEAD, with a rank that rises from parent to child. None without git.
std::map<std::string, std::size_t> commit_ranks(const Caller& caller);

}  // namespace kerf
