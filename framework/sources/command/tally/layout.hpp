// The memory behind tally.hpp. It starts as zeros, and only what is used of it takes room.
#pragma once

#include <pthread.h>

#include <array>
#include <cerrno>

#include "sources/command/tally/tally.hpp"

namespace kerf::tally {

template <std::size_t Bytes>
struct Text {
  std::array<char, Bytes> letters;

  void set(std::string_view text) { letters.at(text.copy(letters.data(), Bytes - 1)) = '\0'; }
  std::string get() const {
    const std::string_view all(letters.data(), Bytes);
    return std::string(all.substr(0, all.find('\0')));
  }
};

// Each process adds its own, so several may have one name and grid.
struct KernelEntry {
  Text<160> name;
  Text<96> grid;
  std::uint32_t namesake;
  Dispatch dispatch;
  std::uint64_t calls;
};

// The calls of one kernel whose times agree within 0.2%.
struct Bin {
  Writer::KernelId kernel;
  std::uint64_t calls;
  std::uint64_t sum_ns;
};

// The time that at least one interval covers, where they come roughly in order. Only the latest
// disjoint ones are kept. One that ends before those, as another process's late records may, is
// taken to overlap none.
struct BusyTime {
  std::array<Stamps, 4096> latest;
  std::uint32_t count;
  std::uint64_t forgotten_until_ns;
  std::uint64_t total_ns;

  void add(Stamps stamps);
};

struct Shared {
  pthread_mutex_t mutex;
  Text<16> backend;
  Text<256> device;
  int ordinal;

  Text<64> started;  // with a space after each
  Text<16> timed_backend;
  Text<512> gap;
  bool has_lacked_device;
  bool has_found_device;
  int unflushed;
  std::uint64_t commands;
  std::uint64_t timed;
  std::uint64_t sum_ns;
  BusyTime busy;
  std::uint32_t kernel_count;
  std::uint32_t bin_count;
  std::array<KernelEntry, 1 << 17> kernels;  // the first is `no_kernel`
  std::array<Bin, 1 << 22> bins;
};

// A process may be killed while it holds the lock.
class Lock {
 public:
  explicit Lock(Shared& shared) : mutex_(shared.mutex) {
    if (pthread_mutex_lock(&mutex_) == EOWNERDEAD) pthread_mutex_consistent(&mutex_);
  }
  Lock(const Lock&) = delete;
  Lock& operator=(const Lock&) = delete;
  ~Lock() { pthread_mutex_unlock(&mutex_); }

 private:
  pthread_mutex_t& mutex_;
};

// Null on failure.
Shared* map_tally(const Descriptor& file);

}  // namespace kerf::tally
