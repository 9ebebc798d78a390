#include "session/built_copies.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/git/commits.hpp"
#include "base/limits.hpp"
#include "base/suite_path.hpp"
#include "base/system/supervision.hpp"
#include "base/text.hpp"
#include "report/table.hpp"

namespace kerf::session {
namespace {

// A range's two ends and its middle, and one to build the next middle in.
constexpr int most_copies = 4;

// Where a path leads below `root`, if it stays there. A relative one starts at `root`.
std::optional<Path> place_below(const Path& root, const Path& path) {
  Path place = (root / path).lexically_normal().lexically_relative(root);
  if (place.empty() || *place.begin() == "..") return std::nullopt;
  return place;
}

// A folder of the checkout in LD_LIBRARY_PATH would give both sides the checkout's libraries, so
// the copy's own goes before it.
Environment own_libraries(const Environment& environment, const Path& root, const Path& copy) {
  const auto given = variable(environment, "LD_LIBRARY_PATH");
  if (!given) return {};
  std::vector<std::string> folders;
  for (const std::string& folder : split(*given, ':')) {
    std::error_code unreadable;
    if (const auto place = place_below(root, std::filesystem::weakly_canonical(folder, unreadable));
        place && !folder.empty() && !unreadable)
      folders.push_back(copy / *place);
    folders.push_back(folder);
  }
  return {{"LD_LIBRARY_PATH", join(folders, ":")}};
}

}  // namespace

BuiltCopies::BuiltCopies(const Repository& git, const BisectOptions& options, const Path& folder)
    : git_(git), options_(options) {
  for (const std::string& source : options.selection.sources) {
    const auto place = place_below(git.folder, source);
    if (!place) {
      throw Error("{} is outside the repository; give each SOURCE relative to its root, {}", source,
                  git.folder);
    }
    sources_.push_back(*place);
  }
  for (int number = 0; number < most_copies; ++number)
    copies_.push_back({folder / std::to_string(number)});
}

SideOptions BuiltCopies::side(const std::string& commit, bool needs_all) {
  auto copy = std::ranges::find(copies_, commit, &Copy::commit);
  if (copy == copies_.end()) {
    copy = copies_.begin();
    copy->commit.clear();
    build(commit, copy->folder);
  }
  SideOptions side{.variables = own_libraries(git_.caller.environment, git_.folder, copy->folder),
                   .folder = copy->folder};
  for (const std::string& source : sources_) {
    std::error_code absent;
    const Path path = canonical(copy->folder / source, absent);
    if (absent && needs_all) throw Error("after the build, there is no {}", source);
    if (absent) continue;
    if (!place_below(copy->folder, path))
      throw Error("{} leads out of the copy, to {}, which all commits share", source,
                  path.string());
    side.sources.push_back(path);
    // Its worker then imports the copy's modules in place of the checkout's.
    if (is_python_path(source) || is_directory(path)) side.variables["KERF_CHECKOUT"] = git_.folder;
  }
  if (side.sources.empty()) throw Error("after the build, there is no {}", join(sources_, " or "));
  copy->commit = commit;
  copies_.splice(copies_.end(), copies_, copy);
  return side;
}

// From nothing, so that no file which an earlier commit built can pass for this one's.
void BuiltCopies::build(const std::string& commit, const Path& folder) const {
  const Caller& caller = git_.caller;
  caller.observer.note("building " + short_commit(commit));
  remove_all(folder);
  copy_commit(git_, commit, folder);
  Environment environment = environment_for_copies(git_);
  for (const auto& [name, value] : own_libraries(environment, git_.folder, folder))
    environment[name] = value;
  const Ending ending = supervise({.arguments = {"/bin/sh", "-c", options_.build},
                                   .environment = environment,
                                   .folder = folder,
                                   .cancellation = caller.cancellation},
                                  options_.build_timeout, limits::output_tail_bytes);
  if (ending.is_clean()) return;
  const std::string cause = ending.exit ? describe(*ending.exit)
                                        : "took longer than the --build-timeout of " +
                                              format_time(options_.build_timeout);
  throw Error("{}", trimmed(fmt::format("the build {}\n{}", cause, ending.output())));
}

}  // namespace kerf::session
