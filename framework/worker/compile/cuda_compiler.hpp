// Compiles OpenCL C or CUDA C++ for an NVIDIA GPU. It needs NVRTC, but no driver and no GPU.
#pragma once

#include <array>
#include <map>
#include <string>
#include <vector>

#include "base/kernel.hpp"
#include "base/system/environment.hpp"
#include "worker/compile/program_cache.hpp"
#include "worker/compile/toolkit.hpp"

namespace kerf {

// In a kernel from OpenCL C, a parameter of the kind `local` is passed as a 32-bit byte offset into
// the dynamic shared memory, whose start has this alignment.
inline constexpr unsigned local_alignment = 128;

struct CudaEntry {
  std::string name;    // as the author wrote it
  std::string symbol;  // in the image
  std::vector<Parameter> parameters;
  Resources resources;
  std::array<std::size_t, 3> required_group{};  // all 0 without reqd_work_group_size
};

struct CudaImage {
  std::string bytes;  // for cuModuleLoadData
  std::string ptx;
  double compile_ns = 0;  // what it took when it was not in the cache
  std::vector<CudaEntry> kernels;
  std::map<std::string, std::string> left_out;  // kernels outside the subset, with the reasons
};

class CudaCompiler {
 public:
  // Loads the newest NVRTC whose major version is `newest_major` or lower, as a driver runs no code
  // from a later one. Throws Error, with the cause and the remedy, if there is none.
  CudaCompiler(const Environment& environment, int newest_major)
      : nvrtc_(Nvrtc::find(environment, newest_major)), cache_(environment) {}

  std::string version() const { return nvrtc_.version(); }  // "13.0"

  // `architecture` is the compute capability times ten, such as 90. Throws CaseError: `skipped` for
  // OpenCL C with no kernel inside the portable subset, and `failed` for a mistake.
  CudaImage compile(const ProgramSource& source, int architecture) const;

 private:
  Nvrtc nvrtc_;
  ProgramCache cache_;
};

}  // namespace kerf
