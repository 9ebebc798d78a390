#include "runner/drivers.hpp"

#include <algorithm>
#include <array>
#include <fstream>
#include <string_view>
#include <utility>

#include "base/error.hpp"
#include "base/system/cores.hpp"
#include "base/system/files.hpp"
#include "base/text.hpp"

namespace kerf {
namespace {

bool is_library(const std::string& file) {
  std::string magic(4, '\0');
  std::ifstream(file, std::ios::binary).read(magic.data(), 4);
  return magic == "\177ELF";
}

std::string first_line(const std::string& text) {
  return trimmed(trimmed(text).substr(0, trimmed(text).find('\n')));
}

}  // namespace

Driver driver_from(const std::string& file) {
  const std::string library = is_library(file) ? std::filesystem::absolute(file).string()
                                               : first_line(read_file(file, 65536));
  if (library.empty()) throw Error("{} is empty; an .icd file names a driver's library", file);
  return {opencl_backend, library, file, Driver::Origin::asked_for};
}

std::vector<Driver> installed_drivers(const Environment& environment) {
  std::vector<Driver> drivers;
  for (const auto& library : split(variable(environment, "OCL_ICD_FILENAMES").value_or(""), ':')) {
    if (!library.empty()) drivers.push_back({opencl_backend, library, "OCL_ICD_FILENAMES"});
  }
  const Path usual = variable(environment, "OPENCL_VENDOR_PATH").value_or("/etc/OpenCL/vendors");
  const Path vendors = variable(environment, "OCL_ICD_VENDORS").value_or(usual);
  std::vector<Path> files = files_in(vendors, ".icd");
  std::error_code absent;
  if (vendors.extension() == ".icd") {
    files = {std::filesystem::exists(vendors, absent) ? vendors : usual / vendors};
  } else if (vendors.filename().string().find(".so") != std::string::npos &&
             !std::filesystem::is_directory(vendors, absent)) {
    drivers.push_back({opencl_backend, vendors, "OCL_ICD_VENDORS"});
  }
  for (const Path& file : files) {
    const std::string library = first_line(read_if_present(file).value_or(""));
    if (!library.empty()) drivers.push_back({opencl_backend, library, file});
  }
  const auto is_nvidia = [](const Driver& driver) {
    return driver.library.find("libnvidia-opencl") != std::string::npos;
  };
  if (std::ranges::none_of(drivers, is_nvidia)) {
    drivers.push_back({opencl_backend, "libnvidia-opencl.so.1", "", Driver::Origin::guessed});
  }
  drivers.push_back({cuda_backend, cuda_library, "", Driver::Origin::guessed});
  return drivers;
}

std::vector<Driver> all_drivers(const std::vector<std::string>& icds,
                                const Environment& environment) {
  std::vector<Driver> drivers = installed_drivers(environment);
  auto next = drivers.begin();
  for (const std::string& icd : icds) next = drivers.insert(next, driver_from(icd)) + 1;
  return drivers;
}

Environment worker_environment(Environment environment) {
  // Pinned threads keep PoCL's times from depending on where the scheduler happened to put them.
  // But PoCL pins them to the machine's first cores, whichever ones the user has chosen.
  if (!has_chosen_cores()) environment.emplace("POCL_AFFINITY", "1");
  return environment;
}

Environment with_library_folders(Environment environment, const std::string& library) {
  const Path folder = Path(library).parent_path();
  std::vector<std::string> folders{folder, folder.parent_path()};
  if (const auto given = variable(environment, "LD_LIBRARY_PATH")) folders.push_back(*given);
  environment["LD_LIBRARY_PATH"] = join(folders, ":");
  return environment;
}

Context driver_variables(const Environment& environment, const std::string& family) {
  // Only known prefixes: the rest of an environment holds secrets, and databases get shared.
  constexpr std::array<std::pair<std::string_view, std::string_view>, 7> prefixes{
      {{"pocl", "POCL_"},
       {"nvidia", "CUDA_CACHE_ CUDA_DEVICE_ CUDA_FORCE_ CUDA_LAUNCH_ CUDA_MODULE_ CUDA_VISIBLE_"},
       {"intel", "CL_CONFIG_ IGC_ NEO_ ZE_"},
       {"amd", "AMD_OCL_ GPU_ HSA_ ROCR_"},
       {"rusticl", "RUSTICL_ LP_ GALLIUM_ MESA_"},
       {"clover", "CLOVER_ GALLIUM_ MESA_"},
       {"oclgrind", "OCLGRIND_"}}};
  Context context;
  for (const auto& [owner, list] : prefixes) {
    if (owner != family) continue;
    for (const std::string& prefix : split(list, ' ')) {
      for (const auto& [name, value] : environment) {
        if (name.starts_with(prefix)) context["env." + name] = value;
      }
    }
  }
  return context;
}

}  // namespace kerf
