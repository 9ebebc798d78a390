#include "worker/compile/toolkit.hpp"

#include <algorithm>
#include <cerrno>
#include <memory>
#include <optional>

#include "base/add_absent.hpp"
#include "base/error.hpp"
#include "base/system/files.hpp"
#include "base/text.hpp"

namespace kerf {
namespace {

// Those of every Python that the user's shell would find, and of the one that this process may be.
std::vector<Path> python_package_folders(const Environment& environment) {
  const auto entries = [&](const char* name) {
    return split(variable(environment, name).value_or(""), ':');
  };
  std::vector<Path> folders;
  for (const std::string& folder : entries("PYTHONPATH")) folders.emplace_back(folder);
  std::vector<std::string> bins = entries("PATH");
  // Unlike /proc/self/exe, this name stays inside a virtual environment.
  if (const Path program = program_invocation_name; program.has_parent_path())
    bins.insert(bins.begin(), program.parent_path());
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
  const std::string suffix = newest_major < 13 ? fmt::format("-cu{}", newest_major) : "";
  throw Error(
      "found no {0} (lib{1}.so) of CUDA {2} to {3}.x{4}; install the toolkit or the wheel "
      "nvidia-cuda-{1}{6}, or set CUDA_HOME to the toolkit or {5} to the library",
      library.title, library.name, library.oldest, newest_major, causes, library.variable, suffix);
}

Nvrtc Nvrtc::find(const Environment& environment, int newest_major) {
  std::optional<Nvrtc> found;
  // Every release from 11.2 to 11.8 goes by the first of them.
  load_from_toolkit({"NVRTC", "nvrtc", "KERF_NVRTC", "11.2"}, environment, newest_major,
                    [&](const std::string& name) { found = Nvrtc(name, newest_major); });
  return *found;
}

Nvrtc::Nvrtc(const std::string& name, int newest_major) : library_(name) {
  int (*read_version)(int*, int*) = need("nvrtcVersion");
  read_version(&major_, &minor_);
  if (major_ > newest_major) {
    throw Error("{} is of CUDA {}, and the driver runs code of {}.x at most", name, version(),
                newest_major);
  }
}

std::string Nvrtc::version() const { return fmt::format("{}.{}", major_, minor_); }

Path Nvrtc::file() const {
  std::error_code gone;
  const Path path = std::filesystem::canonical(library_.path(), gone);
  return gone ? Path(library_.path()) : path;
}

std::string Nvrtc::identity() const {
  return fmt::format("{} {} {}", version(), file().string(), file_version(file()));
}

std::vector<Path> Nvrtc::include_folders() const {
  std::vector<Path> folders;
  for (const Path& library : {Path(library_.path()), file()}) {
    const Path root = library.parent_path().parent_path();
    // The wheels of CUDA 12 have a folder each.
    for (const Path& include : {root.parent_path() / "cuda_runtime/include", root / "include"}) {
      if (file_version(include / "cuda_fp16.h").empty()) continue;
      folders = {include, include / "cccl", root.parent_path() / "cuda_cccl/include"};
    }
  }
  return folders;
}

// NVRTC asks the dynamic linker for this by name, which fails in a folder that it does not search.
void Nvrtc::load_builtins() const {
  const Path path = file().parent_path() / ("libnvrtc-builtins.so." + version());
  if (file_version(path).empty()) return;
  try {
    const Library builtins(path.string());
  } catch (const Error& error) {
    throw CaseError(Status::failed, "NVRTC is damaged: {}; install it again", error.what());
  }
}

// Machine code for this very architecture, or else PTX for the newest one before it.
std::string Nvrtc::target_for(int wanted) const {
  int count = 0;
  check(count_architectures_(&count));
  std::vector<int> known(count);
  check(list_architectures_(known.data()));
  std::erase_if(known, [&](int architecture) { return architecture > wanted; });
  if (known.empty()) {
    throw CaseError(Status::failed,
                    "NVRTC {} cannot compile for compute capability {}.{}; set KERF_NVRTC to an "
                    "older one",
                    version(), wanted / 10, wanted % 10);
  }
  const int nearest = std::ranges::max(known);
  if (nearest < wanted) return fmt::format("compute_{}", nearest);
  // From Hopper on, only the target with an `a` has all of a card's instructions.
  return fmt::format("sm_{}{}", wanted, wanted >= 90 && major_ >= 12 ? "a" : "");
}

void Nvrtc::check(int code) const {
  if (code != 0) throw CaseError(Status::failed, "NVRTC failed with {}", error_text_(code));
}

std::string Nvrtc::fetch(Program* program, Size* size, Copy* copy) const {
  std::size_t bytes = 0;
  check(size(program, &bytes));
  std::string text(bytes, '\0');
  check(copy(program, text.data()));
  return text;
}

NvrtcOutput Nvrtc::compile(const NvrtcJob& job) const {
  load_builtins();
  std::vector<const char*> names;
  std::vector<const char*> texts;
  for (const EmbeddedHeader& header : job.headers) {
    names.push_back(header.name.c_str());
    texts.push_back(header.text.c_str());
  }
  const std::string target =
      "-arch=" + (job.target.empty() ? target_for(job.architecture) : job.target);
  const bool assembles = target.starts_with("-arch=sm_");
  std::vector<const char*> options{target.c_str()};
  if (assembles) options.push_back("--ptxas-options=-v");
  // A hit in NVRTC's own cache would falsify the time, and lose the assembler's report.
  if (std::pair(major_, minor_) >= std::pair(12, 9)) options.push_back("--no-cache");
  for (const std::string& option : job.options) options.push_back(option.c_str());

  Program* program = nullptr;
  check(create_(&program, job.text.c_str(), job.name.c_str(), static_cast<int>(names.size()),
                texts.data(), names.data()));
  const std::unique_ptr<Program*, int (*)(Program**)> owner(&program, destroy_);
  if (!job.instance.empty()) check(add_name_(program, job.instance.c_str()));
  const int code = compile_(program, static_cast<int>(options.size()), options.data());
  NvrtcOutput output{.built = code == 0, .log = trimmed(fetch(program, log_size_, log_))};
  if (output.log.empty()) check(code);
  if (!output.built) return output;
  if (const char* symbol = nullptr; !job.instance.empty()) {
    check(lowered_name_(program, job.instance.c_str(), &symbol));
    output.instance_symbol = symbol;
  }
  output.ptx = fetch(program, ptx_size_, ptx_);
  output.image = assembles ? fetch(program, cubin_size_, cubin_) : output.ptx;
  return output;
}

}  // namespace kerf
