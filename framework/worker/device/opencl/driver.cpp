// Finds OpenCL's drivers, loads one through the ICD loader, and gives its devices their identities.
#include "worker/device/opencl/driver.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <fstream>
#include <set>
#include <vector>

#include "base/error.hpp"
#include "base/system/files.hpp"
#include "base/system/library.hpp"
#include "base/text.hpp"
#include "worker/device/backends.hpp"
#include "worker/device/cuda/driver.hpp"
#include "worker/device/opencl/dispatch.hpp"
#include "worker/device/queue.hpp"

namespace kerf::opencl {
namespace {

using ListedDevices = std::vector<Listed<cl::Device>>;

std::string reported(const std::string& text) {
  return valid_utf8(trimmed(text.substr(0, text.find('\0'))));
}

// Asks the library itself, since the loader neither says why a driver did not load nor which
// platform is whose.
std::vector<cl_platform_id> own_platforms(const std::string& library) {
  void* (*lookup)(const char*) = nullptr;
  Library(library).find("clGetExtensionFunctionAddress", lookup);
  const auto list =
      reinterpret_cast<ListPlatforms>(lookup ? lookup("clIcdGetPlatformIDsKHR") : nullptr);
  if (list == nullptr)
    throw Error("{} is not an OpenCL driver: it has no ICD entry point", library);
  return platforms_of(list);
}

// `oclgrind kerf run` preloads a library that takes the place of the loader and of every driver.
bool is_loader_replaced() {
  Dl_info info{};
  return dladdr(dlsym(RTLD_DEFAULT, "clGetPlatformIDs"), &info) != 0 &&
         !Path(info.dli_fname).filename().string().starts_with("libOpenCL");
}

// Some loaders list other drivers whatever their variables say, and those are dropped here.
std::vector<cl::Platform> load_platforms(const std::string& library) {
  const std::vector<cl_platform_id> own = own_platforms(library);
  std::vector<cl::Platform> platforms;
  {
    const TemporaryFolder vendors;
    Environment variables;
    show_only({.library = library}, {}, vendors.path(), variables);
    for (const auto& [name, value] : variables) setenv(name.c_str(), value.c_str(), 1);
    cl::Platform::get(&platforms);
  }
  // For a loader that starts later, such as PyOpenCL's own: ocl-icd takes a library here too.
  setenv("OCL_ICD_VENDORS", Library(library).path().c_str(), 1);
  if (is_loader_replaced()) return platforms;
  std::erase_if(platforms, [&](const cl::Platform& platform) {
    return std::find(own.begin(), own.end(), platform()) == own.end();
  });
  return platforms;
}

Card card_of(const cl::Device& device) {
  constexpr cl_device_info pci_bus_info = 0x410f;
  constexpr cl_device_info device_uuid = 0x106a;
  const std::string extensions = device.getInfo<CL_DEVICE_EXTENSIONS>();
  const auto query = [&](const char* extension, cl_device_info name, auto& value) {
    return extensions.find(extension) != std::string::npos &&
           clGetDeviceInfo(device(), name, sizeof value, &value, nullptr) == CL_SUCCESS;
  };
  Card card;
  std::array<cl_uint, 4> address{};
  std::array<unsigned char, 16> uuid{};
  if (query("cl_khr_pci_bus_info", pci_bus_info, address) && address != decltype(address){}) {
    card.pci = pci_text(address[0], address[1], address[2]);
  }
  if (query("cl_khr_device_uuid", device_uuid, uuid)) card.uuid = uuid_text(uuid);
  return card;
}

// ROCm's name for a device is that of its instruction set, which many cards share.
std::string model_of(const cl::Device& device, const std::string& family, const std::string& name) {
  constexpr cl_device_info amd_board_name = 0x4038;
  std::string board;
  if (family != "amd" || !name.starts_with("gfx") ||
      device.getInfo(amd_board_name, &board) != CL_SUCCESS || reported(board).empty()) {
    return normalised_model(family, name);
  }
  return fmt::format("{} ({})", normalised_model(family, board), name.substr(0, name.find(':')));
}

Device describe(const cl::Platform& platform, const cl::Device& handle) {
  const std::string platform_name = reported(platform.getInfo<CL_PLATFORM_NAME>());
  const std::string family = driver_family(platform_name);
  const std::string name = reported(handle.getInfo<CL_DEVICE_NAME>());
  const cl_device_type type = handle.getInfo<CL_DEVICE_TYPE>();
  // A simulator claims every type, and is no faster than the CPU under it.
  return {.id = {opencl_backend, family, model_of(handle, family, name)},
          .type = (type & CL_DEVICE_TYPE_CPU) != 0   ? DeviceType::cpu
                  : (type & CL_DEVICE_TYPE_GPU) != 0 ? DeviceType::gpu
                                                     : DeviceType::other,
          .reported_name = name,
          .driver_name = platform_name,
          .driver_version = reported(handle.getInfo<CL_DRIVER_VERSION>()),
          .card = card_of(handle)};
}

ListedDevices list_devices(const std::vector<cl::Platform>& platforms) {
  ListedDevices listed;
  std::set<std::pair<Card, std::string>> keys;
  for (const cl::Platform& platform : platforms) {
    std::vector<cl::Device> handles;
    const cl_int code = platform.getDevices(CL_DEVICE_TYPE_ALL, &handles);
    if (code != CL_DEVICE_NOT_FOUND) check(code, "listing devices");
    for (const cl::Device& handle : handles) {
      const Device device = describe(platform, handle);
      const bool twice =
          device.card.is_known() && !keys.emplace(device.card, device.id.model).second;
      if (!twice) listed.push_back({handle, device});
    }
  }
  number_equal_devices(listed);
  return listed;
}

class ClDriver final : public LoadedDriver {
 public:
  explicit ClDriver(const std::string& library) : listed_(list_devices(load_platforms(library))) {}

