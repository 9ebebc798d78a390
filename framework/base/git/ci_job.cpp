#include "base/git/ci_job.hpp"

#include <string_view>

#include "base/text.hpp"

namespace kerf {

CiJob ci_job(const Environment& environment) {
  const auto first_set = [&](std::string_view names) -> std::optional<std::string> {
    for (const std::string& name : split(names, ' ')) {
      if (auto value = variable(environment, name)) return value;
    }
    return std::nullopt;
  };
  CiJob job{.commit = first_set("GITHUB_SHA CI_COMMIT_SHA BUILDKITE_COMMIT CIRCLE_SHA1 GIT_COMMIT"),
            .name = first_set("GITHUB_HEAD_REF GITHUB_REF_NAME CI_COMMIT_REF_NAME CI_COMMIT_BRANCH "
                              "BUILDKITE_BRANCH CIRCLE_BRANCH CIRCLE_TAG BRANCH_NAME GIT_BRANCH"),
            .target = first_set("GITHUB_BASE_REF CI_MERGE_REQUEST_TARGET_BRANCH_NAME "
                                "CI_EXTERNAL_PULL_REQUEST_TARGET_BRANCH_NAME "
                                "BUILDKITE_PULL_REQUEST_BASE_BRANCH"),
            .default_branch = first_set("CI_DEFAULT_BRANCH BUILDKITE_PIPELINE_DEFAULT_BRANCH")};
  if (job.target || first_set("GITHUB_HEAD_REF CI_MERGE_REQUEST_IID CI_MERGE_REQUEST_ID") ||
      first_set("CI_PIPELINE_SOURCE") == "merge_request_event") {
    job.kind = CiJob::Kind::request;
  } else if (first_set("CI_COMMIT_TAG BUILDKITE_TAG CIRCLE_TAG") ||
             first_set("GITHUB_REF_TYPE") == "tag" ||
             first_set("GITHUB_REF").value_or("").starts_with("refs/tags/")) {
    job.kind = CiJob::Kind::tag;
  }
  // Jenkins gives a branch in any of git's spellings.
  for (const std::string_view prefix : {"refs/heads/", "refs/remotes/", "origin/"}) {
    if (job.kind == CiJob::Kind::branch && job.name && job.name->starts_with(prefix))
      job.name->erase(0, prefix.size());
  }
  return job;
}

}  // namespace kerf
