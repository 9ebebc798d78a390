#include "worker/measure/peaks.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <limits>

#include "peaks.cl.hpp"
#include "worker/compile/program_cache.hpp"
#include "worker/measure/timing_source.hpp"

namespace kerf {
namespace {

constexpr std::size_t steps = 1024;
constexpr std::size_t flops_in_step = 128;  // 64 multiply-adds

class PeakProbe {
 public:
  PeakProbe(Queue& queue, const TimerQuality& timer, std::uint64_t bytes)
      : queue_(queue),
        timer_(timer),
        bytes_(bytes),
        zeros_(queue.allocate(bytes)),
        sink_(queue.allocate(4)),
        program_(queue.build({std::string(embedded::peaks_cl),
                              fmt::format("-DLOADS={} -DSTEPS={}", loads(), steps)})) {
    queue.fill({zeros_.get()}, bytes, std::array<std::byte, 16>{});
    queue.drain();
  }

  double gb_per_s() { return static_cast<double>(bytes_) / best_ns("read", bytes_ / 16 / loads()); }

  double gflop_per_s() {
    const std::size_t items = queue_.capabilities().compute_units * (is_cpu() ? 1024 : 16384);
    return static_cast<double>(items * steps * flops_in_step) / best_ns("multiply_add", items);
  }

 private:
  // A CPU's work-item is a loop that reads neighbouring addresses; a GPU's group does that.
  bool is_cpu() const { return queue_.device().type == DeviceType::cpu; }
  std::size_t loads() const { return is_cpu() ? 4096 : 16; }

  double best_ns(const char* name, std::size_t items) {
    const auto kernel = program_->kernel(name);
    const std::size_t local =
        is_cpu() ? 1
                 : std::bit_floor(std::min<std::size_t>(256, kernel->signature().max_group_size));
    const std::array arguments{Argument{.kind = ArgumentKind::buffer, .address = {zeros_.get()}},
                               Argument{.kind = ArgumentKind::buffer, .address = {sink_.get()}}};
    double best = std::numeric_limits<double>::infinity();
    for (int turn = 0; turn < 6; ++turn) {
      const HostTimes host = Stopwatch().time(queue_, std::nullopt, [&] {
        queue_.enqueue_kernel(*kernel, {1, {items, 1, 1}, {local, 0, 0}}, arguments);
      });
      const auto times = read_stamps(queue_.collect(), host.wall_ns, timer_.tick_ns);
      best = std::min(best, times && times->device_ns > 0 ? times->device_ns : host.wall_ns);
    }
    return best;
  }

  Queue& queue_;
  const TimerQuality& timer_;
  std::uint64_t bytes_;
  std::unique_ptr<Memory> zeros_;
  std::unique_ptr<Memory> sink_;
  std::unique_ptr<Program> program_;
};

}  // namespace

Peaks measure_peaks(Queue& queue, const TimerQuality& timer, const MemorySystem& memory) {
  constexpr std::uint64_t mebibyte = 1 << 20;
  const Device& device = queue.device();
  const std::string key =
      fmt::format("peaks\n{}\n{}\n{}\n{}\n{}", device_name(device.id), device.driver_version,
                  device.card.uuid, queue.capabilities().compute_units, embedded::peaks_cl);
  const ProgramCache cache(current_environment());
  using Bytes = std::array<char, sizeof(Peaks)>;
  Bytes bytes{};
  if (const auto kept = cache.load(key); kept && kept->size() == bytes.size()) {
    std::ranges::copy(*kept, bytes.begin());
    return std::bit_cast<Peaks>(bytes);
  }
  const std::uint64_t wanted = std::clamp(4 * memory.cache_bytes, 64 * mebibyte, 512 * mebibyte);
  PeakProbe probe(queue, timer,
                  memory.peak_gb_per_s
                      ? mebibyte
                      : std::bit_floor(std::min(wanted, queue.capabilities().max_buffer_bytes)));
  const Peaks peaks{memory.peak_gb_per_s ? *memory.peak_gb_per_s : probe.gb_per_s(),
                    probe.gflop_per_s()};
  bytes = std::bit_cast<Bytes>(peaks);
  cache.store(key, {bytes.data(), bytes.size()});
  return peaks;
}

}  // namespace kerf
