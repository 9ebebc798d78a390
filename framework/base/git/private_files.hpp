// Which of the files that a program has read must stay on this machine.
#pragma once

#include <set>
#include <string>

#include "base/system/caller.hpp"

namespace kerf {

// All but libraries, the files that git tracks, and source code that git does not ignore. In a
// repository for which git gives no answer, that is all but the libraries.
std::set<std::string> private_files(const Caller& caller, const std::set<std::string>& files);

}  // namespace kerf
