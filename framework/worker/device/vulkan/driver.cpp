// Loads one Vulkan driver through the loader.
#include <cstdlib>

#include "base/system/library.hpp"
#include "worker/device/backends.hpp"
#include "worker/device/cuda/driver.hpp"
#include "worker/device/vulkan/program.hpp"

namespace kerf::vulkan {
namespace {

PFN_vkGetInstanceProcAddr open_loader() {
  PFN_vkGetInstanceProcAddr find = nullptr;
  try {
    Library("libvulkan.so.1").require("vkGetInstanceProcAddr", find);
  } catch (const Error&) {
    throw Error(Failure::dependency_absent,
                "Vulkan's loader, libvulkan.so.1, is not installed; Debian has it in libvulkan1");
  }
  return find;
}

// Null if the driver finds no hardware of its own.
std::shared_ptr<const Instance> create_instance(const std::string& library) {
  const PFN_vkGetInstanceProcAddr find = open_loader();
  std::ignore = Library(library);  // the loader would not say why a driver does not load
  const TemporaryFolder manifests;
  Environment variables;
  show_only({.library = library}, {}, manifests.path(), variables);
  for (const auto& [name, value] : variables) setenv(name.c_str(), value.c_str(), 1);

  const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                      .pApplicationName = "kerf",
                                      .apiVersion = VK_API_VERSION_1_3};
  const VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                  .pApplicationInfo = &application};
  VkInstance handle = nullptr;
  const VkResult code = reinterpret_cast<PFN_vkCreateInstance>(find(nullptr, "vkCreateInstance"))(
      &info, nullptr, &handle);
  if (code == VK_ERROR_INCOMPATIBLE_DRIVER || code == VK_ERROR_INITIALIZATION_FAILED)
    return nullptr;
  check(code, "starting the driver");
  return {new Instance{handle, {[=](const char* name) { return find(handle, name); }}},
          [](const Instance* instance) {
            instance->call.DestroyInstance(instance->handle, nullptr);
            delete instance;
          }};
}

// A job may be given its card by this variable alone, which NVIDIA's Vulkan does not heed.
bool is_hidden(const Device& device) {
  return device.id.driver_family == nvidia_family &&
         std::getenv("CUDA_VISIBLE_DEVICES") != nullptr && !cuda::memory_of(device.card);
}

class VulkanDriver final : public LoadedDriver {
 public:
  explicit VulkanDriver(const std::shared_ptr<const Instance>& instance) {
    if (!instance) return;
    for (VkPhysicalDevice handle :
         enumerate(VkPhysicalDevice{}, instance->call.EnumeratePhysicalDevices, instance->handle)) {
      const auto physical = std::make_shared<const PhysicalDevice>(instance, handle);
      if (physical->why_unusable().empty()) {
        if (!is_hidden(physical->describe())) listed_.push_back({physical, physical->describe()});
      } else {
        why_unusable_ = physical->why_unusable();
      }
    }
    number_equal_devices(listed_);
  }

  std::vector<Device> devices() const override {
    std::vector<Device> devices;
    for (const auto& entry : listed_)
      devices.emplace_back(entry.device).memory = likely_memory(entry.device, entry.device.memory);
    return devices;
  }

  std::unique_ptr<Queue> open(const DeviceId& id) const override {
    const auto& entry = find_listed(listed_, id);
    return open_queue(entry.handle, entry.device);
  }

  std::string why_unusable() const override { return listed_.empty() ? why_unusable_ : ""; }

 private:
  std::vector<Listed<std::shared_ptr<const PhysicalDevice>>> listed_;
  std::string why_unusable_;
};

}  // namespace

std::unique_ptr<LoadedDriver> load(const std::string& library, const DriverUse& /*use*/) {
  if (lacks_render_node(library)) throw Error("it needs a GPU under /dev/dri, and there is none");
  return std::make_unique<VulkanDriver>(create_instance(library));
}

}  // namespace kerf::vulkan
