#include "device/opencl/platforms.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <set>
#include <vector>

#include "core/error.hpp"
#include "core/text.hpp"
#include "device/opencl/api.hpp"
#include "device/opencl/queue.hpp"
#include "system/files.hpp"

namespace kerf::opencl {
namespace {

struct Listed {
  cl::Device handle;
  Device device;
};

std::string reported(const std::string& text) { return valid_utf8(trimmed(text.c_str())); }

// Asks the library itself, since the loader neither says why a driver did not load nor which
// platform is whose.
std::vector<cl_platform_id> own_platforms(const std::string& library) {
  void* handle = dlopen(library.c_str(), RTLD_LAZY | RTLD_LOCAL);
  if (handle == nullptr) throw Error("{}", dlerror());
  using Lookup = void* (*)(const char*);
  using List = cl_int (*)(cl_uint, cl_platform_id*, cl_uint*);
  const auto lookup = reinterpret_cast<Lookup>(dlsym(handle, "clGetExtensionFunctionAddress"));
  const auto list = reinterpret_cast<List>(lookup ? lookup("clIcdGetPlatformIDsKHR") : nullptr);
  if (list == nullptr)
    throw Error("{} is not an OpenCL driver: it has no ICD entry point", library);
  cl_uint count = 0;
  if (list(0, nullptr, &count) != CL_SUCCESS) return {};
  std::vector<cl_platform_id> platforms(count);
  if (count > 0 && list(count, platforms.data(), nullptr) != CL_SUCCESS) return {};
  return platforms;
}

// `oclgrind kerf run` preloads a library that takes the place of the loader and of every driver.
bool is_loader_replaced() {
  Dl_info info{};
  return dladdr(dlsym(RTLD_DEFAULT, "clGetPlatformIDs"), &info) != 0 &&
         !Path(info.dli_fname).filename().string().starts_with("libOpenCL");
}

// ocl-icd ignores OCL_ICD_FILENAMES and Khronos's loader takes only a folder in OCL_ICD_VENDORS, so
// both are set. Some loaders list other drivers even so, and those are dropped here.
std::vector<cl::Platform> load_platforms(const std::string& library) {
  const std::vector<cl_platform_id> own = own_platforms(library);
  std::vector<cl::Platform> platforms;
  {
    const TemporaryFolder vendors;
    write_file(vendors.path() / "only.icd", library + "\n");
    setenv("OCL_ICD_VENDORS", vendors.path().c_str(), 1);
    setenv("OCL_ICD_FILENAMES", library.c_str(), 1);
    cl::Platform::get(&platforms);
  }
  if (is_loader_replaced()) return platforms;
  std::erase_if(platforms, [&](const cl::Platform& platform) {
    return std::find(own.begin(), own.end(), platform()) == own.end();
  });
  return platforms;
}

// Tells equal cards apart; empty if the driver has nothing to tell them by.
std::string hardware_key(const cl::Device& device) {
  constexpr cl_device_info pci_bus_info = 0x410f;  // cl_khr_pci_bus_info
  constexpr cl_device_info uuid = 0x106a;          // cl_khr_device_uuid
  const std::string extensions = device.getInfo<CL_DEVICE_EXTENSIONS>();
  // The PCI address leads, so that ordinals follow the slots. The UUID parts slices of one card.
  std::string key;
  std::array<cl_uint, 4> words{};
  for (const auto& [extension, query] :
       {std::pair{"cl_khr_pci_bus_info", pci_bus_info}, std::pair{"cl_khr_device_uuid", uuid}}) {
    if (extensions.find(extension) == std::string::npos) continue;
    if (clGetDeviceInfo(device(), query, sizeof words, words.data(), nullptr) != CL_SUCCESS)
      continue;
    if (words == std::array<cl_uint, 4>{}) continue;
    for (const cl_uint word : words) key += fmt::format("{:08x}", word);
  }
  return key;
}

Device describe(const cl::Platform& platform, const cl::Device& handle) {
  const std::string platform_name = reported(platform.getInfo<CL_PLATFORM_NAME>());
  const std::string family = driver_family(platform_name);
  const std::string name = reported(handle.getInfo<CL_DEVICE_NAME>());
  const cl_device_type type = handle.getInfo<CL_DEVICE_TYPE>();
  // A simulator claims every type, and is no faster than the CPU under it.
  return {.id = {"opencl", family, normalised_model(family, name)},
          .type = (type & CL_DEVICE_TYPE_CPU) != 0   ? DeviceType::cpu
                  : (type & CL_DEVICE_TYPE_GPU) != 0 ? DeviceType::gpu
                                                     : DeviceType::other,
          .reported_name = name,
          .driver_name = platform_name,
          .driver_version = reported(handle.getInfo<CL_DRIVER_VERSION>()),
          .card = hardware_key(handle)};
}

std::vector<Listed> list_devices(const std::vector<cl::Platform>& platforms) {
  std::vector<Listed> listed;
  std::set<std::string> keys;
  for (const cl::Platform& platform : platforms) {
    std::vector<cl::Device> handles;
    const cl_int code = platform.getDevices(CL_DEVICE_TYPE_ALL, &handles);
    if (code != CL_DEVICE_NOT_FOUND) check(code, "listing devices");
    for (const cl::Device& handle : handles) {
      Listed entry{handle, describe(platform, handle)};
      const bool twice = !entry.device.card.empty() &&
                         !keys.insert(entry.device.card + entry.device.id.model).second;
      if (!twice) listed.push_back(std::move(entry));
    }
  }
  std::stable_sort(listed.begin(), listed.end(), [](const Listed& left, const Listed& right) {
    return left.device.card < right.device.card;
  });
  std::multiset<std::string> names;
  for (Listed& entry : listed) {
    const auto name = names.insert(device_name(entry.device.id));
    entry.device.id.ordinal = static_cast<int>(names.count(*name));
  }
  return listed;
}

class Driver final : public Backend {
 public:
  explicit Driver(const std::string& library) : listed_(list_devices(load_platforms(library))) {}

  std::vector<Device> devices() const override {
    std::vector<Device> devices;
    devices.reserve(listed_.size());
    for (const Listed& entry : listed_) devices.push_back(entry.device);
    return devices;
  }

  std::unique_ptr<Queue> open(const DeviceId& id) const override {
    for (const Listed& entry : listed_) {
      if (entry.device.id == id) return open_queue(entry.handle, entry.device);
    }
    throw Error("the driver no longer lists this device");
  }

 private:
  std::vector<Listed> listed_;
};

}  // namespace

std::unique_ptr<Backend> load_driver(const std::string& library) {
  return std::make_unique<Driver>(library);
}

}  // namespace kerf::opencl
