// What the parts of the OpenCL back end give each other, beside the functions in its row. The C++
// bindings are set up to run on any driver from version 1.2 on.
#pragma once

#define CL_TARGET_OPENCL_VERSION 300  // the tracer watches calls of every version
#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#define CL_HPP_CL_1_2_DEFAULT_BUILD
#include <CL/opencl.hpp>

#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "worker/device/queue.hpp"

namespace kerf::opencl {

// "CL_OUT_OF_RESOURCES (-5)"
std::string error_name(cl_int code);

// Throws the CaseError that fits the code. `action` completes "... failed with".
[[noreturn]] void fail(cl_int code, std::string_view action);

inline void check(cl_int code, std::string_view action) {
  if (code != CL_SUCCESS) fail(code, action);
}

// A context with one in-order, profiling command queue.
std::unique_ptr<Queue> open_queue(const cl::Device& handle, const Device& device);

// The same on a cl_device_id that another part of this process has found.
std::unique_ptr<Queue> open_known_device(void* id);

// Sees every OpenCL command of this process, whoever made its queue, and whenever. Only one can be
// on at a time. It leaves nothing changed once it is off.
class QueueTracer : public ProgramTracer {
 public:
  // The cl_device_id of each device on which it has seen a command since it started.
  virtual std::vector<void*> devices() const = 0;
};

std::unique_ptr<QueueTracer> make_tracer();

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
