// Typed device memory, and the transfers to and from it.
#pragma once

#include <kerf/abi.h>
#include <kerf/error.hpp>

#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <span>
#include <type_traits>
#include <vector>

namespace kerf {
inline namespace sdk {
namespace detail {

// Saturates, so that the host refuses an absurd size and never sees a wrapped one.
template <class T>
constexpr std::uint64_t bytes_of(std::size_t count) {
  constexpr auto most = std::numeric_limits<std::uint64_t>::max();
  return count > most / sizeof(T) ? most : count * sizeof(T);
}

}  // namespace detail

// Made by State::buffer and State::output. Counts and offsets are in elements.
template <class T>
class Buffer {
  static_assert(std::is_trivially_copyable_v<T>, "device memory holds plain values only");

 public:
  Buffer(const kerf_host* host, kerf_state* state, std::size_t count, std::uint32_t flags)
      : host_(host), handle_(nullptr, host->buffer_release), count_(count) {
    kerf_buffer* handle = nullptr;
    detail::check(host, host->buffer_create(state, bytes(), flags, &handle));
    handle_.reset(handle);
  }

  std::size_t size() const { return count_; }
  std::uint64_t bytes() const { return detail::bytes_of<T>(count_); }
  kerf_buffer* handle() const { return handle_.get(); }

  // These wait for the device.
  void write(std::span<const T> from, std::size_t offset = 0) const {
    send(from, offset, KERF_TRANSFER_WAIT);
  }
  void read(std::span<T> to, std::size_t offset = 0) const {
    fetch(to, offset, KERF_TRANSFER_WAIT);
  }
  std::vector<T> read() const {
    std::vector<T> values(count_);
    read(values);
    return values;
  }

  // These only enqueue. Host memory must stay as it is until the callback's queue has drained.
  void enqueue_write(std::span<const T> from, std::size_t offset = 0) const {
    send(from, offset, 0);
  }
  void enqueue_read(std::span<T> to, std::size_t offset = 0) const { fetch(to, offset, 0); }
  void fill(const T& value) const {
    detail::check(host_, host_->buffer_fill(handle_.get(), 0, bytes(), &value, sizeof(T)));
  }
  void copy_from(const Buffer& from) const { copy_from(from, from.size(), 0, 0); }
  void copy_from(const Buffer& from, std::size_t count, std::size_t from_offset,
                 std::size_t to_offset) const {
    detail::check(host_,
                  host_->buffer_copy(handle(), detail::bytes_of<T>(to_offset), from.handle(),
                                     detail::bytes_of<T>(from_offset), detail::bytes_of<T>(count)));
  }

  // A kernel argument that points at element `offset`. OpenCL wants it aligned, usually to 128
  // bytes or more.
  kerf_arg at(std::size_t offset) const {
    return {KERF_ARG_BUFFER, KERF_HINT_NONE, handle_.get(), detail::bytes_of<T>(offset), 0};
  }

 private:
  void send(std::span<const T> from, std::size_t offset, std::uint32_t flags) const {
    detail::check(host_, host_->buffer_write(handle_.get(), detail::bytes_of<T>(offset),
                                             from.size_bytes(), from.data(), flags));
  }
  void fetch(std::span<T> to, std::size_t offset, std::uint32_t flags) const {
    detail::check(host_, host_->buffer_read(handle_.get(), detail::bytes_of<T>(offset),
                                            to.size_bytes(), to.data(), flags));
  }

  const kerf_host* host_;
  std::unique_ptr<kerf_buffer, void (*)(kerf_buffer*)> handle_;
  std::size_t count_;
};

}  // namespace sdk
}  // namespace kerf
