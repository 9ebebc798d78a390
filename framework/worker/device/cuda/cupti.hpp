// NVIDIA's profiling library, loaded at run time so that building needs no toolkit.
#pragma once

#include <cstdint>
#include <functional>
#include <string_view>
#include <vector>

#include "base/launch.hpp"
#include "base/system/environment.hpp"
#include "base/system/library.hpp"
#include "worker/device/cuda/api.hpp"

namespace kerf::cuda {

// The newest that the driver can take. Throws Error with the remedy if there is none, or if
// KERF_CUPTI is `off`.
Library load_cupti(const Api& api, const Environment& environment);

// Throws Error with the cause and the remedy, unless `code` is success.
void check_cupti(const Library& cupti, int code, std::string_view function);

template <class... Arguments>
int try_cupti(const Library& cupti, const char* name, Arguments... arguments) {
  int (*function)(Arguments...) = RequiredSymbol{cupti, name};
  return function(arguments...);
}

template <class... Arguments>
void call_cupti(const Library& cupti, const char* name, Arguments... arguments) {
  check_cupti(cupti, try_cupti(cupti, name, arguments...), name);
}

// Reads a GPU's hardware counters through CUPTI's range profiler.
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
