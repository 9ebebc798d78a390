// Runs git in one folder, and finds and copies its commits. Nothing here writes to the repository.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/system/caller.hpp"
#include "base/system/files.hpp"

namespace kerf {

struct Repository {
  const Caller& caller;
  std::string folder;  // empty for the working folder

  // What git prints, trimmed. Throws Error with git's own complaint.
  std::string ask(std::vector<std::string> arguments) const;

  // For a question to which there may be no answer, as outside a repository or without git.
  std::optional<std::string> try_to_ask(std::vector<std::string> arguments) const;
};

// The full hash of the commit that `name` stands for, if it stands for one.
std::optional<std::string> find_commit(const Repository& git, const std::string& name);

// From the newest ancestor that `first` shares with `last`, up to `last`. Each is a parent of the
// next, and its first parent where that leads there. Empty if they share none.
std::vector<std::string> line_of_commits(const Repository& git, const std::string& first,
                                         const std::string& last);

// The line that a merge of two has added to `parent`. Empty for any other commit.
std::vector<std::string> merged_line(const Repository& git, const std::string& parent,
                                     const std::string& commit);

// Without the variables, such as GIT_DIR in a hook, that would point git in a copy at the original.
Environment environment_for_copies(const Repository& git);

// Makes `folder` a clone with `commit` checked out, and with the submodules that the original has.
// It shares their objects. Throws Error with git's complaint.
void copy_commit(const Repository& git, const std::string& commit, const Path& folder);

}  // namespace kerf
