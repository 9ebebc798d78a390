// NVIDIA's run-time compiler, loaded when it is needed so that kerf builds and runs without it.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "base/kernel.hpp"
#include "base/system/environment.hpp"
#include "base/system/files.hpp"
#include "base/system/library.hpp"

namespace kerf {

struct NvrtcJob {
  std::string name;
  std::string text;
  std::vector<EmbeddedHeader> headers;
  std::vector<std::string> options;
  int architecture = 0;
  std::string instance;  // of a template
};

struct NvrtcOutput {
  bool built = false;
  std::string log;
  std::string ptx;
  std::string instance_symbol;
  std::string image;  // machine code, or PTX for an architecture that this NVRTC does not know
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
  int nearest_architecture(int wanted) const;
  std::string fetch(Program* program, Size* size, Copy* copy) const;
  void check(int code) const;

  Library library_;
  int major_ = 0;
  int minor_ = 0;
  const char* (*error_text_)(int) = nullptr;
  int (*count_architectures_)(int*) = nullptr;
  int (*list_architectures_)(int*) = nullptr;
  int (*create_)(Program**, const char*, const char*, int, const char* const*,
                 const char* const*) = nullptr;
  int (*destroy_)(Program**) = nullptr;
  int (*compile_)(Program*, int, const char* const*) = nullptr;
  int (*add_name_)(Program*, const char*) = nullptr;
  int (*lowered_name_)(Program*, const char*, const char**) = nullptr;
  Size* log_size_ = nullptr;
  Copy* log_ = nullptr;
  Size* ptx_size_ = nullptr;
  Copy* ptx_ = nullptr;
  Size* cubin_size_ = nullptr;
  Copy* cubin_ = nullptr;
};

}  // namespace kerf
