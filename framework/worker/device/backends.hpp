// The table of back ends. A new one is a folder beside this file, and a row here. Each compiles
// OpenCL C or GLSL, in which kerf's own probes and the built-in cases are written. A new language
// is more work: see `Language`.
//
// The `kerf` command reads only backend_names, which the compiler copies out of the table. So it
// links none of the functions, and no driver's loader.
#pragma once

#include <algorithm>
#include <array>
#include <functional>
#include <iomanip>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

#include "base/device.hpp"
#include "base/kernel.hpp"
#include "base/system/environment.hpp"
#include "base/system/files.hpp"

namespace kerf {

class LoadedDriver;
class Monitor;
class ProgramTracer;

// What a worker will do with a driver, which a back end may have to know before it loads one.
struct DriverUse {
  bool has_one_queue = false;      // only kerf's host code runs
  bool is_under_profiler = false;  // possibly: the worker was started under another program
};

// The environment variables that steer one family of drivers. They are stored with results, and may
// be set again for a kept build, so the prefixes are narrow: the rest may hold secrets.
struct DriverVariables {
  std::string_view family;
  std::string_view prefixes;  // with spaces between them
  std::string_view pinning;   // makes the driver pin its threads to the first cores, if set to 1
};

// One function type for each column, so that a back end declares its own in a line each.
namespace backend_api {

// Those that are installed, and those worth a guess. It loads none.
using FindDrivers = std::vector<Driver>(const Environment& environment);
// The driver that a file of --icd names; none if the file is another back end's. Throws Error.
// Later rows are asked first, as OpenCL's takes any file.
using DriverIn = std::optional<Driver>(const std::string& file);
// Once in a process: two drivers can abort when loaded together. Throws Error with the cause.
using Load = std::unique_ptr<LoadedDriver>(const std::string& library, const DriverUse& use);
// Returns null where the card tells nothing.
using OpenMonitor = std::unique_ptr<Monitor>(const Device& device);
// Unless `other_profiler` is empty, it names the one that is using the driver's records.
using TraceProgram = std::unique_ptr<ProgramTracer>(const Environment& environment,
                                                    const std::string& other_profiler);
// Whether some code in this process has started such a driver. Asking starts none.
using IsInUse = bool();
// Edits a program's variables so that it finds only this driver, or at best this device. It may
// leave files in `scratch`. The `kerf` command calls it, so it is defined here.
using ShowOnly = void(const Driver& driver, const Device& device, const Path& scratch,
                      Environment& environment);

}  // namespace backend_api

backend_api::OpenMonitor open_nvidia_monitor;
inline constexpr DriverVariables nvidia_variables{
    nvidia_family, "CUDA_CACHE_ CUDA_DEVICE_ CUDA_FORCE_ CUDA_LAUNCH_ CUDA_MODULE_ CUDA_VISIBLE_"};

namespace opencl {
backend_api::FindDrivers find_drivers;
backend_api::DriverIn driver_in;
backend_api::Load load;
backend_api::TraceProgram trace_program;
backend_api::IsInUse is_in_use;
inline constexpr auto variables =
    std::to_array<DriverVariables>({nvidia_variables,
                                    {"pocl", "POCL_", "POCL_AFFINITY"},
                                    {"intel", "CL_CONFIG_ IGC_ NEO_ ZE_"},
                                    {"amd", "AMD_OCL_ GPU_ HSA_ ROCR_"},
                                    {"rusticl", "RUSTICL_ LP_ GALLIUM_ MESA_"},
                                    {"clover", "CLOVER_ GALLIUM_ MESA_"},
                                    {"oclgrind", "OCLGRIND_"}});

// ocl-icd ignores OCL_ICD_FILENAMES and Khronos's loader takes only a folder in OCL_ICD_VENDORS, so
// both are set.
inline void show_only(const Driver& driver, const Device& /*device*/, const Path& scratch,
                      Environment& environment) {
  write_file(scratch / "only.icd", driver.library + "\n");
  environment["OCL_ICD_VENDORS"] = scratch;
  environment["OCL_ICD_FILENAMES"] = driver.library;
}
}  // namespace opencl

namespace cuda {
backend_api::FindDrivers find_drivers;
backend_api::Load load;
backend_api::TraceProgram trace_program;
backend_api::IsInUse is_in_use;

// A process sees one slice of a card at most, and that has another kind of name.
inline void show_only(const Driver& /*driver*/, const Device& device, const Path& /*scratch*/,
                      Environment& environment) {
  if (!device.card.uuid.empty() && device.reported_name.find("MIG") == std::string::npos)
    environment["CUDA_VISIBLE_DEVICES"] = "GPU-" + device.card.uuid;
}
}  // namespace cuda

namespace vulkan {
backend_api::FindDrivers find_drivers;
backend_api::DriverIn driver_in;
backend_api::Load load;
inline constexpr auto variables =
    std::to_array<DriverVariables>({{nvidia_family, "__GL_SHADER_DISK_CACHE"},
                                    {"lavapipe", "LP_ GALLIVM_ MESA_"},
                                    {"radv", "RADV_ ACO_ MESA_"},
                                    {"anv", "ANV_ INTEL_DEBUG MESA_"},
                                    {"nvk", "NVK_ NAK_ MESA_"}});

// Whether this is one of Mesa's drivers for hardware, on a machine that has none. Loading one takes
// as long as a short run.
bool lacks_render_node(const std::string& library);

// Loaders before 1.3.207 know only the second variable.
inline void show_only(const Driver& driver, const Device& device, const Path& scratch,
                      Environment& environment) {
  if (!device.card.uuid.empty()) environment[vulkan_card_variable] = device.card.uuid;
  std::ostringstream manifest;
  manifest << R"({"file_format_version": "1.0.0", "ICD": {"api_version": "1.4.0", "library_path": )"
           << std::quoted(driver.library) << "}}\n";
  write_file(scratch / "only.json", manifest.str());
  environment["VK_DRIVER_FILES"] = environment["VK_ICD_FILENAMES"] = scratch / "only.json";
  environment.erase("VK_ADD_DRIVER_FILES");
}
}  // namespace vulkan

// How a program that kerf does not host is made to load a tracer from kerf's lib/kerf.
struct Injected {
  std::string_view variable;
  std::string_view library;
  bool is_list = false;  // of libraries or folders, in which kerf's comes first
  // Where a layer is only found by that: the list that turns it on, its name, and a list of folders
  // that the loader reads instead of `variable`, if it is set.
  std::string_view enabling_variable;
  std::string_view layer;
  std::string_view overriding_variable;
};

inline constexpr const char* no_layer_advice =
    "the program used no OpenCL, or its loader takes no layers. Those of ocl-icd 2.3 and of "
    "Khronos since 2020 do, and the one in the CUDA toolkit may not; put another libOpenCL.so.1 "
    "first in LD_LIBRARY_PATH";

struct BackendNames {
  std::string_view key;    // as --backend and DeviceId spell it
  std::string_view title;  // in a sentence
  // Where the driver's activity records are truer than its events: what gives them, and what the
  // events are. Both are empty otherwise.
  std::string_view records;
  std::string_view events;
  std::span<const DriverVariables> variables;
  Injected tracer;
  backend_api::ShowOnly* show_only = nullptr;
  std::array<std::optional<Language>, 2> languages;  // that it compiles, the preferred one first
  // Whether kerf can time a library's commands within a process that it hosts, as Python's.
  bool has_host_tracer = true;
  // Whether a process that has only listed the devices counts among those that use them.
  bool listing_uses_cards = false;
};

struct Backend {
  BackendNames names;
  backend_api::FindDrivers& find_drivers;
  backend_api::DriverIn* driver_in;  // may be null
  backend_api::Load& load;
  backend_api::OpenMonitor& open_monitor;
  backend_api::TraceProgram* trace_program;  // both are null without `has_host_tracer`
  backend_api::IsInUse* is_in_use;
};

inline constexpr std::array backend_table{
    Backend{.names = {.key = opencl_backend,
                      .title = "OpenCL",
                      .variables = opencl::variables,
                      .tracer = {"OPENCL_LAYERS", "capture.so", true},
                      .show_only = opencl::show_only,
                      .languages = {Language::opencl}},
            .find_drivers = opencl::find_drivers,
            .driver_in = opencl::driver_in,
            .load = opencl::load,
            .open_monitor = open_nvidia_monitor,
            .trace_program = opencl::trace_program,
            .is_in_use = opencl::is_in_use},
    Backend{.names = {.key = cuda_backend,
                      .title = "CUDA",
                      .records = "CUPTI",
                      .events = "CUDA's events, which add about 2 µs to each command",
                      .variables = {&nvidia_variables, 1},
                      .tracer = {"CUDA_INJECTION64_PATH", "inject.so"},
                      .show_only = cuda::show_only,
                      .languages = {Language::cuda, Language::opencl}},
            .find_drivers = cuda::find_drivers,
            .load = cuda::load,
            .open_monitor = open_nvidia_monitor,
            .trace_program = cuda::trace_program,
            .is_in_use = cuda::is_in_use},
    Backend{.names = {.key = vulkan_backend,
                      .title = "Vulkan",
                      .variables = vulkan::variables,
                      .tracer = {"VK_ADD_LAYER_PATH", "layers", true, "VK_INSTANCE_LAYERS",
                                 "VK_LAYER_KERF_timing", "VK_LAYER_PATH"},
                      .show_only = vulkan::show_only,
                      .languages = {Language::spirv, Language::glsl},
                      .has_host_tracer = false,
                      .listing_uses_cards = true},
            .find_drivers = vulkan::find_drivers,
            .driver_in = vulkan::driver_in,
            .load = vulkan::load,
            .open_monitor = open_nvidia_monitor}};

// Throws Error if there is none.
const Backend& backend_named(std::string_view key);

// The one that the device's back end prefers, of those in which a kernel is `offered`. Throws
// `skipped` if it compiles none of them.
Language choose_language(const Device& device, const std::vector<Language>& offered);

// Those of the files, in their order, and then the installed ones if they are wanted.
std::vector<Driver> find_drivers(const std::vector<std::string>& files, bool with_installed,
                                 const Environment& environment);

inline constexpr auto backend_names = []() consteval {
  std::array<BackendNames, backend_table.size()> names;
  std::ranges::transform(backend_table, names.begin(), &Backend::names);
  return names;
}
();

// Null if there is none, as for the host.
inline const BackendNames* find_backend_names(std::string_view key) {
  const auto* found = std::ranges::find(backend_names, key, &BackendNames::key);
  return found == backend_names.end() ? nullptr : found;
}

// As opposed to shaders.
constexpr bool compiles_kernels(const BackendNames& backend) {
  return !is_shader(*backend.languages.front());
}

// The keys of those for which `holds` does.
template <class Test>
std::set<std::string> backends_where(const Test& holds) {
  std::set<std::string> keys;
  for (const BackendNames& each : backend_names) {
    if (std::invoke(holds, each)) keys.emplace(each.key);
  }
  return keys;
}

// Another tool's tracer keeps its place, or where there is room for several, comes after kerf's.
inline void add_tracer(const BackendNames& backend, const std::string& prefix,
                       Environment& environment) {
  const Injected& tracer = backend.tracer;
  const auto put_first = [&](std::string_view list, std::string_view item) {
    const auto others = variable(environment, std::string(list));
    if (others && !tracer.is_list) return;
    environment[std::string(list)] = std::string(item) + (others ? ":" + *others : "");
  };
  const std::string path = prefix + "/lib/kerf/" + std::string(tracer.library);
  if (tracer.layer.empty()) return put_first(tracer.variable, path);
  if (std::error_code absent; !std::filesystem::exists(path, absent)) return;  // it was not built
  const bool is_overridden = environment.contains(std::string(tracer.overriding_variable));
  put_first(is_overridden ? tracer.overriding_variable : tracer.variable, path);
  put_first(tracer.enabling_variable, tracer.layer);
}

// One of the names of every back end that has it, as in "opencl|cuda".
inline std::string listed_names(std::string_view BackendNames::*name, std::string_view between) {
  std::string text;
  for (const BackendNames& each : backend_names) {
    if (!(each.*name).empty()) text.append(text.empty() ? "" : between).append(each.*name);
  }
  return text;
}

}  // namespace kerf
