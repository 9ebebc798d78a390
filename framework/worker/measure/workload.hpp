// What a kind of source gives to be measured, and what it is measured with.
#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <vector>

#include "base/launch.hpp"
#include "base/status.hpp"
#include "worker/device/monitor.hpp"
#include "worker/device/queue.hpp"
#include "worker/measure/outputs.hpp"
#include "worker/measure/run_cache.hpp"
#include "worker/measure/stopwatch.hpp"

namespace kerf {

// A case that is set up. CheckedIteration decides when each function is called. Each throws
// CaseError to stop the launch, and all but `run` may be empty.
struct Workload {
  std::function<void()> reset;
  std::function<void()> run;
  std::function<void()> verify;
  Clock clock = Clock::device;
  std::optional<std::chrono::nanoseconds> warm_up;  // in place of the run's

  // Where kerf has made the case's buffers.
  std::function<void()> poison_outputs;
  std::function<void()> check_guards;
  // Gives a function that puts their present contents back; an empty one if they are too large.
  std::function<std::function<void()>()> copy_buffers;
  CaseOutputs outputs;

  std::function<void(std::size_t commands)> after_first_iteration;
  std::function<void()> begin_sampling;
};

struct Instruments {
  Queue* queue = nullptr;  // may be null if there is a tracer
  // On which the workload notes each command. Null if it calls the driver itself, as Python does.
  Stopwatch* stopwatch = nullptr;
  const Monitor* monitor = nullptr;
  const RunCache* run_cache = nullptr;  // needed for tuning
  Tracer* tracer = nullptr;             // in place of the queue's
  std::function<void(Phase)> enter = [](Phase) {};
};

}  // namespace kerf
