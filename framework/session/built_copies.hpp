// Builds commits, each in a fresh copy of the repository. For this folder's own use.
#pragma once

#include <list>
#include <string>

#include "base/git/repository.hpp"
#include "base/system/files.hpp"
#include "session/bisect.hpp"

namespace kerf::session {

// A copy stays where it was built, as a plugin may find its libraries by absolute paths. Only the
// few that were used last are kept.
class BuiltCopies {
 public:
  // `git` is at the repository's root. `folder` is for this object alone.
  BuiltCopies(const Repository& git, const BisectOptions& options, const Path& folder);

  // The commit as one side of a comparison, with those of the sources that it has. It is good
  // through the next call too. Throws Error if the commit does not build, or has no source,
  // or with `needs_all` lacks one.
  SideOptions side(const std::string& commit, bool needs_all = false);

 private:
  struct Copy {
    Path folder;
    std::string commit;  // empty unless it is built there
  };

  void build(const std::string& commit, const Path& folder) const;

  const Repository& git_;
  const BisectOptions& options_;
  std::vector<std::string> sources_;  // relative to the root
  std::list<Copy> copies_;            // the next to be replaced comes first
};

}  // namespace kerf::session
