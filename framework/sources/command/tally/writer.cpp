#include <fcntl.h>
#include <fmt/ranges.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cstdlib>

#include "base/text.hpp"
#include "sources/command/tally/layout.hpp"

namespace kerf::tally {
namespace {

std::span<const std::size_t> without_ones(std::span<const std::size_t> sizes) {
  while (sizes.size() > 1 && sizes.back() == 1) sizes = sizes.first(sizes.size() - 1);
  return sizes;
}

std::string grid_text(const Writer::Grid& grid) {
  std::string text =
      fmt::format("{}:{}", grid.outer_word, fmt::join(without_ones(grid.outer), "x"));
  if (!grid.local.empty())
    text += fmt::format("/{}:{}", grid.local_word, fmt::join(without_ones(grid.local), "x"));
  return text;
}

// Templates make names of thousands of letters, which may differ only at their ends.
std::string readable_name(std::string_view name) {
  constexpr std::size_t longest = 100;
  std::string valid = valid_utf8(name);
  if (valid.size() <= longest) return valid;
  return fmt::format("{}#{:06x}", shortened(valid, longest - 10), stable_hash(name) >> 40);
}

}  // namespace

void BusyTime::add(Stamps stamps) {
  if (count == latest.size()) {
    count /= 2;
    forgotten_until_ns = latest.at(count - 1).end_ns;
    std::shift_left(latest.begin(), latest.end(), count);
  }
  if (stamps.end_ns <= forgotten_until_ns) total_ns += stamps.end_ns - stamps.start_ns;
  stamps.start_ns = std::max(stamps.start_ns, forgotten_until_ns);
  if (stamps.end_ns <= stamps.start_ns) return;
  const std::span kept(latest.data(), count);
  const auto first = std::ranges::lower_bound(kept, stamps.start_ns, {}, &Stamps::end_ns);
  auto last = first;
  for (; last != kept.end() && last->start_ns <= stamps.end_ns; ++last) {
    total_ns -= last->end_ns - last->start_ns;
    stamps = {std::min(stamps.start_ns, last->start_ns), std::max(stamps.end_ns, last->end_ns)};
  }
  total_ns += stamps.end_ns - stamps.start_ns;
  if (first == last) {
    std::shift_right(first, kept.end() + 1, 1);
  } else {
    std::shift_left(first + 1, kept.end(), last - first - 1);
  }
  *first = stamps;
  count = count + 1 - static_cast<std::uint32_t>(last - first);
}

Shared* map_tally(const Descriptor& file) {
  // A process that outlives its run may find another file under that path.
  if (file.get() < 0 || lseek(file.get(), 0, SEEK_END) != sizeof(Shared)) return nullptr;
  void* mapped = mmap(nullptr, sizeof(Shared), PROT_READ | PROT_WRITE, MAP_SHARED, file.get(), 0);
  return mapped == MAP_FAILED ? nullptr : static_cast<Shared*>(mapped);
}

Writer* Writer::open(std::string_view backend) noexcept {
  const char* path = std::getenv(path_variable);
  Shared* shared =
      path == nullptr ? nullptr : map_tally(Descriptor(::open(path, O_RDWR | O_CLOEXEC)));
  if (shared == nullptr) return nullptr;
  const Lock lock(*shared);
  const std::string started = shared->started.get();
  if (started.find(backend) == std::string::npos)
    shared->started.set(fmt::format("{}{} ", started, backend));
  const std::string wanted = shared->backend.get();
  if (!wanted.empty() && wanted != backend) return nullptr;
  shared->timed_backend.set(backend);
  return new (std::nothrow) Writer(*shared);
}

Writer::KernelId Writer::identify(std::string_view name, const Grid& grid, const Dispatch& dispatch,
                                  std::uint32_t namesake) {
  const Lock lock(shared_);
  key_.assign(reinterpret_cast<const char*>(&namesake), sizeof namesake).append(name);
  for (const auto sizes : {grid.outer, grid.local})
    key_.append(1, '\0').append(reinterpret_cast<const char*>(sizes.data()), sizes.size_bytes());
  if (const auto known = kernels_.find(key_); known != kernels_.end()) return known->second;
  if (shared_.kernel_count + 1 == shared_.kernels.size()) return no_kernel;
  KernelEntry& entry = shared_.kernels.at(shared_.kernel_count + 1);
  entry.name.set(readable_name(name));
  entry.grid.set(grid_text(grid));
  entry.namesake = namesake;
  entry.dispatch = dispatch;
  return kernels_[key_] = ++shared_.kernel_count;
}

void Writer::count(KernelId kernel) {
  const Lock lock(shared_);
  ++shared_.commands;
  ++shared_.kernels.at(kernel).calls;
}

void Writer::add_time(KernelId kernel, Stamps stamps) {
  if (stamps.start_ns == 0 || stamps.end_ns < stamps.start_ns) return;
  const std::uint64_t time_ns = stamps.end_ns - stamps.start_ns;
  const Lock lock(shared_);
  ++shared_.timed;
  shared_.sum_ns += time_ns;
  shared_.busy.add(stamps);
  if (kernel == no_kernel) return;
  constexpr int dropped_bits = 23 - 9;  // of a float's fraction
  const std::uint64_t key =
      std::uint64_t{kernel} << 32 |
      std::bit_cast<std::uint32_t>(static_cast<float>(time_ns)) >> dropped_bits;
  auto found = bins_.find(key);
  if (found == bins_.end()) {
    if (shared_.bin_count == shared_.bins.size()) return;
    found = bins_.emplace(key, shared_.bin_count++).first;
  }
  Bin& bin = shared_.bins.at(found->second);
  bin = {kernel, bin.calls + 1, bin.sum_ns + time_ns};
}

Request Writer::request() const {
  return {shared_.backend.get(), shared_.device.get(), shared_.ordinal};
}

void Writer::note_device_query(bool is_answered) {
  const Lock lock(shared_);
  (is_answered ? shared_.has_found_device : shared_.has_lacked_device) = true;
}

void Writer::note_gap(std::string_view reason) {
  const Lock lock(shared_);
  shared_.gap.set(reason);
}

void Writer::add_unflushed(int change) {
  const Lock lock(shared_);
  shared_.unflushed += change;
}

}  // namespace kerf::tally
