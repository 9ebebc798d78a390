// What a CI system's variables say about the job that kerf runs in.
#pragma once

#include <optional>
#include <string>

#include "base/system/environment.hpp"

namespace kerf {

struct CiJob {
  enum class Kind { branch, request, tag };

  Kind kind = Kind::branch;
  std::optional<std::string> commit;
  std::optional<std::string> name;    // of the branch, the request's own branch, or the tag
  std::optional<std::string> target;  // the branch that a request is for
  std::optional<std::string> default_branch;
};

// Knows GitHub Actions, GitLab CI, Buildkite, CircleCI and Jenkins.
CiJob ci_job(const Environment& environment);

}  // namespace kerf
