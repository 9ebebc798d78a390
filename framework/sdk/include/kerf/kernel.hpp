// Programs, kernels, and the arguments of a call.
#pragma once

#include <kerf/abi.h>
#include <kerf/buffer.hpp>
#include <kerf/error.hpp>
#include <kerf/grid.hpp>
#include <kerf/image.hpp>
#include <kerf/types.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace kerf {
inline namespace sdk {

// A file that a source can #include, without its being on the disk.
struct Header {
  std::string name;
  std::string_view text;
};

// A program in full. CUDA takes its own source if there is one, and else the one in OpenCL C.
// Vulkan takes SPIR-V if there is any, and else GLSL.
struct Source {
  std::string_view opencl{};
  std::string_view cuda{};
  std::vector<Header> headers{};
  std::string name{};       // in the compiler's messages
  std::string_view glsl{};  // a compute shader, which sees a kernel's name as the macro KERNEL_name
  std::string_view spirv{};  // its bytes
};

// A kernel argument: `count` elements of local memory for each work-group.
template <class T>
kerf_arg local(std::size_t count) {
  return {KERF_ARG_LOCAL, KERF_HINT_NONE, nullptr, 0, detail::bytes_of<T>(count)};
}

namespace detail {

inline kerf_arg describe(const kerf_arg& arg) { return arg; }

template <class T>
kerf_arg describe(const Buffer<T>& buffer) {
  return buffer.at(0);
}

template <class T>
kerf_arg describe(const Image<T>& image) {
  return {KERF_ARG_IMAGE, KERF_HINT_NONE, image.handle(), 0, 0};
}

inline kerf_arg describe(const Sampler& sampler) {
  return {KERF_ARG_SAMPLER, KERF_HINT_NONE, static_cast<const kerf_sampler*>(&sampler), 0, 0};
}

template <class T>
kerf_arg describe(const T& value) {
  static_assert(std::is_trivially_copyable_v<T> && !std::is_pointer_v<T>,
                "a kernel takes a Buffer, an Image, a Sampler, kerf::local<T>(n) or a plain value");
  static_assert(!std::is_same_v<T, bool>, "a kernel cannot take a bool: pass a std::int32_t");
  std::uint32_t hint = KERF_HINT_NONE;
  if constexpr (std::is_integral_v<T>) hint = KERF_HINT_INTEGER;
  if constexpr (std::is_floating_point_v<T> || is_narrow_real<T>) hint = KERF_HINT_REAL;
  return {KERF_ARG_BYTES, hint, &value, 0, sizeof(T)};
}

}  // namespace detail

class Kernel {
 public:
  Kernel(const kerf_host* host, kerf_program* program, const char* name)
      : host_(host), handle_(nullptr, host->kernel_release) {
    kerf_kernel* handle = nullptr;
    detail::check(host, host->kernel_create(program, name, &handle));
    handle_.reset(handle);
  }

  // Enqueues one call and does not wait for it.
  template <class... Args>
  void operator()(const Grid& grid, const Args&... args) const {
    launch(grid, std::array<kerf_arg, sizeof...(Args)>{detail::describe(args)...});
  }

  // The same, for arguments whose number is known only at run time.
  void launch(const Grid& grid, std::span<const kerf_arg> args) const {
    if (grid.local.dimensions != 0 && grid.local.dimensions != grid.global.dimensions) {
      throw Stop(KERF_FAILED, "a grid's global and local sizes differ in their dimensions");
    }
    const auto& global = grid.global.sizes;
    const auto& group = grid.local.sizes;
    const kerf_grid shape{sizeof(kerf_grid),
                          grid.global.dimensions,
                          {global[0], global[1], global[2]},
                          {group[0], group[1], group[2]}};
    detail::check(host_, host_->kernel_launch(handle_.get(), &shape, args.data(), args.size()));
  }

  // The most work-items that one group of this kernel may have on this device.
  std::size_t max_group_size() const { return host_->kernel_max_group_size(handle_.get()); }

 private:
  const kerf_host* host_;
  std::unique_ptr<kerf_kernel, void (*)(kerf_kernel*)> handle_;
};

// Made by State::program. It lives until the launch ends.
class Program {
 public:
  Program(const kerf_host* host, kerf_program* handle) : host_(host), handle_(handle) {}
  Kernel kernel(const char* name) const { return {host_, handle_, name}; }

 private:
  const kerf_host* host_;
  kerf_program* handle_;
};

}  // namespace sdk
}  // namespace kerf
