#include "worker/compile/nvrtc.hpp"

#include <algorithm>
#include <memory>
#include <optional>

#include "base/error.hpp"
#include "base/text.hpp"
#include "worker/compile/toolkit.hpp"

namespace kerf {

Nvrtc Nvrtc::find(const Environment& environment, int newest_major) {
  std::optional<Nvrtc> found;
  // Every release from 11.2 to 11.8 goes by the first of them.
  load_from_toolkit({"NVRTC", "nvrtc", "KERF_NVRTC", "11.2"}, environment, newest_major,
                    [&](const std::string& name) { found = Nvrtc(name, newest_major); });
  return *found;
}

Nvrtc::Nvrtc(const std::string& name, int newest_major) : library_(name) {
  int (*read_version)(int*, int*) = nullptr;
  library_.require("nvrtcVersion", read_version);
  read_version(&major_, &minor_);
  if (major_ > newest_major) {
    throw Error("{} is of CUDA {}, and the driver runs code of {}.x at most", name, version(),
                newest_major);
  }
  library_.require("nvrtcGetErrorString", error_text_);
  library_.require("nvrtcGetNumSupportedArchs", count_architectures_);
  library_.require("nvrtcGetSupportedArchs", list_architectures_);
  library_.require("nvrtcCreateProgram", create_);
  library_.require("nvrtcDestroyProgram", destroy_);
  library_.require("nvrtcCompileProgram", compile_);
  library_.require("nvrtcAddNameExpression", add_name_);
  library_.require("nvrtcGetLoweredName", lowered_name_);
  library_.require("nvrtcGetProgramLogSize", log_size_);
  library_.require("nvrtcGetProgramLog", log_);
  library_.require("nvrtcGetPTXSize", ptx_size_);
  library_.require("nvrtcGetPTX", ptx_);
  library_.require("nvrtcGetCUBINSize", cubin_size_);
  library_.require("nvrtcGetCUBIN", cubin_);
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
      if (!file_version(include / "cuda_fp16.h").empty()) folders = {include, include / "cccl"};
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

int Nvrtc::nearest_architecture(int wanted) const {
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
  return *std::max_element(known.begin(), known.end());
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
  const int architecture = nearest_architecture(job.architecture);
  const bool exact = architecture == job.architecture;
  const std::string target = fmt::format("-arch={}_{}", exact ? "sm" : "compute", architecture);
  std::vector<const char*> options{target.c_str()};
  if (exact) options.push_back("--ptxas-options=-v");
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
  output.image = exact ? fetch(program, cubin_size_, cubin_) : output.ptx;
  return output;
}

}  // namespace kerf
