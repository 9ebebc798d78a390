#include "worker/measure/probes.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <ctime>
#include <limits>
#include <numeric>
#include <vector>

#include "base/error.hpp"
#include "base/order_statistics.hpp"
#include "base/quantity.hpp"
#include "base/system/machine.hpp"
#include "peaks.cl.hpp"
#include "peaks.comp.hpp"
#include "timer_probe.cl.hpp"
#include "timer_probe.comp.hpp"
#include "worker/compile/program_cache.hpp"
#include "worker/device/backends.hpp"
#include "worker/measure/own_kernels.hpp"
#include "worker/measure/timing_source.hpp"

namespace kerf {
namespace {

struct Reading {
  Stamps stamps;
  double wall_ns = 0;
};

class TimerProbe {
 public:
  explicit TimerProbe(Queue& queue)
      : queue_(queue),
        sink_(queue.allocate(4)),
        program_(build_own(queue, embedded::timer_probe_cl, embedded::timer_probe_comp)),
        kernel_(program_->kernel("timer_probe")),
        empty_(program_->kernel("empty_probe")) {}

  Reading run(std::size_t groups) {
    const HostTimes host =
        Stopwatch().time(queue_, std::nullopt, [&] { enqueue(*kernel_, groups); });
    const Stamps stamps = queue_.collect().front();
    // CUDA gives a float, which no longer holds whole nanoseconds in a long time.
    if (stamps.end_ns >= stamps.start_ns && stamps.end_ns - stamps.start_ns <= 1'000'000) {
      step_ = std::gcd(step_, stamps.end_ns - stamps.start_ns);
    }
    const std::uint64_t last_start = readings_.empty() ? 0 : readings_.back().stamps.start_ns;
    if (last_start != 0 && stamps.start_ns > last_start)
      step_ = std::gcd(step_, stamps.start_ns - last_start);
    return readings_.emplace_back(Reading{stamps, host.wall_ns});
  }

  // A grid that takes `wall_ns` or more. The better of two tries counts, as the first of a new grid
  // may include compiling for it.
  std::size_t grow(std::size_t groups, double wall_ns) {
    const std::size_t most_groups =
        std::min<std::size_t>(1 << 24, queue_.capabilities().max_groups);
    for (; groups < most_groups;) {
      const double took = std::min(run(groups).wall_ns, run(groups).wall_ns);
      if (took >= wall_ns) break;
      groups *= static_cast<std::size_t>(std::clamp(std::ceil(wall_ns / took), 2.0, 16.0));
    }
    return std::min(groups, most_groups);
  }

  // One kernel, timed by the queue or by a tracer that is on. With no groups it is the empty one.
  struct Timed {
    std::optional<DeviceTimes> device;
    double wall_ns;
  };
  Timed time(CommandSource& source, std::size_t groups) {
    const HostTimes host = Stopwatch().time(source, std::chrono::milliseconds(10), [&] {
      enqueue(groups == 0 ? *empty_ : *kernel_, groups);
    });
    return {read_stamps(source.collect(), host.wall_ns, tick_ns()), host.wall_ns};
  }

  double empty_ns(CommandSource& source) {
    std::vector<double> times;
    for (int turn = 0; turn < 15; ++turn) {
      if (const auto device = time(source, 0).device) times.push_back(device->device_ns);
    }
    return times.empty() ? 0 : median(times);
  }

  // Drivers misstate their resolution in both directions, so the stamps come first. A period that
  // is no whole number of nanoseconds leaves no common divisor, and there the statement stands.
  double tick_ns() const {
    return static_cast<double>(step_ > 1 ? step_ : queue_.capabilities().timer_resolution_ns);
  }

  // A timer that runs fast can meet a stretched wall time once, by chance, but not most times.
  bool is_mostly_possible() const {
    const auto possible = std::ranges::count_if(readings_, [&](const Reading& each) {
      return read_stamps({&each.stamps, 1}, each.wall_ns, tick_ns()).has_value();
    });
    return 4 * possible >= 3 * std::ssize(readings_);
  }

 private:
  void enqueue(Kernel& kernel, std::size_t groups) {
    const std::size_t local = std::min<std::size_t>(64, kernel.signature().max_group_size);
    const std::array arguments{Argument{.kind = ArgumentKind::buffer, .address = {sink_.get()}}};
    queue_.enqueue_kernel(
        kernel, {1, {std::max<std::size_t>(groups, 1) * local, 1, 1}, {local, 0, 0}}, arguments);
  }

