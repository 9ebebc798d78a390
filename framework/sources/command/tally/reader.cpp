#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <functional>

#include "base/error.hpp"
#include "base/system/files.hpp"
#include "base/text.hpp"
#include "sources/command/tally/layout.hpp"

namespace kerf::tally {
namespace {

double mean_of(const Bin& bin) {
  return static_cast<double>(bin.sum_ns) / static_cast<double>(bin.calls);
}

// Their median is that of all the calls.
std::vector<double> quantiles_of(std::vector<Bin> bins) {
  constexpr std::uint64_t most = 15;
  std::ranges::sort(bins, {}, mean_of);
  std::uint64_t calls = 0;
  for (const Bin& bin : bins) calls += bin.calls;
  const std::uint64_t count = std::min(calls, most);
  std::vector<double> quantiles;
  std::uint64_t passed = 0;
  for (const Bin& bin : bins) {
    passed += bin.calls;
    while (quantiles.size() < count && (2 * quantiles.size() + 1) * calls / (2 * count) < passed)
      quantiles.push_back(mean_of(bin));
  }
  return quantiles;
}

using NameAndGrid = std::pair<std::string, std::string>;

// A namesake that comes or goes moves the others' numbers. With their count in each name, they are
// then new cases, and none is held against another's times.
std::vector<NameAndGrid> names_of(std::span<const KernelEntry> entries) {
  std::vector<NameAndGrid> names;
  std::map<NameAndGrid, std::uint64_t> counts;
  for (const KernelEntry& entry : entries) {
    auto& count =
        counts[names.emplace_back(valid_utf8(entry.name.get()), valid_utf8(entry.grid.get()))];
    count = std::max<std::uint64_t>(count, entry.namesake + 1UL);
  }
  for (std::size_t at = 0; at < names.size(); ++at) {
    if (const std::uint64_t count = counts[names[at]]; count > 1)
      names[at].first += fmt::format(".{}of{}", entries[at].namesake + 1UL, count);
  }
  return names;
}

// The program could have written anything here, so no count or position is trusted.
std::vector<KernelTotals> kernels_in(const Shared& shared) {
  const std::size_t count = std::min<std::size_t>(shared.kernel_count + 1UL, shared.kernels.size());
  std::vector<KernelTotals> kernels;
  const std::vector<NameAndGrid> names = names_of(std::span(shared.kernels).first(count));
  std::map<NameAndGrid, std::size_t> by_name;
  std::vector<std::size_t> positions(count);
  for (std::size_t id = 1; id < count; ++id) {
    const KernelEntry& entry = shared.kernels.at(id);
    const auto [found, fresh] = by_name.try_emplace(names[id], kernels.size());
    if (fresh) kernels.push_back({found->first.first, found->first.second, entry.dispatch});
    kernels[positions[id] = found->second].calls += entry.calls;
  }
  std::vector<std::vector<Bin>> bins(kernels.size());
  for (const Bin& bin :
       std::span(shared.bins).first(std::min<std::size_t>(shared.bin_count, shared.bins.size()))) {
    if (bin.kernel == Writer::no_kernel || bin.kernel >= count || bin.calls == 0) continue;
    bins[positions[bin.kernel]].push_back(bin);
    kernels[positions[bin.kernel]].sum_ns += static_cast<double>(bin.sum_ns);
  }
  for (std::size_t at = 0; at < kernels.size(); ++at)
    kernels[at].quantiles_ns = quantiles_of(std::move(bins[at]));
  std::erase_if(kernels, [](const KernelTotals& each) { return each.calls == 0; });
  std::ranges::stable_sort(kernels, std::greater(), &KernelTotals::sum_ns);
  return kernels;
}

}  // namespace

// In memory, since a store into a hole of a file on a full disk would be a signal.
Reader::Reader(const Request& request)
    : file_(memfd_create("kerf-tally", MFD_CLOEXEC)),
      shared_(ftruncate(file_.get(), sizeof(Shared)) == 0 ? map_tally(file_) : nullptr) {
  if (shared_ == nullptr)
    throw Error("cannot make the memory for the tracer: {}", system_error_text());
  pthread_mutexattr_t attributes;
  pthread_mutexattr_init(&attributes);
  pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
  pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
  pthread_mutex_init(&shared_->mutex, &attributes);
  shared_->backend.set(request.backend);
  shared_->device.set(request.device);
  shared_->ordinal = request.ordinal;
}

Reader::~Reader() { munmap(shared_, sizeof(Shared)); }

std::string Reader::path() const { return path_for_children(file_); }

std::set<std::string> Reader::started() const {
  const std::vector<std::string> names = split(trimmed(shared_->started.get()), ' ');
  return {names.begin(), names.end()};
}

// It takes no lock, which a process that is stuck in its driver might hold.
Totals Reader::totals() const {
  const Shared& shared = *shared_;
  Totals totals{.started = started(),
                .timed_backend = shared.timed_backend.get(),
                .kernels = kernels_in(shared),
                .commands = shared.commands,
                .untimed = shared.commands - std::min(shared.timed, shared.commands),
                .sum_ns = static_cast<double>(shared.sum_ns),
                .busy_ns = static_cast<double>(shared.busy.total_ns),
                .has_lacked_device = shared.has_lacked_device && !shared.has_found_device,
                .gap = valid_utf8(shared.gap.get())};
  if (totals.gap.empty() && shared.unflushed > 0) {
    totals.gap =
        "one of its processes ended without its exit handlers, so its last commands may be missing";
  }
  return totals;
}

}  // namespace kerf::tally
