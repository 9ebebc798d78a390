// One loaded driver: its devices, and the way to a queue on one of them.
#pragma once

#include <algorithm>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "base/device.hpp"
#include "base/error.hpp"
#include "worker/device/queue.hpp"

namespace kerf {

class LoadedDriver : public Handle {
 public:
  virtual std::vector<Device> devices() const = 0;
  virtual std::unique_ptr<Queue> open(const DeviceId& id) const = 0;

  // What keeps the back end from using a device that is there, with the remedy; else empty.
  virtual std::string why_unusable() const { return {}; }
};

// A device with the driver's handle for it.
template <class Native>
struct Listed {
  Native handle;
  Device device;
};

// Orders devices by their cards, and numbers those that are equal in the rest of their identity.
template <class Native>
void number_equal_devices(std::vector<Listed<Native>>& listed) {
  std::stable_sort(listed.begin(), listed.end(), [](const auto& left, const auto& right) {
    return left.device.card < right.device.card;
  });
  std::map<std::string, int> counts;
  for (auto& each : listed) each.device.id.ordinal = ++counts[device_name(each.device.id)];
}

template <class Native>
const Listed<Native>& find_listed(const std::vector<Listed<Native>>& listed, const DeviceId& id) {
  for (const auto& each : listed) {
    if (each.device.id == id) return each;
  }
  throw Error("the driver no longer lists this device");
}

}  // namespace kerf
