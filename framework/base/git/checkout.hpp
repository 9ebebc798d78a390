// What is checked out in the working folder.
#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "base/run.hpp"
#include "base/system/caller.hpp"

namespace kerf {

// Fills in whichever of commit and branch is not given. Git speaks before the CI's variables.
// `stored` is asked only on a detached HEAD, to tell a step back from a step forward.
using StoredRuns = std::function<std::vector<Run>()>;
void add_commit(Run& run, const Caller& caller, const StoredRuns& stored = {});

// Each commit that leads to HEAD, with a rank that rises from parent to child. None without git.
std::map<std::string, std::size_t> commit_ranks(const Caller& caller);

}  // namespace kerf