  Queue& queue_;
  std::unique_ptr<Memory> sink_;
  std::unique_ptr<Program> program_;
  std::unique_ptr<Kernel> kernel_;
  std::unique_ptr<Kernel> empty_;
  std::uint64_t step_ = 0;
  std::vector<Reading> readings_;
};

// Holds the driver's record of a kernel against the host's clock, which it must not outlast, and
// against the events, which have passed their own check. A busy host may stretch those, so each
// further turn reads them anew.
void check_records(Queue& queue, TimerProbe& probe, std::size_t groups, double event_ns,
                   TimerQuality& quality) {
  const std::string_view name = backend_named(queue.device().id.backend).names.records;
  if (name.empty()) return;
  constexpr double widest_gap = 0.1;  // the card's clock may move between the two
  try {
    for (int turn = 0; turn < 4; ++turn) {
      if (turn > 0) {
        if (const auto events = probe.time(queue, groups).device) event_ns = events->device_ns;
      }
      const Tracing tracing(queue.tracer());
      const Unstamped unstamped(&queue);
      const auto [device, wall_ns] = probe.time(queue.tracer(), groups);
      if (!device) {
        quality.no_records =
            fmt::format("{} gives no usable records; another profiler may have taken it", name);
      } else if (std::abs(device->device_ns - event_ns) > widest_gap * event_ns) {
        quality.no_records = fmt::format("{} read {} for a kernel that took {} by events", name,
                                         format_time(device->device_ns), format_time(event_ns));
      } else {
        quality.no_records.clear();
        quality.records_ratio = device->device_ns / wall_ns;
        quality.empty_ns = probe.empty_ns(queue.tracer());
        return;
      }
    }
  } catch (const Error& error) {
    quality.no_records = error.what();
  }
}

constexpr std::size_t steps = 1024;
constexpr std::size_t flops_in_step = 128;  // 64 multiply-adds

class PeakProbe {
 public:
  PeakProbe(Queue& queue, const TimerQuality& timer, std::uint64_t bytes)
      : queue_(queue), timer_(timer), zeros_(queue.allocate(bytes)), sink_(queue.allocate(4)) {
    queue.fill({zeros_.get()}, bytes, std::array<std::byte, 16>{});
    queue.drain();
  }

  // It reads the first `footprint` bytes over and over. Both sizes are powers of two.
  double gb_per_s(std::uint64_t bytes, std::uint64_t footprint) {
    // A shader on a CPU reads under a gigabyte a second, wherever its data lie.
    const std::uint64_t most_groups = is_cpu() ? 256 : queue_.capabilities().max_groups;
    if (!loops_in_item()) bytes = std::min(bytes, std::bit_floor(most_groups) * 256 * 16 * loads());
    return static_cast<double>(bytes) /
           best_ns("read", fmt::format("-DLOADS={} -DVECTORS={}", loads(), footprint / 16),
                   bytes / 16 / loads());
  }

  double gflop_per_s(const char* type) {
    const std::size_t items = queue_.capabilities().compute_units * (is_cpu() ? 1024 : 16384);
    return static_cast<double>(items * steps * flops_in_step) /
           best_ns("multiply_add", fmt::format("-DSTEPS={0} -DREAL={1} -DREAL8={1}8", steps, type),
                   items);
  }

  // How many of the host's cores worked for this process, on average, in the turns that counted.
  double cores_at_work() const { return worked_ns_ / counted_ns_; }

 private:
  bool is_cpu() const { return queue_.device().type == DeviceType::cpu; }
  // A CPU's work-item is a loop that reads neighbouring addresses. A GPU's group does that, and so
  // does a shader's on a CPU, whose invocations are the lanes of its vectors.
  bool loops_in_item() const { return is_cpu() && own_language(queue_) == Language::opencl; }
  std::size_t loads() const { return loops_in_item() ? 4096 : 16; }

  double best_ns(const char* name, const std::string& options, std::size_t items) {
    const auto program = build_own(queue_, embedded::peaks_cl, embedded::peaks_comp, options);
    const auto kernel = program->kernel(name);
    const std::size_t local =
        loops_in_item()
            ? 1
            : std::bit_floor(std::min<std::size_t>(256, kernel->signature().max_group_size));
    const std::array arguments{Argument{.kind = ArgumentKind::buffer, .address = {zeros_.get()}},
                               Argument{.kind = ArgumentKind::buffer, .address = {sink_.get()}}};
    double best = std::numeric_limits<double>::infinity();
    double worked_ns = 0;
    double counted_ns = 0;
    for (int turn = 0; turn < 6; ++turn) {
      const std::clock_t before = std::clock();
      const HostTimes host = Stopwatch().time(queue_, std::nullopt, [&] {
        queue_.enqueue_kernel(*kernel, {1, {items, 1, 1}, {local, 0, 0}}, arguments);
      });
      const auto times = read_stamps(queue_.collect(), host.wall_ns, timer_.tick_ns);
      const double took = times && times->device_ns > 0 ? times->device_ns : host.wall_ns;
      if (turn == 0 || took >= best) continue;  // in the first, the driver may compile
      best = took;
      counted_ns = host.wall_ns;
      worked_ns = 1e9 * static_cast<double>(std::clock() - before) / CLOCKS_PER_SEC;
    }
    worked_ns_ += worked_ns;
    counted_ns_ += counted_ns;
    return best;
  }

