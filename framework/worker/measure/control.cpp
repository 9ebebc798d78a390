#include "worker/measure/control.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "control.cl.hpp"
#include "control.comp.hpp"
#include "worker/measure/own_kernels.hpp"

namespace kerf {

ControlKernels::ControlKernels(Queue& queue)
    : queue_(queue),
      bytes_(std::uint64_t{queue.device().type == DeviceType::cpu ? 8U : 128U} << 20),
      data_(queue.allocate(bytes_)),
      program_(build_own(queue, embedded::control_cl, embedded::control_comp)) {
  queue.fill({data_.get()}, bytes_, std::array<std::byte, 16>{});
  queue.drain();
}

// The grids do not follow the number of compute units, so that the loss of one shows.
Control ControlKernels::measure() {
  const bool is_cpu = queue_.device().type == DeviceType::cpu;
  return {time_ns("arithmetic", is_cpu ? 1 << 11 : 1 << 19), time_ns("memory", bytes_ / 32),
          time_ns("nothing", 1)};
}

double ControlKernels::time_ns(const char* kernel, std::size_t items) {
  const auto made = program_->kernel(kernel);
  const std::size_t wanted = items / 64 > queue_.capabilities().max_groups ? 128 : 64;
  const std::size_t local =
      std::bit_floor(std::min<std::size_t>({wanted, items, made->signature().max_group_size}));
  const std::array arguments{Argument{.kind = ArgumentKind::buffer, .address = {data_.get()}}};
  const auto work = [&] {
    queue_.enqueue_kernel(*made, {1, {items, 1, 1}, {local, 0, 0}}, arguments);
    queue_.drain();
  };
  return control_ns(work, queue_.device().type == DeviceType::cpu && items > 1 ? 1 : 3);
}

}  // namespace kerf
