#include "worker/device/monitor.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdint>
#include <thread>

#include "base/error.hpp"
#include "base/metrics.hpp"
#include "worker/compile/toolkit.hpp"
#include "worker/device/backends.hpp"

namespace kerf {

// nvmlFieldValue_t, for a value that is an unsigned int.
struct Monitor::Field {
  unsigned id = 0;
  unsigned scope = 0;
  std::int64_t timestamp = 0;
  std::int64_t latency = 0;
  int type = 0;
  int status = 0;
  alignas(8) unsigned value = 0;
};

// nvmlProcessInfo_t.
struct Monitor::ProcessInfo {
  unsigned id = 0;
  std::uint64_t bytes = 0;
  std::array<unsigned, 2> instances{};
};

Monitor::Monitor(const Card& card) {
  const Library nvml("libnvidia-ml.so.1");
  int (*init)() = RequiredSymbol{nvml, "nvmlInit_v2"};
  int (*by_uuid)(const char*, void**) = RequiredSymbol{nvml, "nvmlDeviceGetHandleByUUID"};
  int (*by_pci)(const char*, void**) = RequiredSymbol{nvml, "nvmlDeviceGetHandleByPciBusId_v2"};
  nvml.require("nvmlDeviceGetClockInfo", clock_);
  nvml.require("nvmlDeviceGetTemperature", temperature_);
  nvml.require("nvmlDeviceGetPowerUsage", power_);
  nvml.find("nvmlDeviceGetCurrentClocksEventReasons", throttle_reasons_);
  if (throttle_reasons_ == nullptr) {
    nvml.require("nvmlDeviceGetCurrentClocksThrottleReasons", throttle_reasons_);
  }
  nvml.find("nvmlDeviceGetComputeRunningProcesses_v3", list_computing_);
  nvml.find("nvmlDeviceGetGraphicsRunningProcesses_v3", list_drawing_);
  nvml.find("nvmlDeviceGetFieldValues", fields_);
  // A slice of a card has a UUID of its own, and is found by the card's address.
  if (init() != 0 || (by_uuid(("GPU-" + card.uuid).c_str(), &device_) != 0 &&
                      by_pci(card.pci.c_str(), &device_) != 0)) {
    throw Error("NVML does not know this card");
  }
}

std::unique_ptr<Monitor> open_nvidia_monitor(const Device& device) {
  if (device.id.driver_family != nvidia_family) return nullptr;
  try {
    return std::make_unique<Monitor>(device.card);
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

void Monitor::await_recovery() {
  using namespace std::chrono_literals;
  const auto end = std::chrono::steady_clock::now() + (stays_throttled_ ? 0s : 1s);
  while ((stays_throttled_ = is_throttled()) && std::chrono::steady_clock::now() < end)
    std::this_thread::sleep_for(5ms);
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
  // On recent cards the plain reading is a mean over the last second, and so of earlier cases.
  constexpr unsigned instant_power = 186;
  Field power{instant_power};
  if ((fields_ != nullptr && fields_(device_, 1, &power) == 0 && power.status == 0) ||
      power_(device_, &power.value) == 0)
    metrics.push_back(own::gpu_power.of(power.value / 1000.0));
  return metrics;
}

std::size_t Monitor::processes() const {
  const auto list = [&](ListProcesses* function) {
    unsigned count = 256;
    std::vector<ProcessInfo> found(2 * std::size_t{count});  // some drivers' entries are longer
    found.resize(function != nullptr && function(device_, &count, found.data()) == 0 ? count : 0);
    return found;
  };
  // One that does both is in both lists. Its id is of no other use: in a container it is not ours.
  const std::vector<ProcessInfo> computing = list(list_computing_);
  return computing.size() +
         std::ranges::count_if(list(list_drawing_), [&](const ProcessInfo& each) {
           return std::ranges::count(computing, each.id, &ProcessInfo::id) == 0;
         });
}

}  // namespace kerf
