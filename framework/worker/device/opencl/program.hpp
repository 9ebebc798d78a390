// OpenCL programs and kernels, with the signatures that the driver reflects.
#pragma once

#include <memory>
#include <utility>

#include "worker/device/opencl/api.hpp"
#include "worker/device/queue.hpp"

namespace kerf::opencl {

class ClKernel final : public Kernel {
 public:
  ClKernel(cl::Kernel handle, const Signature& signature)
      : handle_(std::move(handle)), signature_(&signature) {}
  const Signature& signature() const override { return *signature_; }
  cl::Kernel& handle() { return handle_; }

 private:
  cl::Kernel handle_;
  const Signature* signature_;  // the program's
};

std::unique_ptr<Program> build_program(const cl::Context& context, const cl::Device& handle,
                                       const Queue& queue, const ProgramSource& source);

}  // namespace kerf::opencl
