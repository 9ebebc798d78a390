// Where and when a run happens: the commit, the host and the time.
#pragma once

#include <chrono>
#include <cstddef>
#include <map>
#include <string>
#include <string_view>

#include "core/run.hpp"
#include "system/environment.hpp"

namespace kerf {

std::string_view kerf_version();

std::string new_run_key();

// As Run::started_at spells it.
std::string utc_text(std::chrono::system_clock::time_point time);

// Fills in whichever of commit and branch is not given. Git, asked in the working folder, speaks
// before the CI's variables.
void add_commit(Run& run, const Environment& environment);

// Fills in the time, the host's context, a key if none is given, and the above.
void add_provenance(Run& run, const Environment& environment);

// Each commit that leads to HEAD, with a rank that rises from parent to child. None without git.
std::map<std::string, std::size_t> commit_ranks();

}  // namespace kerf
