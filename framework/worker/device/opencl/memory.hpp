// OpenCL buffers, images and samplers.
#pragma once

#include <cstdint>
#include <map>
#include <utility>

#include "worker/device/opencl/api.hpp"
#include "worker/device/queue.hpp"

namespace kerf::opencl {

class ClBuffer final : public Memory {
 public:
  ClBuffer(const cl::Context& context, std::uint64_t bytes);
  const cl::Buffer& whole() const { return whole_; }

  // OpenCL passes an offset as a sub-buffer. Each is made once, at its first use. Null, with the
  // reason in `code`, if the driver refuses.
  cl_mem from(std::uint64_t offset, cl_int& code) { return part(offset, bytes_ - offset, code); }
  cl_mem part(std::uint64_t offset, std::uint64_t bytes, cl_int& code);

 private:
  cl::Buffer whole_;
  std::uint64_t bytes_;
  std::map<std::pair<std::uint64_t, std::uint64_t>, cl::Buffer> parts_;
};

class ClImage final : public Memory {
 public:
  ClImage(const cl::Context& context, const ImageLayout& layout);
  cl_mem handle() const { return handle_(); }
  const std::size_t* extent() const { return extent_.data(); }

 private:
  cl::Memory handle_;
  std::array<std::size_t, 3> extent_;
};

cl::Sampler make_sampler(const cl::Context& context, const SamplerMode& mode);

}  // namespace kerf::opencl
