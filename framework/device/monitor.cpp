#include "device/monitor.hpp"

#include <array>
#include <cstdint>

#include "core/error.hpp"
#include "core/metrics.hpp"
#include "system/library.hpp"

namespace kerf {

Monitor::Monitor(const Card& card) {
  const Library nvml("libnvidia-ml.so.1");
  int (*init)() = nullptr;
  int (*by_uuid)(const char*, void**) = nullptr;
  int (*by_pci)(const char*, void**) = nullptr;
  nvml.require("nvmlInit_v2", init);
  nvml.require("nvmlDeviceGetHandleByUUID", by_uuid);
  nvml.require("nvmlDeviceGetHandleByPciBusId_v2", by_pci);
  nvml.require("nvmlDeviceGetClockInfo", clock_);
  nvml.require("nvmlDeviceGetTemperature", temperature_);
  nvml.require("nvmlDeviceGetPowerUsage", power_);
  nvml.find("nvmlDeviceGetCurrentClocksEventReasons", throttle_reasons_);
  if (throttle_reasons_ == nullptr) {
    nvml.require("nvmlDeviceGetCurrentClocksThrottleReasons", throttle_reasons_);
  }
  nvml.find("nvmlDeviceGetComputeRunningProcesses_v3", list_processes_);
  // A slice of a card has a UUID of its own, and is found by the card's address.
  if (init() != 0 || (by_uuid(("GPU-" + card.uuid).c_str(), &device_) != 0 &&
                      by_pci(card.pci.c_str(), &device_) != 0)) {
    throw Error("NVML does not know this card");
  }
}

std::unique_ptr<Monitor> Monitor::open(const Card& card) {
  try {
    return std::unique_ptr<Monitor>(new Monitor(card));
  } catch (const Error&) {
    return nullptr;
  }
}

bool Monitor::is_throttled() const {
  constexpr unsigned power_cap = 0x4;
  constexpr unsigned hardware_slowdown = 0x8;
  constexpr unsigned thermal = 0x20 | 0x40;
  constexpr unsigned power_brake = 0x80;
  unsigned long long reasons = 0;
  return throttle_reasons_(device_, &reasons) == 0 &&
         (reasons & (power_cap | hardware_slowdown | thermal | power_brake)) != 0;
}

std::vector<Metric> Monitor::readings() const {
  constexpr int multiprocessors = 1;
  constexpr int memory = 2;
  constexpr int die_sensor = 0;
  std::vector<Metric> metrics;
  unsigned value = 0;
  if (clock_(device_, multiprocessors, &value) == 0) metrics.push_back(own::gpu_clock.of(value));
  if (clock_(device_, memory, &value) == 0) metrics.push_back(own::gpu_memory_clock.of(value));
  if (temperature_(device_, die_sensor, &value) == 0) {
    metrics.push_back(own::gpu_temperature.of(value));
  }
  if (power_(device_, &value) == 0) metrics.push_back(own::gpu_power.of(value / 1000.0));
  return metrics;
}

std::size_t Monitor::processes() const {
  // Only their number is used: in a container, NVML's process ids are not ours.
  constexpr unsigned room = 256;
  std::array<std::array<std::uint64_t, 4>, room> entries{};  // each is larger than NVML's
  unsigned count = room;
  if (list_processes_ == nullptr || list_processes_(device_, &count, entries.data()) != 0) return 0;
  return count;
}

}  // namespace kerf
