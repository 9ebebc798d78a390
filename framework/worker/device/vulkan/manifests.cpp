// Finds Vulkan's drivers by their manifests, where the loader would. This needs none of its
// headers.
#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "base/system/text_file.hpp"
#include "base/text.hpp"
#include "worker/device/backends.hpp"
#include "worker/device/cuda/driver.hpp"

namespace kerf::vulkan {
namespace {

// None if it is for 32-bit programs. Throws Error if it is no manifest.
std::optional<Driver> read_manifest(const Path& file, Driver::Origin origin) {
  const auto manifest = nlohmann::json::parse(read_text_file(file, 1 << 20), nullptr, false);
  const auto text_at = [&](const char* place) {
    const nlohmann::json::json_pointer pointer(place);
    const bool has_text = manifest.contains(pointer) && manifest[pointer].is_string();
    return has_text ? manifest[pointer].get<std::string>() : "";
  };
  Path library = text_at("/ICD/library_path");
  if (library.empty())
    throw Error("{} is no manifest of a Vulkan driver: it has no ICD.library_path", file.string());
  if (text_at("/ICD/library_arch") == "32" || file.stem().extension() == ".i686") return {};
  if (library.has_parent_path())
    library = (std::filesystem::absolute(file).parent_path() / library).lexically_normal();
  Driver driver{vulkan_backend, library, file, origin};
  driver.notes.if_absent = "its library is not there";
  if (lacks_render_node(library))
    driver.notes.if_broken = "none is needed without such a GPU; a container needs it passed in";
#ifndef KERF_HAS_VULKAN
  driver.notes.if_broken = "for Vulkan, build kerf with the packages that docs/installing.md names";
#endif
  if (contains_ignoring_case(library.string(), "nvidia")) {
    driver.notes.if_no_device =
        fmt::format("{}, with the `graphics` capability, and the packages libegl1 and libxext6",
                    cuda::no_nvidia_device);
  }
  return driver;
}

std::vector<std::string> places_to_search(const Environment& environment) {
  for (const char* name : {"VK_DRIVER_FILES", "VK_ICD_FILENAMES"}) {
    if (const auto only = variable(environment, name)) return split(*only, ':');
  }
  const auto value = [&](const char* name, const std::string& usual) {
    return variable(environment, name).value_or(usual);
  };
  const std::string home = value("HOME", "");
  std::vector<std::string> places = split(value("VK_ADD_DRIVER_FILES", ""), ':');
  for (const std::string& folders :
       {value("XDG_CONFIG_HOME", home + "/.config"), value("XDG_CONFIG_DIRS", "/etc/xdg"),
        std::string("/etc"), value("XDG_DATA_HOME", home + "/.local/share"),
        value("XDG_DATA_DIRS", "/usr/local/share:/usr/share")}) {
    for (const std::string& folder : split(folders, ':'))
      places.push_back(folder + "/vulkan/icd.d");
  }
  return places;
}

}  // namespace

bool lacks_render_node(const std::string& library) {
  const std::string name = Path(library).filename();
  std::error_code absent;
  return name.starts_with("libvulkan_") && !name.starts_with("libvulkan_lvp") &&
         !name.starts_with("libvulkan_dzn") && !std::filesystem::exists("/dev/dri", absent) &&
         !std::filesystem::exists("/dev/kgsl-3d0", absent);
}

// Packages install drivers for hardware that is not there, so each counts as a guess.
std::vector<Driver> find_drivers(const Environment& environment) {
  std::vector<Driver> drivers;
  for (const Path place : places_to_search(environment)) {
    for (const Path& file :
         place.extension() == ".json" ? std::vector{place} : files_in(place, ".json")) {
      try {
        if (const auto driver = read_manifest(file, Driver::Origin::guessed))
          drivers.push_back(*driver);
      } catch (const Error&) {  // the loader passes over it too
      }
    }
  }
  return drivers;
}

std::optional<Driver> driver_in(const std::string& file) {
  if (Path(file).extension() != ".json") return std::nullopt;
  if (auto driver = read_manifest(file, Driver::Origin::asked_for)) return driver;
  throw Error("{} is the manifest of a driver for 32-bit programs", file);
}

#ifndef KERF_HAS_VULKAN
std::unique_ptr<LoadedDriver> load(const std::string& /*library*/, const DriverUse& /*use*/) {
  throw Error("this kerf was built without Vulkan");
}
#endif

}  // namespace kerf::vulkan
