// What a worker keeps from one launch to the next.
#pragma once

#include <map>
#include <memory>
#include <string>

#include "device/monitor.hpp"
#include "device/queue.hpp"
#include "measure/launch.hpp"
#include "plugin_host/run_cache.hpp"

namespace kerf {

struct WorkerState {
  std::unique_ptr<Queue> queue;
  std::unique_ptr<Monitor> monitor;  // may be null
  RunCache run_cache;
  std::map<std::string, std::unique_ptr<Program>> programs;  // by all that they depend on
};

struct LaunchRequest {
  WorkerState& worker;
  const LaunchSettings& settings;
  const LaunchCallbacks& callbacks;
};

}  // namespace kerf
