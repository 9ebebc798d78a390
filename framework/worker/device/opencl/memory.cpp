#include "worker/device/opencl/memory.hpp"

#include <array>
#include <utility>

#include "base/error.hpp"

namespace kerf::opencl {

ClBuffer::ClBuffer(const cl::Context& context, std::uint64_t bytes) : bytes_(bytes) {
  cl_int code = CL_SUCCESS;
  whole_ = cl::Buffer(context, CL_MEM_READ_WRITE, bytes, nullptr, &code);
  check(code, "making a buffer");
}

cl_mem ClBuffer::part(std::uint64_t offset, std::uint64_t bytes, cl_int& code) {
  if (bytes == bytes_) return whole_();
  auto known = parts_.find({offset, bytes});
  if (known == parts_.end()) {
    const cl_buffer_region region{offset, bytes};
    cl::Buffer made =
        whole_.createSubBuffer(CL_MEM_READ_WRITE, CL_BUFFER_CREATE_TYPE_REGION, &region, &code);
    if (code != CL_SUCCESS) return nullptr;
    known = parts_.emplace(std::pair(offset, bytes), std::move(made)).first;
  }
  return known->second();
}

ClImage::ClImage(const cl::Context& context, const ImageLayout& layout) : extent_(layout.extent) {
  constexpr std::array<cl_channel_order, 3> orders{CL_R, CL_RG, CL_RGBA};
  constexpr std::array<cl_channel_type, channel_bytes.size()> types{
      CL_FLOAT,        CL_HALF_FLOAT,    CL_SIGNED_INT8,    CL_SIGNED_INT16,
      CL_SIGNED_INT32, CL_UNSIGNED_INT8, CL_UNSIGNED_INT16, CL_UNSIGNED_INT32,
      CL_SNORM_INT8,   CL_SNORM_INT16,   CL_UNORM_INT8,     CL_UNORM_INT16};
  constexpr std::array<cl_mem_object_type, 3> kinds{CL_MEM_OBJECT_IMAGE1D, CL_MEM_OBJECT_IMAGE2D,
                                                    CL_MEM_OBJECT_IMAGE3D};
  const cl_image_format format{orders.at(layout.channels / 2),
                               types.at(static_cast<std::size_t>(layout.type))};
  cl_image_desc description{};
  description.image_type = kinds.at(layout.dimensions - 1);
  description.image_width = extent_[0];
  description.image_height = extent_[1];
  description.image_depth = extent_[2];
  cl_int code = CL_SUCCESS;
  handle_ = clCreateImage(context(), CL_MEM_READ_WRITE, &format, &description, nullptr, &code);
  if (code == CL_IMAGE_FORMAT_NOT_SUPPORTED || code == CL_INVALID_IMAGE_SIZE) {
    throw CaseError(Status::skipped, "this device has no image of that {}",
                    code == CL_INVALID_IMAGE_SIZE ? "size" : "format");
  }
  check(code, "making an image");
}

cl::Sampler make_sampler(const cl::Context& context, const SamplerMode& mode) {
  constexpr std::array<cl_addressing_mode, 5> edges{CL_ADDRESS_CLAMP_TO_EDGE, CL_ADDRESS_CLAMP,
                                                    CL_ADDRESS_REPEAT, CL_ADDRESS_MIRRORED_REPEAT,
                                                    CL_ADDRESS_NONE};
  cl_int code = CL_SUCCESS;
  cl::Sampler sampler(context, mode.normalized ? CL_TRUE : CL_FALSE,
                      edges.at(static_cast<std::size_t>(mode.edge)),
                      mode.linear ? CL_FILTER_LINEAR : CL_FILTER_NEAREST, &code);
  check(code, "making a sampler");
  return sampler;
}

}  // namespace kerf::opencl
