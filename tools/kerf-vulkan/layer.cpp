// The layer's place in the loader's chain. It shows the program one device.
#include "layer.hpp"

#include <vulkan/vk_layer.h>

#include <algorithm>
#include <cstdlib>
#include <shared_mutex>

#include "base/device.hpp"
#include "base/text.hpp"

namespace kerf::vulkan {
namespace {

constexpr std::string_view naming_call = "vkSetDebugUtilsObjectNameEXT";

struct LayerInstance : InstanceFunctions {
  VkInstance handle = nullptr;
  PFN_vkGetInstanceProcAddr next = nullptr;
};

// Objects by the loader's table, to which the first word of each handle points, and which a
// device's queues and command buffers share with it.
template <class Object>
class Registry {
 public:
  // It is never destroyed, as programs call Vulkan during their exit.
  static Registry& all() {
    static auto* const registry = new Registry();
    return *registry;
  }

  Object& at(const void* handle) {
    const std::shared_lock lock(mutex_);
    return *objects_.at(key_of(handle));
  }
  void put(const void* handle, std::unique_ptr<Object> object) {
    const std::unique_lock lock(mutex_);
    objects_[key_of(handle)] = std::move(object);
  }

 private:
  static const void* key_of(const void* handle) { return *static_cast<const void* const*>(handle); }

