#include "snapshot.hpp"

#include <algorithm>
#include <numeric>

#include "base/quantity.hpp"
#include "base/system/memory.hpp"
#include "sources/suite/parse/limits.hpp"

namespace kerf::capture {
namespace {

using Kind = Argument::Kind;

template <class Value>
Value of_memory(cl_mem memory, cl_mem_info what) {
  return info<Value>(next.clGetMemObjectInfo, memory, what);
}

void describe_image(cl_mem image, Argument& argument) {
  static const std::map<cl_channel_type, std::pair<const char*, bool>> types{
      {CL_FLOAT, {"float32", false}},         {CL_HALF_FLOAT, {"float16", false}},
      {CL_SIGNED_INT8, {"int8", false}},      {CL_SIGNED_INT16, {"int16", false}},
      {CL_SIGNED_INT32, {"int32", false}},    {CL_UNSIGNED_INT8, {"uint8", false}},
      {CL_UNSIGNED_INT16, {"uint16", false}}, {CL_UNSIGNED_INT32, {"uint32", false}},
      {CL_SNORM_INT8, {"int8", true}},        {CL_SNORM_INT16, {"int16", true}},
      {CL_UNORM_INT8, {"uint8", true}},       {CL_UNORM_INT16, {"uint16", true}}};
  static const std::map<cl_channel_order, std::size_t> channels{
      {CL_R, 1}, {CL_RG, 2}, {CL_RGBA, 4}};
  const auto format = info<cl_image_format>(next.clGetImageInfo, image, CL_IMAGE_FORMAT);
  if (!types.contains(format.image_channel_data_type) ||
      !channels.contains(format.image_channel_order))
    throw Error("it takes an image whose format is not R, RG or RGBA with whole channels");
  std::tie(argument.type, argument.is_normalized) = types.at(format.image_channel_data_type);
  argument.bytes = info<std::size_t>(next.clGetImageInfo, image, CL_IMAGE_ELEMENT_SIZE);
  for (const cl_image_info which : {CL_IMAGE_DEPTH, CL_IMAGE_HEIGHT, CL_IMAGE_WIDTH}) {
    const auto side = info<std::size_t>(next.clGetImageInfo, image, which);
    if (side > 0) argument.sides.push_back(side);
    argument.bytes *= std::max<std::size_t>(side, 1);
  }
  const auto type = of_memory<cl_mem_object_type>(image, CL_MEM_TYPE);
  const std::ptrdiff_t dimensions = type == CL_MEM_OBJECT_IMAGE3D   ? 3
                                    : type == CL_MEM_OBJECT_IMAGE2D ? 2
                                                                    : 1;
  argument.sides.erase(argument.sides.begin(), argument.sides.end() - dimensions);
  argument.sides.push_back(channels.at(format.image_channel_order));
}

void describe_sampler(cl_sampler sampler, Argument& argument) {
  constexpr std::array edges{"none", "clamp", "border", "repeat", "mirror"};
  const auto ask = [&](cl_sampler_info what) {
    return info<cl_uint>(next.clGetSamplerInfo, sampler, what);
  };
  argument.kind = Kind::sampler;
  argument.edge = edges.at(ask(CL_SAMPLER_ADDRESSING_MODE) - CL_ADDRESS_NONE);
  argument.is_linear = ask(CL_SAMPLER_FILTER_MODE) == CL_FILTER_LINEAR;
  argument.is_normalized = ask(CL_SAMPLER_NORMALIZED_COORDS) != 0;
}

// Through a buffer of its own, as the host may have no right to read the program's.
std::string contents_of(cl_command_queue queue, cl_mem memory, std::size_t start,
                        const Argument& argument) {
  cl_int code = CL_SUCCESS;
  const std::unique_ptr<_cl_mem, decltype(next.clReleaseMemObject)> copy(
      next.clCreateBuffer(of_memory<cl_context>(memory, CL_MEM_CONTEXT), CL_MEM_READ_WRITE,
                          argument.bytes, nullptr, &code),
      next.clReleaseMemObject);
  check(code, "making room for a copy of an array");
  if (argument.kind == Kind::image) {
    const std::array<std::size_t, 3> origin{};
    std::array<std::size_t, 3> region{1, 1, 1};
    std::reverse_copy(argument.sides.begin(), argument.sides.end() - 1, region.begin());
    code = next.clEnqueueCopyImageToBuffer(queue, memory, copy.get(), origin.data(), region.data(),
                                           0, 0, nullptr, nullptr);
  } else {
    code = next.clEnqueueCopyBuffer(queue, memory, copy.get(), start, 0, argument.bytes, 0, nullptr,
                                    nullptr);
  }
  check(code, "copying an array");
  check(next.clFinish(queue), "waiting for a copy of an array");
  std::string bytes = zero_bytes(argument.bytes);
  check(next.clEnqueueReadBuffer(queue, copy.get(), CL_TRUE, 0, bytes.size(), bytes.data(), 0,
                                 nullptr, nullptr),
        "reading an array");
  return bytes;
}

}  // namespace

Snapshot::Snapshot(cl_kernel kernel, const KernelState& state)
    : arguments(info<cl_uint>(next.clGetKernelInfo, kernel, CL_KERNEL_NUM_ARGS)),
      places_(arguments.size()) {
  if (state.reaches_shared_memory ||
      std::ranges::any_of(state.arguments, &SetArgument::is_shared_memory))
    throw Error("it uses shared virtual memory");
  for (cl_uint at = 0; at < arguments.size(); ++at) {
    if (at >= state.arguments.size() || !state.arguments[at].is_set)
      throw Error("its argument {} was set through an extension, as unified memory is", at);
    const SetArgument& set = state.arguments[at];
    const auto space =
        info<cl_uint>(next.clGetKernelArgInfo, kernel, at, CL_KERNEL_ARG_ADDRESS_QUALIFIER);
    Argument& argument = arguments[at] = {
        .kind = set.value.empty() ? Kind::nothing : Kind::value,
        .name = info<std::string>(next.clGetKernelArgInfo, kernel, at, CL_KERNEL_ARG_NAME),
        .type = info<std::string>(next.clGetKernelArgInfo, kernel, at, CL_KERNEL_ARG_TYPE_NAME),
        .is_pointer =
            space == CL_KERNEL_ARG_ADDRESS_GLOBAL || space == CL_KERNEL_ARG_ADDRESS_CONSTANT,
        .bytes = set.bytes,
        .value = {set.value.begin(), set.value.end()}};
    if (set.memory != nullptr) describe_memory(at, set.memory);
    if (set.sampler != nullptr) describe_sampler(set.sampler, argument);
  }
  join_overlaps();
}

void Snapshot::describe_memory(std::size_t position, cl_mem memory) {
  Argument& argument = arguments[position];
  const auto type = of_memory<cl_mem_object_type>(memory, CL_MEM_TYPE);
  auto* const parent = of_memory<cl_mem>(memory, CL_MEM_ASSOCIATED_MEMOBJECT);
  if (type == CL_MEM_OBJECT_BUFFER) {
    argument.kind = Kind::buffer;
    argument.bytes = of_memory<std::size_t>(memory, CL_MEM_SIZE);
    places_[position] = {parent != nullptr ? parent : memory,
                         of_memory<std::size_t>(memory, CL_MEM_OFFSET)};
    return;
  }
  if (parent != nullptr || (type != CL_MEM_OBJECT_IMAGE1D && type != CL_MEM_OBJECT_IMAGE2D &&
                            type != CL_MEM_OBJECT_IMAGE3D))
    throw Error("it takes a pipe, an array of images, or an image that lies in a buffer");
  argument.kind = Kind::image;
  describe_image(memory, argument);
  places_[position] = {memory, 0};
}

// The one that begins first grows to hold the others.
void Snapshot::join_overlaps() {
  std::vector<std::size_t> order(arguments.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t position) { return places_[position]; });
  std::optional<std::size_t> first;
  for (const std::size_t position : order) {
    const auto [memory, start] = places_[position];
    if (memory == nullptr) continue;
    if (!first || places_[*first].first != memory ||
        start >= places_[*first].second + arguments[*first].bytes) {
      first = position;
      continue;
    }
    Argument& view = arguments[position];
    view.within = static_cast<int>(*first);
    view.offset = start - places_[*first].second;
    arguments[*first].bytes = std::max(arguments[*first].bytes, view.offset + view.bytes);
  }
}

void Snapshot::read(cl_command_queue queue, Store& store, std::string Argument::*contents) {
  for (std::size_t at = 0; at < arguments.size(); ++at) {
    const auto [memory, start] = places_[at];
    if (memory == nullptr || arguments[at].within >= 0) continue;
    if (arguments[at].bytes + header_bytes > suite::most_data_bytes)
      throw Error("an array is above the limit of {} for a file",
                  format_bytes(suite::most_data_bytes));
    arguments[at].*contents = store.keep_data(contents_of(queue, memory, start, arguments[at]));
  }
}

}  // namespace kerf::capture
