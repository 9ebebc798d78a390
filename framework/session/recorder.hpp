// Stands between the runner and the caller: holds the machine, and stores each launch as it comes.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "base/system/descriptor.hpp"
#include "results/store/database.hpp"
#include "runner/plan.hpp"
#include "session/measuring.hpp"

namespace kerf::session {

class Recorder {
 public:
  // Waits for the machine unless `concurrent`, and begins the run in `database`, which may be null.
  Recorder(const Caller& caller, Database* database, Run& run, bool concurrent);

  // For the runner. It throws Cancelled before a launch.
  Observer observer();

  // Marks the run complete, and frees the machine. `spent` is added to the run's account.
  void finish(const TimeSpent& spent);

 private:
  using Change = std::pair<Result, std::vector<Times>>;

  void store_together(const std::function<void()>& changes);

  const Caller& caller_;
  Database* database_;
  Run& run_;
  Descriptor lock_;
  Nanoseconds storing_{};
  std::optional<std::vector<Change>> held_;  // within store_together
};

// Throws Error for a combination under which every case would be blamed.
void check_measuring(const MeasureOptions& options);

// As make_plan. If that runs programs, it waits for the machine unless `concurrent`.
Plan plan_on_idle_machine(const Caller& caller, const std::vector<Target>& targets,
                          const std::vector<Listing>& listings, const Selection& selection,
                          const MeasureOptions& options, bool concurrent,
                          std::optional<Nanoseconds> budget = {});

void note_too_large(const Caller& caller, const Plan& plan);

}  // namespace kerf::session
