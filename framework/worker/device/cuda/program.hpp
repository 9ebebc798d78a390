// CUDA modules, their kernels, and the blocks in which those are dispatched.
#pragma once

#include <array>
#include <map>
#include <memory>
#include <string>

#include "worker/compile/cuda_compiler.hpp"
#include "worker/device/cuda/api.hpp"
#include "worker/device/queue.hpp"

namespace kerf::cuda {

struct Function {
  void* handle = nullptr;
  Signature signature;
  std::uint64_t granted_local_bytes = 0;  // for arguments; more must be asked for
};

class CudaKernel final : public Kernel {
 public:
  explicit CudaKernel(Function& function) : function_(&function) {}
  const Signature& signature() const override { return function_->signature; }
  Function& function() const { return *function_; }

 private:
  Function* function_;  // the program's
};

class CudaProgram final : public Program {
 public:
  CudaProgram(const Api& api, const CudaCompiler& compiler, int device,
              const ProgramSource& source);
  ~CudaProgram() override;

  std::unique_ptr<Kernel> kernel(const std::string& name) override {
    return std::make_unique<CudaKernel>(function(name));
  }
  std::optional<double> compile_ns() const override;
  std::string assembly(const std::string& kernel) const override {
    return (instances_.contains(kernel) ? *instances_.at(kernel) : *this).image_.ptx;
  }

  Function& function(const std::string& name);

 private:
  Function reflect(const CudaEntry& entry) const;

  const Api& api_;
  int device_;
  const CudaCompiler& compiler_;
  ProgramSource source_;
  CudaImage image_;
  void* module_ = nullptr;
  std::map<std::string, Function> functions_;
  std::map<std::string, std::unique_ptr<CudaProgram>> instances_;  // of its templates
};

struct Blocks {
  std::array<unsigned, 3> count{1, 1, 1};
  std::array<unsigned, 3> size{1, 1, 1};
};

// Chooses a local size that divides the grid where the shape has none. Throws `skipped` if there
// are more groups along an axis than `most_groups` allows.
Blocks to_blocks(const Signature& signature, const DispatchSize& shape,
                 const std::array<unsigned, 3>& most_groups);

}  // namespace kerf::cuda
