// Stores what the calling program has measured, as one run.
#pragma once

#include "session/in_process/callables.hpp"

namespace kerf::in_process {

struct Named {
  std::string name;
  std::string source;  // such as its test
  const Timed* timed;
};

// A later run that has one of `sources` is expected to have that source's cases.
RunId store(const Caller& caller, const std::string& database, std::span<const Named> measured,
            const std::vector<std::string>& sources);

}  // namespace kerf::in_process