  Queue& queue_;
  const TimerQuality& timer_;
  std::unique_ptr<Memory> zeros_;
  std::unique_ptr<Memory> sink_;
  double worked_ns_ = 0;
  double counted_ns_ = 0;
};

}  // namespace

TimerQuality check_timer(Queue& queue) {
  constexpr double least_ratio = 0.85;
  TimerProbe probe(queue);
  for (int turn = 0; turn < 12; ++turn) probe.run(1);  // enough stamps to show the tick

  // A busy host stretches the wall time and never shrinks it, so one reading that agrees clears the
  // timer. Longer kernels follow only while none does.
  TimerQuality quality{.remark = "its events carry no usable stamps"};
  std::size_t groups = 1;
  for (const double length_ns : {5e6, 20e6, 80e6}) {
    groups = probe.grow(groups, length_ns);
    for (int turn = 0; turn < 4; ++turn) {
      const auto [stamps, wall_ns] = probe.run(groups);
      quality.tick_ns = probe.tick_ns();
      if (stamps.start_ns == 0 || stamps.end_ns < stamps.start_ns) continue;
      const auto event_ns = static_cast<double>(stamps.end_ns - stamps.start_ns);
      const bool possible = read_stamps({&stamps, 1}, wall_ns, quality.tick_ns).has_value();
      quality.ratio = event_ns / wall_ns;
      // A kernel of only a few ticks shows nothing either way.
      if (possible && probe.is_mostly_possible() && quality.ratio >= least_ratio &&
          quality.tick_ns < wall_ns / 4) {
        quality = {.trusted = true, .tick_ns = quality.tick_ns, .ratio = quality.ratio};
        check_records(queue, probe, groups, event_ns, quality);
        if (quality.records_ratio == 0) quality.empty_ns = probe.empty_ns(queue);
        return quality;
      }
      quality.remark = fmt::format("its events read {} for a kernel that took {}",
                                   format_time(event_ns), format_time(wall_ns));
    }
  }
  return quality;
}

Peaks measure_peaks(Queue& queue, const TimerQuality& timer, const MemorySystem& memory,
                    bool has_neighbour) {
  constexpr std::uint64_t mebibyte = 1 << 20;
  const Device& device = queue.device();
  const Capabilities& has = queue.capabilities();
  const int cores = device.type == DeviceType::cpu
                        ? std::min(static_cast<int>(has.compute_units), count_allowed_cores())
                        : 0;
  const std::string key = fmt::format("peaks\n{}\n{}\n{}\n{} {}\n{}{}", device_name(device.id),
                                      device.driver_version, device.card.uuid, has.compute_units,
                                      cores, embedded::peaks_cl, embedded::peaks_comp);
  const ProgramCache cache(current_environment());
  using Bytes = std::array<char, sizeof(Peaks)>;
  Bytes bytes{};
  if (const auto kept = cache.load(key); kept && kept->size() == bytes.size()) {
    std::ranges::copy(*kept, bytes.begin());
    return std::bit_cast<Peaks>(bytes);
  }
  const std::uint64_t wanted = std::clamp(4 * memory.cache_bytes, 64 * mebibyte, 512 * mebibyte);
  const std::uint64_t size = std::bit_floor(std::min(wanted, has.max_buffer_bytes));
  const std::uint64_t cached =
      std::bit_floor(std::clamp(memory.cache_bytes / 4, mebibyte / 16, size));
  PeakProbe probe(queue, timer, memory.peak_gb_per_s ? cached : size);
  const Peaks peaks{memory.peak_gb_per_s ? *memory.peak_gb_per_s : probe.gb_per_s(size, size),
                    probe.gflop_per_s("float"),
                    has.fp64 ? probe.gflop_per_s("double") : 0,
                    has.tensor_gflop_per_s,
                    probe.gb_per_s(4 * size, cached),
                    static_cast<double>(memory.cache_bytes)};
  bytes = std::bit_cast<Bytes>(peaks);
  if (!has_neighbour && probe.cores_at_work() >= 0.8 * cores)
    cache.store(key, {bytes.data(), bytes.size()});
  return peaks;
}

}  // namespace kerf
