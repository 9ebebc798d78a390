#include "base/git/checkout.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <set>
#include <string_view>

#include "base/error.hpp"
#include "base/git/repository.hpp"
#include "base/run.hpp"
#include "base/text.hpp"

namespace kerf {
namespace {

constexpr const char* local_branches = "refs/heads/";
constexpr const char* origin_branches = "refs/remotes/origin/";

// What a CI system's variables say about the job that kerf runs in.
struct CiJob {
  enum class Kind { branch, request, tag };

  Kind kind = Kind::branch;
  std::optional<std::string> commit;
  std::optional<std::string> name;    // of the branch, the request's own branch, or the tag
  std::optional<std::string> target;  // the branch that a request is for
  std::optional<std::string> default_branch;
};

// Knows GitHub Actions, GitLab CI, Buildkite, CircleCI and Jenkins.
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

// Not by --short, which prints "heads/main" once a tag has that name too.
std::optional<std::string> branch_behind(const Repository& git, const std::string& reference,
                                         std::string_view prefix) {
  const auto name = git.try_to_ask({"symbolic-ref", reference});
  if (!name || !name->starts_with(prefix)) return std::nullopt;
  return name->substr(prefix.size());
}

bool leads_to(const Repository& git, const std::string& ancestor, const std::string& commit) {
  return git.try_to_ask({"merge-base", "--is-ancestor", ancestor, commit}).has_value();
}

// git sets origin/HEAD when it clones, and keeps it when the branch is renamed.
std::optional<std::string> default_branch(const Repository& git) {
  const std::string origin = origin_branches;
  auto name = branch_behind(git, origin + "HEAD", origin);
  if (!name || !git.try_to_ask({"rev-parse", "--verify", origin + *name})) return std::nullopt;
  if (name == "master" && leads_to(git, origin + "master", origin + "main")) return "main";
  return name;
}

bool is_in_repository(const Environment& environment) {
  const auto ceilings = split(variable(environment, "GIT_CEILING_DIRECTORIES").value_or(""), ':');
  std::error_code unknown;
  for (auto folder = std::filesystem::current_path(unknown);; folder = folder.parent_path()) {
    if (std::filesystem::exists(folder / ".git", unknown)) return true;
    if (!folder.has_relative_path() ||
        std::ranges::count(ceilings, folder.parent_path().string()) > 0)
      return false;
  }
}

// git fails alike outside a repository and in one that it distrusts, such as another user's.
std::optional<std::string> refusal_of(const Repository& git) {
  try {
    if (is_in_repository(git.caller.environment)) git.ask({"rev-parse", "--git-dir"});
    return std::nullopt;
  } catch (const Error& error) {
    return error.what();
  }
}

// A tag or a fork's branch may have the main branch's name, and must not pass for it.
std::optional<std::string> branch_of_job(const CiJob& job, const std::optional<std::string>& main) {
  if (job.kind == CiJob::Kind::branch || !job.name) return job.name;
  if (!is_usual_main_branch(*job.name) && job.name != main && job.name != job.target)
    return job.name;
  return (job.kind == CiJob::Kind::tag ? "tag/" : "request/") + *job.name;
}

struct Branch {
  std::string name;  // without its remote
  std::string commit;
};

std::vector<Branch> all_branches(const Repository& git) {
  std::vector<Branch> branches;
  const auto lines = git.try_to_ask(
      {"for-each-ref", "--format=%(objectname) %(refname)", local_branches, origin_branches});
  for (const std::string& line : split(lines.value_or(""), '\n')) {
    const std::vector<std::string> words = split(line, ' ');
    const std::string& reference = words.back();
    const std::string_view prefix =
        reference.starts_with(local_branches) ? local_branches : origin_branches;
    if (reference.starts_with(prefix) && !reference.ends_with("/HEAD"))
      branches.push_back({reference.substr(prefix.size()), words.front()});
  }
  return branches;
}

bool has_later_run(const Repository& git, const Run& run, const Branch& branch,
                   const std::vector<Run>& stored) {
  const auto later = split(
      git.try_to_ask({"rev-list", "--max-count=100000", "HEAD.." + branch.commit}).value_or(""),
      '\n');
  const std::set<std::string> commits(later.begin(), later.end());
  return std::ranges::any_of(stored, [&](const Run& each) {
    return each.commit && commits.contains(*each.commit) && each.complete && each.in_history &&
           !each.withdrawn && each.testbed == run.testbed &&
           branch_of(each).value_or(branch.name) == branch.name;
  });
}

// A detached HEAD is the main branch's own if it lies on that branch, and does not go back behind
// what has been measured, as a bisection does.
void place_detached_head(Run& run, const Repository& git, const std::string& head,
                         const std::optional<std::string>& main, const StoredRuns& stored) {
  const std::vector<Branch> branches = all_branches(git);
  std::vector<Branch> mains = branches;
  std::erase_if(mains, [&](const Branch& each) {
    return main ? each.name != main : !is_usual_main_branch(each.name);
  });
  if (mains.empty()) mains = branches;
  if (mains.empty()) return;
  std::erase_if(mains, [&](const Branch& each) { return !leads_to(git, head, each.commit); });
  const std::vector<Run> runs = stored && !mains.empty() ? stored() : std::vector<Run>();
  const bool is_revisit = std::ranges::any_of(
      mains, [&](const Branch& each) { return has_later_run(git, run, each, runs); });
  const std::vector<Branch>& named = mains.empty() ? branches : mains;
  const auto tip = std::ranges::find(named, head, &Branch::commit);
  if (!is_revisit && tip != named.end()) {
    run.branch = tip->name;
  } else if (is_revisit || mains.empty()) {
    run.context[checkout_key] = is_revisit ? checkout::revisited : checkout::unmerged;
    if (!run.in_history) return;
    git.caller.observer.note(fmt::format(
        "HEAD is detached {}, so this run stays out of the main branch's baseline; --branch "
        "overrides that",
        is_revisit ? "behind a commit that has been measured" : "at an unmerged commit"));
  }
}

// The page of a commit is this and its hash, on GitHub, GitLab, Gitea and Forgejo. A remote's user
// and password are left out.
std::optional<std::string> commit_pages(const Repository& git) {
  const Environment& environment = git.caller.environment;
  const auto server = variable(environment, "GITHUB_SERVER_URL");
  const auto remote = git.try_to_ask({"config", "--get", "remote.origin.url"});
  const std::string address =
      remote.value_or(variable(environment, "CI_PROJECT_URL")
                          .value_or(server.value_or("") + "/" +
                                    variable(environment, "GITHUB_REPOSITORY").value_or("")));
  const std::size_t scheme = address.find("://");
  const bool is_web = address.starts_with("https://") || address.starts_with("http://");
  std::string rest = address.substr(scheme == std::string::npos ? 0 : scheme + 3);
  rest.erase(0, rest.rfind('@') + 1);
  rest = rest.substr(0, rest.find_first_of("?#"));
  // An ssh address may have a port, which the web server does not share.
  const std::size_t end_of_host = rest.find_first_of(is_web ? "/" : ":/");
  const std::size_t path = rest.find(scheme == std::string::npos ? ':' : '/');
  if (end_of_host == 0 || path == std::string::npos || path + 1 == rest.size() ||
      (scheme == std::string::npos && path != end_of_host))
    return std::nullopt;
  while (rest.ends_with('/')) rest.pop_back();
  if (rest.ends_with(".git")) rest.resize(rest.size() - 4);
  return fmt::format("{}://{}/{}/commit/", is_web ? address.substr(0, scheme) : "https",
                     rest.substr(0, end_of_host), rest.substr(std::min(path + 1, rest.size())));
}

}  // namespace

void add_commit(Run& run, const Caller& caller, const StoredRuns& stored) {
  const Repository git{caller};
  const CiJob job = ci_job(caller.environment);
  const auto head = find_commit(git, "HEAD");
  if (head && !run.commit) {
    run.commit = head;
    const auto changes = git.try_to_ask({"--no-optional-locks", "status", "--porcelain", "-uno"});
    if (changes && !changes->empty()) run.context[uncommitted_key] = "yes";
  }
  if (!run.commit) run.commit = job.commit;
  if (const auto pages = run.commit ? commit_pages(git) : std::nullopt)
    run.context[commit_pages_key] = *pages;
  const auto main = job.default_branch || !head ? job.default_branch : default_branch(git);
  if (main) run.context[default_branch_key] = *main;
  if (run.branch) return;

  if (head) run.branch = branch_behind(git, "HEAD", local_branches);
  // A job on a branch may go on to check out any other commit.
  const bool has_moved_on = job.kind == CiJob::Kind::branch && head && job.commit &&
                            job.commit != head && job.commit != "HEAD";
  if (run.branch ? run.branch == job.name : !has_moved_on) run.branch = branch_of_job(job, main);
  if (run.branch) return;

  if (head) return place_detached_head(run, git, *head, main, stored);
  if (const auto refusal = refusal_of(git)) {
    run.context[checkout_key] = checkout::unknown;
    caller.observer.warn(fmt::format(
        "git does not tell this run's branch, so it cannot join the main branch's history; give "
        "--commit and --branch, or mend this: {}",
        *refusal));
  }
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
