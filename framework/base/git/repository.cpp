#include "base/git/repository.hpp"

#include <algorithm>
#include <map>

#include "base/error.hpp"
#include "base/limits.hpp"
#include "base/system/supervision.hpp"
#include "base/text.hpp"

namespace kerf {
namespace {

struct Original {
  Path git_folder;
  Path tree;
};

// A partial clone fetches a file when it is first needed, and only the original knows from where.
// So it is made to need them all, and to put them among the copy's objects.
void fetch_lacking_files(Caller caller, const Original& original, const std::string& commit,
                         const Path& folder) {
  caller.environment["GIT_DIR"] = original.git_folder;
  caller.environment["GIT_OBJECT_DIRECTORY"] = folder / ".git/objects";
  const Repository git{caller};
  if (!git.try_to_ask({"config", "--get-regexp", R"(\.(promisor|partialclone)$)"})) return;
  const std::string nothing = git.ask({"hash-object", "-t", "tree", "/dev/null"});
  git.ask({"diff-tree", "-r", "--shortstat", nothing, commit, "--"});
}

// A clone, since `git worktree` leaves entries in the repository, and `git archive` drops what is
// marked export-ignore, and the history that a build may ask for its version.
void clone_at(const Caller& caller, const Original& original, const std::string& commit,
              const Path& folder) {
  // Git trusts the checkout already, but asks again under the name of its git folder.
  const std::string trust = "safe.directory=" + original.git_folder.string();
  const std::string sender = fmt::format("--upload-pack=git -c {} upload-pack", shell_word(trust));
  Repository{caller}.ask({"-c", trust, "clone", "--quiet", "--shared", "--no-checkout", sender,
                          "--origin=origin", "--", original.git_folder, folder});
  const Repository copy{caller, folder};
  // A shallow repository shares no objects, and its clone has only its branches.
  if (!find_commit(copy, commit))
    copy.ask({"fetch", "--quiet", "--update-shallow", sender, "origin", commit});
  fetch_lacking_files(caller, original, commit, folder);
  copy.ask({"-c", "core.hooksPath=/dev/null", "checkout", "--quiet", "--detach", commit});
  // Git succeeds even if it could not write a file.
  if (const std::string lacking = copy.ask({"ls-files", "--deleted"}); !lacking.empty())
    throw Error("git could not check out {}", shortened(lacking, 200));

  const auto entries = copy.try_to_ask(
      {"config", "--null", "--file", ".gitmodules", "--get-regexp", R"(^submodule\..*\.path$)"});
  for (const std::string& entry : split(entries.value_or(""), '\0')) {
    // "submodule.NAME.path", a line end, and the path
    const std::size_t start = entry.find('.') + 1;
    const std::string name = entry.substr(start, entry.find(".path\n") - start);
    const std::string path = entry.substr(entry.find('\n') + 1);
    const auto wanted = copy.try_to_ask({"rev-parse", "--verify", "HEAD:" + path});
    for (const Path& own :
         {original.git_folder / "modules" / name, original.tree / path / ".git"}) {
      if (wanted && is_directory(own) && is_empty(folder / path))
        clone_at(caller, {own, original.tree / path}, *wanted, folder / path);
    }
  }
}

}  // namespace

std::string Repository::ask(std::vector<std::string> arguments) const {
  constexpr std::chrono::minutes timeout(10);
  arguments.insert(arguments.begin(), "git");
  const Ending ending = supervise({.arguments = arguments,
                                   .environment = caller.environment,
                                   .folder = folder,
                                   .cancellation = caller.cancellation},
                                  timeout, limits::message_bytes);
  if (ending.is_clean()) return trimmed(ending.out);
  throw Error("`{}` {}: {}", join(arguments, " "),
              ending.exit ? describe(*ending.exit) : "did not end in " + format_time(timeout),
              trimmed(ending.err));
}

std::optional<std::string> Repository::try_to_ask(std::vector<std::string> arguments) const {
  try {
    return ask(std::move(arguments));
  } catch (const Error&) {
    return std::nullopt;
  }
}

std::optional<std::string> find_commit(const Repository& git, const std::string& name) {
  return git.try_to_ask({"rev-parse", "--verify", "--end-of-options", name + "^{commit}"});
}

std::vector<std::string> line_of_commits(const Repository& git, const std::string& first,
                                         const std::string& last) {
  const auto start = git.try_to_ask({"merge-base", first, last});
  if (!start) return {};
  std::map<std::string, std::vector<std::string>> parents{{*start, {}}};
  for (const std::string& row :
       split(git.ask({"rev-list", "--parents", "--ancestry-path", *start + ".." + last}), '\n')) {
    const std::vector<std::string> hashes = split(row, ' ');
    parents[hashes.front()].assign(hashes.begin() + 1, hashes.end());
  }
  std::vector<std::string> line{last};
  while (line.back() != *start) {
    line.push_back(*std::ranges::find_if(parents.at(line.back()), [&](const std::string& parent) {
      return parents.contains(parent);
    }));
  }
  std::ranges::reverse(line);
  return line;
}

std::vector<std::string> merged_line(const Repository& git, const std::string& parent,
                                     const std::string& commit) {
  std::vector<std::string> others = split(git.ask({"rev-parse", commit + "^@"}), '\n');
  std::erase(others, parent);
  if (others.size() != 1) return {};
  std::vector<std::string> line = line_of_commits(git, parent, others.front());
  if (line.size() < 2) line.clear();
  return line;
}

Environment environment_for_copies(const Repository& git) {
  Environment environment = git.caller.environment;
  for (const std::string& name : split(git.ask({"rev-parse", "--local-env-vars"}), '\n')) {
    // These carry settings, such as a CI job's safe.directory, and no place.
    if (!name.starts_with("GIT_CONFIG_")) environment.erase(name);
  }
  return environment;
}

void copy_commit(const Repository& git, const std::string& commit, const Path& folder) {
  Caller caller = git.caller;
  caller.environment = environment_for_copies(git);
  clone_at(
      caller,
      {git.ask({"rev-parse", "--absolute-git-dir"}), git.ask({"rev-parse", "--show-toplevel"})},
      commit, folder);
  // A build that fetches a further submodule by a relative address must start from the real one.
  if (const auto address = git.try_to_ask({"remote", "get-url", "origin"}))
    Repository{caller, folder}.ask({"config", "--", "remote.origin.url", *address});
}

}  // namespace kerf
