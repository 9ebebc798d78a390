#include "git/checkout.hpp"

#include "core/text.hpp"
#include "git/repository.hpp"

namespace kerf {
namespace {

std::optional<std::string> first_set(const Environment& environment, std::string_view names) {
  for (const std::string& name : split(names, ' ')) {
    if (auto value = variable(environment, name)) return value;
  }
  return std::nullopt;
}

std::optional<std::string> without_remote(std::optional<std::string> branch) {
  if (branch && branch->starts_with("origin/")) branch->erase(0, 7);
  return branch;
}

}  // namespace

void add_commit(Run& run, const Caller& caller) {
  const Repository git{caller};
  const Environment& environment = caller.environment;
  const auto head = git.try_to_ask({"rev-parse", "--verify", "HEAD"});
  if (head && !run.commit) {
    run.commit = head;
    const auto changes = git.try_to_ask({"--no-optional-locks", "status", "--porcelain", "-uno"});
    if (changes && !changes->empty()) run.context["uncommitted_changes"] = "yes";
  }
  if (!run.commit)
    run.commit =
        first_set(environment, "GITHUB_SHA CI_COMMIT_SHA BUILDKITE_COMMIT CIRCLE_SHA1 GIT_COMMIT");
  if (head && !run.branch) run.branch = git.try_to_ask({"symbolic-ref", "--short", "HEAD"});
  if (!run.branch) {  // CI systems check out a commit, not a branch
    run.branch = without_remote(
        first_set(environment,
                  "GITHUB_HEAD_REF GITHUB_REF_NAME CI_COMMIT_REF_NAME CI_COMMIT_BRANCH "
                  "BUILDKITE_BRANCH CIRCLE_BRANCH BRANCH_NAME GIT_BRANCH"));
  }
  auto main = first_set(environment, "CI_DEFAULT_BRANCH BUILDKITE_PIPELINE_DEFAULT_BRANCH");
  if (!main && head) {
    main = without_remote(git.try_to_ask({"symbolic-ref", "--short", "refs/remotes/origin/HEAD"}));
  }
  if (main) run.context["default_branch"] = *main;
}

std::map<std::string, std::size_t> commit_ranks(const Caller& caller) {
  const Repository git{caller};
  std::map<std::string, std::size_t> ranks;
  const auto commits =
      git.try_to_ask({"rev-list", "--topo-order", "--reverse", "--max-count=100000", "HEAD"});
  for (const std::string& commit : split(commits.value_or(""), '\n')) {
    ranks.emplace(commit, ranks.size());
  }
  return ranks;
}

}  // namespace kerf
