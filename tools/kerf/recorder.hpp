// Stands between the runner and the outside: stores each launch as it comes, and shows progress.
#pragma once

#include "core/quantity.hpp"
#include "core/run.hpp"
#include "report/progress.hpp"
#include "runner/observer.hpp"
#include "store/database.hpp"
#include "system/descriptor.hpp"

namespace kerf {

class Recorder {
 public:
  // Waits for the machine unless `concurrent`, and begins the run in `database`, which may be null.
  // From here on an interrupt stops the measuring, and not the process.
  Recorder(Database* database, Run& run, bool concurrent);

  Observer observer();

  // Takes the progress bar away, so that something else can be printed.
  void pause() { progress_.clear(); }

  // Marks the run complete, frees the machine, and lets an interrupt end the process again.
  // `spent` is added to the run's account.
  void finish(const TimeSpent& spent);

 private:
  Database* database_;
  Run& run_;
  Descriptor lock_;
  Progress progress_;
  Nanoseconds storing_{};
};

}  // namespace kerf