  std::shared_mutex mutex_;
  std::unordered_map<const void*, std::unique_ptr<Object>> objects_;
};

LayerInstance& instance_of(const void* handle) { return Registry<LayerInstance>::all().at(handle); }

tally::Writer* open_tally() {
  static tally::Writer* const writer = tally::Writer::open(vulkan_backend);
  return writer;
}

// Takes this layer's link out of the chain, and gives it.
template <class Info>
auto take_link(const void* chain, VkStructureType type) {
  const Info* info = find_in_chain<Info>(chain, type);
  while (info->function != VK_LAYER_LINK_INFO) info = find_in_chain<Info>(info->pNext, type);
  return std::exchange(const_cast<Info*>(info)->u.pLayerInfo, info->u.pLayerInfo->pNext);
}

VkResult create_instance(const VkInstanceCreateInfo* info, const VkAllocationCallbacks* allocator,
                         VkInstance* made) {
  const auto next = take_link<VkLayerInstanceCreateInfo>(
                        info->pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO)
                        ->pfnNextGetInstanceProcAddr;
  open_tally();
  const VkResult code = reinterpret_cast<PFN_vkCreateInstance>(next(nullptr, "vkCreateInstance"))(
      info, allocator, made);
  if (code != VK_SUCCESS) return code;
  const InstanceFunctions below{
      [next, handle = *made](const char* name) { return next(handle, name); }};
  Registry<LayerInstance>::all().put(
      *made, std::make_unique<LayerInstance>(LayerInstance{below, *made, next}));
  return code;
}

std::string uuid_of(const LayerInstance& instance, VkPhysicalDevice device) {
  VkPhysicalDeviceIDProperties identity{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ID_PROPERTIES};
  VkPhysicalDeviceProperties2 properties{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &identity};
  if (instance.GetPhysicalDeviceProperties2 != nullptr)
    instance.GetPhysicalDeviceProperties2(device, &properties);
  return uuid_text(std::to_array(identity.deviceUUID));
}

// Equal devices that no UUID tells apart are taken in the driver's order.
std::vector<VkPhysicalDevice> shown_devices(const LayerInstance& instance) {
  auto devices = enumerate(VkPhysicalDevice{}, instance.EnumeratePhysicalDevices, instance.handle);
  const tally::Request request =
      open_tally() == nullptr ? tally::Request() : open_tally()->request();
  if (request.device.empty()) return devices;
  std::erase_if(devices, [&](VkPhysicalDevice each) {
    VkPhysicalDeviceProperties properties{};
    instance.GetPhysicalDeviceProperties(each, &properties);
    return valid_utf8(trimmed(properties.deviceName)) != request.device;
  });
  if (devices.empty()) return {};
  const char* card = std::getenv(vulkan_card_variable);
  for (VkPhysicalDevice each : devices) {
    if (devices.size() > 1 && card != nullptr && uuid_of(instance, each) == card) return {each};
  }
  return {devices[std::min<std::size_t>(request.ordinal, devices.size()) - 1]};
}

VkResult enumerate_devices(VkInstance handle, std::uint32_t* count, VkPhysicalDevice* devices) {
  const std::vector<VkPhysicalDevice> shown = shown_devices(instance_of(handle));
  const auto all = static_cast<std::uint32_t>(shown.size());
  *count = devices == nullptr ? all : std::min(*count, all);
  if (devices != nullptr) std::copy_n(shown.begin(), *count, devices);
  return *count < all ? VK_INCOMPLETE : VK_SUCCESS;
}

VkResult create_device(VkPhysicalDevice physical, const VkDeviceCreateInfo* info,
                       const VkAllocationCallbacks* allocator, VkDevice* made) {
  const LayerInstance& instance = instance_of(physical);
  const auto next =
      take_link<VkLayerDeviceCreateInfo>(info->pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO)
          ->pfnNextGetDeviceProcAddr;
  const VkResult code = instance.CreateDevice(physical, info, allocator, made);
  if (code != VK_SUCCESS) return code;
  const FindFunction find = [next, handle = *made, &instance](const char* name) {
    const PFN_vkVoidFunction found = next(handle, name);
    if (found == nullptr && name == naming_call) return instance.next(instance.handle, name);
    return found != nullptr ? found : next(handle, (name + std::string("KHR")).c_str());
  };
  auto device = std::make_unique<LayerDevice>(find, next);
  if (tally::Writer* tally = open_tally()) {
    if (std::ranges::count(shown_devices(instance), physical) == 0)
      tally->note_gap("it has opened another device than the one that it was shown");
    if (std::ranges::count(std::span(info->ppEnabledExtensionNames, info->enabledExtensionCount),
                           std::string_view("VK_EXT_shader_object")) > 0)
      tally->note_gap("it may use shader objects, which kerf cannot tell apart");
    VkPhysicalDeviceProperties properties{};
    instance.GetPhysicalDeviceProperties(physical, &properties);
    device->timer.emplace(*made, *device, *tally,
                          enumerate(VkQueueFamilyProperties{},
                                    instance.GetPhysicalDeviceQueueFamilyProperties, physical),
                          properties.limits.timestampPeriod);
  }
  Registry<LayerDevice>::all().put(*made, std::move(device));
  return code;
}

template <class Function>
PFN_vkVoidFunction as_any(Function* function) {
  return reinterpret_cast<PFN_vkVoidFunction>(function);
}

PFN_vkVoidFunction find_device_function(VkDevice handle, const char* name) {
  if (std::string_view(name) == "vkGetDeviceProcAddr") return as_any(find_device_function);
  const LayerDevice& device = device_of(handle);
  const PFN_vkVoidFunction below = device.next(handle, name);
  const PFN_vkVoidFunction own = below != nullptr && device.timer ? timed_call(name) : nullptr;
  return own != nullptr ? own : below;
}

PFN_vkVoidFunction find_instance_function(VkInstance handle, const char* given) {
  const std::string_view name = given;
  if (name == "vkGetInstanceProcAddr") return as_any(find_instance_function);
  if (name == "vkGetDeviceProcAddr") return as_any(find_device_function);
  if (name == "vkCreateInstance") return as_any(create_instance);
  if (name == "vkCreateDevice") return as_any(create_device);
  if (name == "vkEnumeratePhysicalDevices") return as_any(enumerate_devices);
  const PFN_vkVoidFunction below =
      handle == nullptr ? nullptr : instance_of(handle).next(handle, given);
  // Some loaders take this one for an instance's.
  return below != nullptr && name == naming_call && open_tally() != nullptr ? timed_call(name)
                                                                            : below;
}

}  // namespace

LayerDevice& device_of(const void* handle) { return Registry<LayerDevice>::all().at(handle); }

}  // namespace kerf::vulkan

extern "C" __attribute__((visibility("default"))) VkResult kerf_negotiate_layer(
    VkNegotiateLayerInterface* interface) {
  interface->loaderLayerInterfaceVersion = std::min(interface->loaderLayerInterfaceVersion, 2U);
  interface->pfnGetInstanceProcAddr = kerf::vulkan::find_instance_function;
  interface->pfnGetDeviceProcAddr = kerf::vulkan::find_device_function;
  interface->pfnGetPhysicalDeviceProcAddr = nullptr;
  return VK_SUCCESS;
}
