// Empties a device's caches by reading twice their size, since none replaces its lines strictly by
// age.
#pragma once

#include <cstdint>
#include <memory>

#include "worker/device/queue.hpp"

namespace kerf {

class CacheFlush {
 public:
  // `queue` must outlive it.
  CacheFlush(Queue& queue, std::uint64_t cache_bytes);

  void run();
  std::uint64_t bytes() const { return bytes_; }

 private:
  Queue& queue_;
  std::uint64_t bytes_;
  std::unique_ptr<Memory> zeros_;
  std::unique_ptr<Memory> sink_;
  std::unique_ptr<Program> program_;
  std::unique_ptr<Kernel> kernel_;
};

// The same for the cores that this thread runs on.
void flush_host_cache();

}  // namespace kerf
