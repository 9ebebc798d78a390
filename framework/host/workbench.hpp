// What a worker keeps from one launch to the next.
#pragma once

#include <map>
#include <memory>
#include <string>

#include "device/monitor.hpp"
#include "device/queue.hpp"
#include "host/shelf.hpp"
#include "measure/launch.hpp"

namespace kerf {

struct Workbench {
  std::unique_ptr<Queue> queue;
  std::unique_ptr<Monitor> monitor;  // may be null
  Shelf shelf;
  std::map<std::string, std::unique_ptr<Program>> programs;  // by all that they depend on
};

struct LaunchRequest {
  Workbench& bench;
  const LaunchSettings& settings;
  const Conductor& conductor;
};

}  // namespace kerf
