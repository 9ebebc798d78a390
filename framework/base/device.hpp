// Devices, and the identity by which one keeps its history across driver upgrades.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace kerf {

enum class DeviceType { other, cpu, gpu };

constexpr auto spellings(DeviceType /*tag*/) {
  return std::to_array<std::string_view>({"other", "cpu", "gpu"});
}

// For what is OpenCL's by nature, such as capture. worker/device/backends.hpp has all back ends.
inline constexpr const char* opencl_backend = "opencl";
inline constexpr const char* cuda_backend = "cuda";
inline constexpr const char* vulkan_backend = "vulkan";
// Tells the layer in a program which of several equal cards to show it.
inline constexpr const char* vulkan_card_variable = "KERF_VULKAN_CARD";
inline constexpr const char* nvidia_family = "nvidia";

// Imported results have a device that is only a name.
inline constexpr const char* import_backend = "import";

// Holds nothing that an upgrade or a new order of devices changes.
struct DeviceId {
  std::string backend;        // opencl, cuda, vulkan
  std::string driver_family;  // pocl, nvidia
  std::string model;
  int ordinal = 1;  // among devices that are equal in the rest
  bool operator==(const DeviceId&) const = default;
};

// The hardware behind a device. What the driver does not tell is empty.
struct Card {
  std::string pci;   // leads, so that equal cards are ordered by their slots
  std::string uuid;  // parts the slices of one card
  auto operator<=>(const Card&) const = default;  // NOLINT(modernize-use-nullptr): no pointer
  bool is_known() const { return !pci.empty() || !uuid.empty(); }
};

// All back ends spell these alike, and as NVML takes them.
std::string pci_text(unsigned domain, unsigned bus, unsigned device);
std::string uuid_text(const std::array<unsigned char, 16>& bytes);

// Whether they are known to be one card, or slices of one.
bool is_same_card(const Card& left, const Card& right);

struct MemorySystem {
  std::uint64_t bytes = 0;
  std::uint64_t cache_bytes = 0;  // of the last level; a generous guess where it is unknown
  std::optional<double> peak_gb_per_s;
  bool operator==(const MemorySystem&) const = default;
};

// A device under one driver, as a result remembers it.
struct Device {
  DeviceId id;
  DeviceType type = DeviceType::other;
  std::string reported_name;  // as the driver spells it
  std::string driver_name;
  std::string driver_version;
  Card card;            // stored as context
  MemorySystem memory;  // only the peak is stored
  bool operator==(const Device&) const = default;
};

// A library that has devices of one back end.
struct Driver {
  enum class Origin {
    installed,
    asked_for,  // by --icd
    guessed,    // a library that no file names, and that may well be absent
  };

  // What `kerf doctor` says of it, in its back end's words.
  struct Notes {
    std::string if_absent;     // the finding, where a guessed library is not there
    std::string if_no_device;  // the remedy
    std::string if_broken;     // the remedy, where it does not depend on the cause
    std::string if_working;    // a remark beside its devices
    bool operator==(const Notes&) const = default;
  };

  std::string backend;
  std::string library;
  std::string file;  // the .icd file or variable that names the library
  Origin origin = Origin::installed;
  Notes notes;
  bool operator==(const Driver&) const = default;
};

constexpr auto spellings(Driver::Origin /*tag*/) {
  return std::to_array<std::string_view>({"installed", "asked_for", "guessed"});
}

// What one compute unit can hold at a time; all 0 where the driver does not tell.
struct UnitLimits {
  std::uint64_t groups = 0;
  std::uint64_t work_items = 0;
  std::uint64_t registers = 0;
  std::uint64_t local_bytes = 0;
  bool operator==(const UnitLimits&) const = default;
};

struct Capabilities {
  std::string extensions;
  bool fp64 = false;
  bool fp16 = false;
  bool images = false;
  std::uint64_t compute_units = 0;
  std::uint64_t max_group_size = 0;
  std::uint64_t local_memory_bytes = 0;
  std::uint64_t global_memory_bytes = 0;
  std::uint64_t max_buffer_bytes = 0;
  std::uint64_t timer_resolution_ns = 0;  // as the driver states it
  std::string compiler;                   // if it is not the driver's own
  UnitLimits unit;
  double tensor_gflop_per_s = 0;  // dense, on 16-bit values; 0 if it has none that kernels can use
  std::uint64_t max_groups = UINT32_MAX;  // in a grid of one dimension
  bool operator==(const Capabilities&) const = default;
};

// What holding a device's timer against the host's clock showed.
struct TimerQuality {
  bool trusted = false;
  double tick_ns = 0;   // the step by which its stamps move; 0 if unknown
  double ratio = 0;     // event time over host time, on a long kernel
  std::string remark;   // why it is not trusted
  double empty_ns = 0;  // what an empty kernel reads, on the clock that the device gets
  // Where the back end has activity records: the same ratio for them, or else why they are not
  // used.
  double records_ratio = 0;
  std::string no_records;
  bool operator==(const TimerQuality&) const = default;
};

// The most that a device can do; 0 if unknown.
struct Peaks {
  double gb_per_s = 0;
  double gflop_per_s = 0;  // in single precision
  double double_gflop_per_s = 0;
  double tensor_gflop_per_s = 0;  // as in Capabilities
  double cache_gb_per_s = 0;      // of the last level
  double cache_bytes = 0;
  bool operator==(const Peaks&) const = default;
};

// "NVIDIA H100 80GB HBM3 #2 [opencl/nvidia]": unique across back ends.
std::string device_name(const DeviceId& id);

// The short name of a platform's driver, which every version of it shares.
std::string driver_family(std::string_view platform_name);

// The reported name without padding, and without the parts that name the driver's version.
std::string normalised_model(std::string_view family, std::string_view reported_name);

// The rule of `--device TEXT`.
bool matches(const Device& device, std::string_view text);

inline std::string device_title(const std::string& name, const std::string& driver_version) {
  return driver_version.empty() ? name : name + ", driver " + driver_version;
}

}  // namespace kerf
