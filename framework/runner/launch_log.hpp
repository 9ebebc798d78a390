// Enters a group's launches into its jobs, and tells the observer of them.
#pragma once

#include <utility>
#include <vector>

#include "runner/turns.hpp"

namespace kerf {

// The attempts have an entry for each job, and that of a job which is no longer ok is ignored.
class LaunchLog {
 public:
  LaunchLog(const Observer& observer, const Schedule& schedule, bool drops_throttled)
      : observer_(observer), schedule_(schedule), drops_throttled_(drops_throttled) {}

  // False if the attempt is a whole launch, or has ended on every side.
  bool keep_untraced_pass(JobGroup& group, const GroupAttempt& made);

  // True if the first job gained a launch, and one that is compared with it did too.
  bool add(JobGroup& group, GroupAttempt made);

  // Storing a brief launch takes about as long as making it. So those after a case's first, and
  // those of a program's parts, go to the observer together: after this long, and at this call,
  // which must come before a launch that would keep them waiting.
  static constexpr std::chrono::milliseconds longest_wait{250};
  void flush();

 private:
  void tell(const Result& result, const std::vector<Times>& samples);

  const Observer& observer_;
  const Schedule& schedule_;
  bool drops_throttled_;
  std::vector<std::pair<Result, std::vector<Times>>> untold_;
  Instant told_;
};

}  // namespace kerf
