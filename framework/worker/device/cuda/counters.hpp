// Reads a GPU's hardware counters through CUPTI's range profiler.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "base/launch.hpp"
#include "base/system/library.hpp"
#include "worker/device/cuda/api.hpp"

namespace kerf::cuda {

// Making one takes a good part of a second, so a worker keeps it. Both throw Error with the remedy.
class Counters {
 public:
  Counters(const Library& cupti, void* context, int device);

  // The hardware counts only a few things at a time, so each of these is called several times.
  // Both must wait for their commands.
  std::vector<Metric> count(const std::function<void()>& reset, const std::function<void()>& run);

 private:
  void choose_counters();
  std::vector<std::uint8_t> replay(void* profiler, const std::function<void()>& reset,
                                   const std::function<void()>& run);

  Library cupti_;
  void* context_;
  void* evaluator_ = nullptr;
  std::vector<const char*> names_;  // those that this chip has
  std::vector<std::uint8_t> schedule_;
};

}  // namespace kerf::cuda
