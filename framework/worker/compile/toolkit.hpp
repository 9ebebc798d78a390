// NVIDIA's libraries, which may lie with the system, in a CUDA toolkit, or in Python's wheels.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "base/kernel.hpp"
#include "base/system/environment.hpp"
#include "base/system/files.hpp"
#include "base/system/library.hpp"

namespace kerf {

struct ToolkitLibrary {
  std::string title;     // NVRTC
  std::string name;      // nvrtc, as in libnvrtc.so and the wheel nvidia-cuda-nvrtc
  std::string variable;  // names the file, in place of any search
  std::string oldest;    // the version in the oldest file name that will do: 11.2
  std::string folder;    // in a toolkit, if it has one of its own
};

// Calls `load` with each place in turn, newest version first, until it throws no Error. If none
// will do, it throws one with the causes and the remedy.
void load_from_toolkit(const ToolkitLibrary& library, const Environment& environment,
                       int newest_major, const std::function<void(const std::string&)>& load);

// Initialises a pointer to a function of any type. Throws Error if the library has no such symbol.
struct RequiredSymbol {
  const Library& library;
  const char* name;

  template <class Function>
  operator Function*() const {
    Function* function = nullptr;
    library.require(name, function);
    return function;
  }
};

// NVIDIA's run-time compiler, loaded when it is needed so that kerf builds and runs without it.
struct NvrtcJob {
  std::string name;
  std::string text;
  std::vector<EmbeddedHeader> headers;
  std::vector<std::string> options;
  int architecture = 0;
  std::string target;    // the user's own, such as sm_80, in place of the architecture's
  std::string instance;  // of a template
};

struct NvrtcOutput {
  bool built = false;
  std::string log;
  std::string ptx;
  std::string instance_symbol;
  std::string image;  // machine code, or PTX for a target such as compute_90
};

class Nvrtc {
 public:
  // Throws Error, with the cause and the remedy.
  static Nvrtc find(const Environment& environment, int newest_major);

  std::string version() const;
  // Differs between any two builds of the library.
  std::string identity() const;
  // Those of the toolkit around the library, if there is one.
  std::vector<Path> include_folders() const;

  // Throws CaseError if the compiler cannot be run at all.
  NvrtcOutput compile(const NvrtcJob& job) const;

 private:
  struct Program;
  using Size = int(Program*, std::size_t*);
  using Copy = int(Program*, char*);

  Nvrtc(const std::string& name, int newest_major);
  Path file() const;
  void load_builtins() const;
  std::string target_for(int wanted) const;
  std::string fetch(Program* program, Size* size, Copy* copy) const;
  void check(int code) const;
  RequiredSymbol need(const char* name) const { return {library_, name}; }

  Library library_;
  int major_ = 0;
  int minor_ = 0;
  const char* (*error_text_)(int) = need("nvrtcGetErrorString");
  int (*count_architectures_)(int*) = need("nvrtcGetNumSupportedArchs");
  int (*list_architectures_)(int*) = need("nvrtcGetSupportedArchs");
  int (*create_)(Program**, const char*, const char*, int, const char* const*,
                 const char* const*) = need("nvrtcCreateProgram");
  int (*destroy_)(Program**) = need("nvrtcDestroyProgram");
  int (*compile_)(Program*, int, const char* const*) = need("nvrtcCompileProgram");
  int (*add_name_)(Program*, const char*) = need("nvrtcAddNameExpression");
  int (*lowered_name_)(Program*, const char*, const char**) = need("nvrtcGetLoweredName");
  Size* log_size_ = need("nvrtcGetProgramLogSize");
  Copy* log_ = need("nvrtcGetProgramLog");
  Size* ptx_size_ = need("nvrtcGetPTXSize");
  Copy* ptx_ = need("nvrtcGetPTX");
  Size* cubin_size_ = need("nvrtcGetCUBINSize");
  Copy* cubin_ = need("nvrtcGetCUBIN");
};

}  // namespace kerf
