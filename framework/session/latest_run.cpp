#include "session/latest_run.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>

#include "base/git/repository.hpp"

namespace kerf::session {

std::string account_for_latest(const Caller& caller, const std::vector<Run>& runs, const Run& run) {
  const Observer& observer = caller.observer;
  const Run& last_stored = *std::ranges::max_element(
      runs, {}, [](const Run& each) { return each.withdrawn ? 0 : each.id; });
  if (last_stored.key != run.key) {
    observer.warn(fmt::format(
        "run {} was stored last, but has an earlier date than run {}, which is judged; `--run {}` "
        "judges it",
        last_stored.id, run.id, last_stored.id));
  } else if (!runs.back().complete && !runs.back().withdrawn && run.complete) {
    observer.warn(fmt::format("run {} is incomplete, so run {} of the same night is judged",
                              runs.back().id, run.id));
  }
  const auto measured = run.commit ? find_commit({caller}, *run.commit) : std::nullopt;
  if (const auto head = measured ? find_commit({caller}, "HEAD") : std::nullopt;
      head && head != measured) {
    observer.warn(fmt::format("run {} measured commit {:.8}, but {:.8} is checked out", run.id,
                              run.commit.value_or(""), *head));
  }
  constexpr std::chrono::days stale(2);
  if (run.started_at >= utc_text(std::chrono::system_clock::now() - stale)) return "";
  const std::string age =
      fmt::format("run {} is the newest, and more than {} days old", run.id, stale.count());
  // An import has its file's date, and old files are ordinary.
  if (run.kind == RunKind::imported) return age + "\n";
  observer.warn(age + "; if a later one was due, it stored nothing");
  return "";
}

}  // namespace kerf::session