  std::vector<Device> devices() const override {
    std::vector<Device> devices;
    devices.reserve(listed_.size());
    for (const auto& entry : listed_) {
      devices.emplace_back(entry.device).memory =
          likely_memory(entry.device, {entry.handle.getInfo<CL_DEVICE_GLOBAL_MEM_SIZE>(),
                                       entry.handle.getInfo<CL_DEVICE_GLOBAL_MEM_CACHE_SIZE>()});
    }
    return devices;
  }

  std::unique_ptr<Queue> open(const DeviceId& id) const override {
    const auto& entry = find_listed(listed_, id);
    return open_queue(entry.handle, entry.device);
  }

 private:
  ListedDevices listed_;
};

bool is_library(const std::string& file) {
  std::string magic(4, '\0');
  std::ifstream(file, std::ios::binary).read(magic.data(), 4);
  return magic == "\177ELF";
}

std::string first_line(const std::string& text) {
  return trimmed(trimmed(text).substr(0, trimmed(text).find('\n')));
}

Driver driver_of(const std::string& library, const std::string& file,
                 Driver::Origin origin = Driver::Origin::installed) {
  Driver driver{opencl_backend, library, file, origin};
  if (contains_ignoring_case(library, "rusticl")) {
    driver.notes.if_no_device = "set RUSTICL_ENABLE, to llvmpipe or your GPU's driver";
  } else if (contains_ignoring_case(library, "nvidia")) {
    driver.notes.if_no_device = cuda::no_nvidia_device;
  }
  if (origin == Driver::Origin::guessed) {
    driver.notes.if_absent = cuda::no_nvidia_driver;
    driver.notes.if_working =
        "it has no .icd file: kerf finds it, but other OpenCL programs will not";
  }
  return driver;
}

}  // namespace

// Those that the ICD loader would load, by its own variables, and NVIDIA's in any case.
std::vector<Driver> find_drivers(const Environment& environment) {
  std::vector<Driver> drivers;
  for (const auto& library : split(variable(environment, "OCL_ICD_FILENAMES").value_or(""), ':')) {
    if (!library.empty()) drivers.push_back(driver_of(library, "OCL_ICD_FILENAMES"));
  }
  const Path usual = variable(environment, "OPENCL_VENDOR_PATH").value_or("/etc/OpenCL/vendors");
  const Path vendors = variable(environment, "OCL_ICD_VENDORS").value_or(usual);
  std::vector<Path> files = files_in(vendors, ".icd");
  std::error_code absent;
  if (vendors.extension() == ".icd") {
    files = {std::filesystem::exists(vendors, absent) ? vendors : usual / vendors};
  } else if (vendors.filename().string().find(".so") != std::string::npos &&
             !std::filesystem::is_directory(vendors, absent)) {
    drivers.push_back(driver_of(vendors, "OCL_ICD_VENDORS"));
  }
  for (const Path& file : files) {
    const std::string library = first_line(read_if_present(file).value_or(""));
    if (!library.empty()) drivers.push_back(driver_of(library, file));
  }
  const auto is_nvidia = [](const Driver& driver) {
    return driver.library.find("libnvidia-opencl") != std::string::npos;
  };
  if (std::ranges::none_of(drivers, is_nvidia)) {
    drivers.push_back(driver_of("libnvidia-opencl.so.1", "", Driver::Origin::guessed));
  }
  return drivers;
}

// `file` is an .icd file, or the driver's library itself.
std::optional<Driver> driver_in(const std::string& file) {
  const std::string library = is_library(file) ? std::filesystem::absolute(file).string()
                                               : first_line(read_file(file, 65536));
  if (library.empty()) throw Error("{} is empty; an .icd file names a driver's library", file);
  return driver_of(library, file, Driver::Origin::asked_for);
}

std::unique_ptr<LoadedDriver> load(const std::string& library, const DriverUse& /*use*/) {
  return std::make_unique<ClDriver>(library);
}

std::unique_ptr<Queue> open_known_device(void* id) {
  const cl::Device handle(static_cast<cl_device_id>(id), true);
  return open_queue(handle, describe(cl::Platform(handle.getInfo<CL_DEVICE_PLATFORM>()), handle));
}

}  // namespace kerf::opencl
