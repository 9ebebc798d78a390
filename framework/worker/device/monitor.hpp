// Reads a card's clocks, temperature and power through NVML. It changes no setting.
#pragma once

#include <cstddef>
#include <vector>

#include "base/device.hpp"
#include "base/launch.hpp"

namespace kerf {

class Monitor {
 public:
  // Throws Error where NVML is absent or does not know the card.
  explicit Monitor(const Card& card);

  // By its power limit, its temperature or the hardware's brake; not by idling or a chosen clock.
  bool is_throttled() const;

  // Waits up to a second for the throttling that earlier load has caused to end. If it does not,
  // that load goes on, and no later call waits until the card has been seen free again.
  void await_recovery();

  // Those that the card tells.
  std::vector<Metric> readings() const;

  // That have a context on the card; 0 if it does not tell.
  std::size_t processes() const;

 private:
  struct Field;
  struct ProcessInfo;
  using ListProcesses = int(void* device, unsigned* count, ProcessInfo* entries);

  bool stays_throttled_ = false;
  void* device_ = nullptr;
  int (*clock_)(void* device, int which, unsigned* megahertz) = nullptr;
  int (*temperature_)(void* device, int sensor, unsigned* celsius) = nullptr;
  int (*power_)(void* device, unsigned* milliwatts) = nullptr;
  int (*throttle_reasons_)(void* device, unsigned long long* reasons) = nullptr;
  int (*fields_)(void* device, int count, Field* fields) = nullptr;
  ListProcesses* list_computing_ = nullptr;
  ListProcesses* list_drawing_ = nullptr;
};

}  // namespace kerf
