// A target in use: it hands out workers with the device open, and knows the device's timer and
// whether the device has been given up.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/launch.hpp"
#include "core/quantity.hpp"
#include "runner/discovery.hpp"
#include "runner/worker.hpp"

namespace kerf {

struct MeasureOptions {
  Nanoseconds timeout = std::chrono::seconds(60);  // for each launch
  LaunchSettings launch;                           // a station fills in the timer
  Slice slice;
  bool isolate = false;  // a worker for each launch
  std::vector<std::string> wrapper;
};

class Station {
 public:
  Station(const Target& target, const MeasureOptions& options)
      : target_(&target), options_(&options) {}

  // Both throw the WorkerFault for which the device is given up. The timer is checked once.
  std::unique_ptr<Worker> open_worker();
  const TimerQuality& timer();

  // A worker that outlives SIGKILL may still be using the device, so nothing more runs on it.
  // `worker` may be null, and is null afterwards.
  void retire(std::unique_ptr<Worker>& worker);

  bool is_given_up() const { return given_up_.has_value(); }
  const MeasureOptions& options() const { return *options_; }

 private:
  std::unique_ptr<Worker> open(const WorkerOptions& options);
  void give_up(Status status, const std::string& reason, const std::string& output);

  const Target* target_;
  const MeasureOptions* options_;
  std::optional<TimerQuality> timer_;
  std::optional<WorkerFault> given_up_;
};

}  // namespace kerf
