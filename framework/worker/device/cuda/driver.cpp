#include "worker/device/cuda/driver.hpp"

#include <array>
#include <cstdlib>
#include <vector>

#include "base/system/files.hpp"
#include "base/text.hpp"
#include "worker/device/backends.hpp"
#include "worker/device/queue.hpp"

namespace kerf::cuda {
namespace {

// As nvidia-smi and NVIDIA's OpenCL spell it, which only the library's file name tells.
std::string driver_version(const Api& api) {
  constexpr std::string_view stem = "libcuda.so.";
  std::error_code absent;
  const std::string file = std::filesystem::canonical(api.library.path(), absent).filename();
  if (file.starts_with(stem) && file.size() > stem.size() + 4) return file.substr(stem.size());
  const int version = api.version();
  return fmt::format("CUDA {}.{}", version / 1000, version % 1000 / 10);
}

MemorySystem describe_memory(const Api& api, int handle) {
  std::size_t bytes = 0;
  api.check(api.device_memory(&bytes, handle), "asking for a device's memory");
  MemorySystem memory{bytes, api.attribute(handle, DeviceAttribute::l2_bytes)};
  constexpr double transfers_in_cycle = 2;
  const double peak = transfers_in_cycle *
                      api.attribute(handle, DeviceAttribute::memory_kilohertz) *
                      api.attribute(handle, DeviceAttribute::memory_bus_bits) / 8 / 1e6;
  if (peak > 0) memory.peak_gb_per_s = peak;
  return memory;
}

Device describe(const Api& api, int handle) {
  std::array<char, 256> name{};
  std::array<unsigned char, 16> uuid{};
  api.check(api.device_name(name.data(), name.size() - 1, handle), "asking for a device's name");
  api.check(api.device_uuid(uuid.data(), handle), "asking for a device's UUID");
  const std::string reported = valid_utf8(trimmed(name.data()));
  return {.id = {cuda_backend, nvidia_family, normalised_model(nvidia_family, reported)},
          .type = DeviceType::gpu,
          .reported_name = reported,
          .driver_name = "NVIDIA CUDA",
          .driver_version = driver_version(api),
          .card = {pci_text(api.attribute(handle, DeviceAttribute::pci_domain),
                            api.attribute(handle, DeviceAttribute::pci_bus),
                            api.attribute(handle, DeviceAttribute::pci_device)),
                   uuid_text(uuid)},
          .memory = describe_memory(api, handle)};
}

std::vector<Listed<int>> list_devices(const Api& api) {
  const Code code = api.init(0);
  if (code == no_device) return {};
  api.check(code, "starting CUDA");
  int count = 0;
  api.check(api.device_count(&count), "listing devices");
  std::vector<Listed<int>> listed;
  for (int position = 0; position < count; ++position) {
    int handle = 0;
    api.check(api.device_at(&handle, position), "listing devices");
    listed.push_back({handle, describe(api, handle)});
  }
  number_equal_devices(listed);
  return listed;
}

class CudaDriver final : public LoadedDriver {
 public:
  explicit CudaDriver(const std::string& library) : api_(library), listed_(list_devices(api_)) {
    if (listed_.empty()) return;
    try {
      compiler_.emplace(current_environment(), api_.version() / 1000);
    } catch (const Error& error) {
      why_unusable_ = error.what();
      listed_.clear();
    }
  }

  std::vector<Device> devices() const override {
    std::vector<Device> devices;
    devices.reserve(listed_.size());
    for (const auto& entry : listed_) devices.push_back(entry.device);
    return devices;
  }

  std::unique_ptr<Queue> open(const DeviceId& id) const override {
    const auto& entry = find_listed(listed_, id);
    return open_queue(api_, *compiler_, entry.handle, entry.device);
  }

  std::string why_unusable() const override { return why_unusable_; }

 private:
  Api api_;
  std::vector<Listed<int>> listed_;
  std::optional<CudaCompiler> compiler_;
  std::string why_unusable_;
};

}  // namespace

std::vector<Driver> find_drivers(const Environment& /*environment*/) {
  return {{cuda_backend,
           cuda_library,
           "",
           Driver::Origin::guessed,
           {.if_absent = std::string(no_nvidia_driver) +
                         "\nthe CUDA back end needs it, and NVRTC (libnvrtc.so)",
            .if_no_device = no_nvidia_device,
            .if_broken = "check `nvidia-smi`, and upgrade the driver if it is older than 470"}}};
}

std::unique_ptr<LoadedDriver> load(const std::string& library, const DriverUse& use) {
  // CUDA then prepares one of the card's work queues and not eight, in under half the time.
  if (use.has_one_queue) setenv("CUDA_DEVICE_MAX_CONNECTIONS", "1", /*replace=*/0);
  // A process can have only one profiler.
  if (use.is_under_profiler) setenv("KERF_CUPTI", "off", /*replace=*/0);
  return std::make_unique<CudaDriver>(library);
}

bool is_in_use() {
  const Api* api = started_driver();
  return api != nullptr && !api->contexts().empty();
}

std::vector<Listed<int>> devices_in_use(const Api& api) {
  // Listing them takes most of a millisecond.
  static const std::vector<Listed<int>> all = list_devices(api);
  std::vector<Listed<int>> devices = all;
  std::erase_if(devices, [&](const Listed<int>& each) {
    unsigned flags = 0;
    int is_active = 0;
    if (api.context_state != nullptr) api.context_state(each.handle, &flags, &is_active);
    return is_active == 0;
  });
  return devices;
}

std::optional<MemorySystem> memory_of(const Card& card) {
  try {
    for (const auto& entry : list_devices(Api(cuda_library))) {
      if (is_same_card(entry.device.card, card)) return entry.device.memory;
    }
  } catch (const std::runtime_error&) {  // OpenCL works without it
    return std::nullopt;
  }
  return std::nullopt;
}

}  // namespace kerf::cuda
