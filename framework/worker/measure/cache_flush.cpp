#include "worker/measure/cache_flush.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <bit>

#include "cache_flush.cl.hpp"
#include "cache_flush.comp.hpp"
#include "worker/measure/own_kernels.hpp"

namespace kerf {
namespace {

constexpr std::uint64_t bytes_in_item = 16;
constexpr std::uint64_t most_in_group = 256;
constexpr std::uint64_t flush_step = bytes_in_item * most_in_group;

}  // namespace

CacheFlush::CacheFlush(Queue& queue, std::uint64_t cache_bytes)
    : queue_(queue),
      bytes_(std::max(std::min({2 * cache_bytes, queue.capabilities().max_buffer_bytes,
                                queue.capabilities().max_groups * flush_step}) /
                          flush_step * flush_step,
                      flush_step)),
      zeros_(queue.allocate(bytes_)),
      sink_(queue.allocate(4)),
      program_(build_own(queue, embedded::cache_flush_cl, embedded::cache_flush_comp)),
      kernel_(program_->kernel("cache_flush")) {
  queue.fill({zeros_.get()}, bytes_, std::array<std::byte, bytes_in_item>{});
  queue.drain();
}

void CacheFlush::run() {
  const std::size_t local =
      std::bit_floor(std::min(most_in_group, kernel_->signature().max_group_size));
  const std::array arguments{Argument{.kind = ArgumentKind::buffer, .address = {zeros_.get()}},
                             Argument{.kind = ArgumentKind::buffer, .address = {sink_.get()}}};
  queue_.enqueue_kernel(*kernel_, {1, {bytes_ / bytes_in_item, 1, 1}, {local, 0, 0}}, arguments);
  queue_.drain();
}

void flush_host_cache() {
  constexpr std::size_t line_bytes = 64;
  // Not zeros, whose pages may all be one.
  static const std::vector<char> bytes(
      2 * std::clamp(sysconf(_SC_LEVEL3_CACHE_SIZE), 1L << 22, 1L << 26), 1);
  const volatile char* data = bytes.data();
  for (std::size_t at = 0; at < bytes.size(); at += line_bytes) std::ignore = data[at] + 0;
}

}  // namespace kerf
