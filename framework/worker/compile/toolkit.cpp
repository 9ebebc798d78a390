#include "worker/compile/toolkit.hpp"

#include "base/add_absent.hpp"
#include "base/error.hpp"
#include "base/system/files.hpp"
#include "base/text.hpp"

namespace kerf {
namespace {

// Those of every Python that the user's shell would find.
std::vector<Path> python_package_folders(const Environment& environment) {
  const auto entries = [&](const char* name) {
    return split(variable(environment, name).value_or(""), ':');
  };
  std::vector<Path> folders;
  for (const std::string& folder : entries("PYTHONPATH")) folders.emplace_back(folder);
  std::vector<std::string> bins = entries("PATH");
  if (const auto python = variable(environment, "KERF_PYTHON"))
    bins.insert(bins.begin(), Path(*python).parent_path());
  if (const auto home = variable(environment, "HOME")) bins.push_back(*home + "/.local/bin");
  for (const std::string& bin : bins) {
    for (int minor = 20; minor >= 8; --minor) {
      const Path python = Path(bin).parent_path() / fmt::format("lib/python3.{}", minor);
      if (std::error_code absent; exists(python, absent))
        add_absent(folders, {python / "site-packages", python / "dist-packages"});
    }
  }
  return folders;
}

std::vector<Path> toolkit_folders(const ToolkitLibrary& library, const Environment& environment,
                                  int major) {
  std::vector<Path> folders{""};  // an empty one leaves the search to the dynamic linker
  for (const auto& root : {variable(environment, "CUDA_HOME"), variable(environment, "CUDA_PATH"),
                           std::optional<std::string>("/usr/local/cuda")}) {
    for (const char* folder : {"lib64", "lib", library.folder.c_str()}) {
      if (root && *folder != '\0') folders.push_back(Path(*root) / folder);
    }
  }
  for (const Path& packages : python_package_folders(environment)) {
    folders.push_back(packages / fmt::format("nvidia/cu{}/lib", major));
    folders.push_back(packages / fmt::format("nvidia/cuda_{}/lib", library.name));
  }
  return folders;
}

}  // namespace

void load_from_toolkit(const ToolkitLibrary& library, const Environment& environment,
                       int newest_major, const std::function<void(const std::string&)>& load) {
  if (const auto chosen = variable(environment, library.variable)) {
    try {
      return load(*chosen);
    } catch (const Error& error) {
      throw Error("{} names no usable {}: {}; correct it or unset it", library.variable,
                  library.title, error.what());
    }
  }
  const int oldest_major = std::stoi(library.oldest);
  std::string causes;
  for (int major = newest_major; major >= oldest_major; --major) {
    const std::string file =
        fmt::format("lib{}.so.{}", library.name,
                    major == oldest_major ? library.oldest : std::to_string(major));
    for (const Path& folder : toolkit_folders(library, environment, major)) {
      try {
        return load(folder / file);
      } catch (const Error& error) {
        if (error.failure != Failure::library_absent) causes += fmt::format(" ({})", error.what());
      }
    }
  }
  throw Error(
      "found no {0} (lib{1}.so) of CUDA {2} to {3}.x{4}; install the toolkit or the wheel "
      "nvidia-cuda-{1}, or set CUDA_HOME to the toolkit or {5} to the library",
      library.title, library.name, library.oldest, newest_major, causes, library.variable);
}

}  // namespace kerf
