#include "session/in_process/process_tracer.hpp"

#include <algorithm>
#include <map>

#include "base/error.hpp"
#include "worker/device/cuda/driver.hpp"
#include "worker/device/cuda/tracer.hpp"
#include "worker/device/opencl/platforms.hpp"
#include "worker/measure/timer_check.hpp"

namespace kerf::in_process {

void ProcessTracer::begin() {
  opencl_->start();
  try {
    find_new_drivers();
  } catch (const Error&) {
    end();
    throw;
  }
}

void ProcessTracer::end() noexcept {
  if (cupti_) cupti_->stop();
  cupti_.reset();
  cuda_ = nullptr;
  opencl_->stop();
}

void ProcessTracer::find_new_drivers() {
  opencl_->find_new_drivers();
  if (cuda_ != nullptr) return;
  cuda_ = cuda::started_driver();
  if (cuda_ == nullptr || !no_cupti_.empty()) return;
  try {
    auto tracer = cuda::make_tracer(*cuda_, environment_);
    tracer->start();
    cupti_ = std::move(tracer);
  } catch (const Error& error) {
    no_cupti_ = error.what();
  }
}

ProcessTracer::Devices ProcessTracer::check_devices() {
  constexpr double cupti_tick_ns = 32;
  static std::map<void*, std::pair<Device, TimerQuality>> checked;
  Devices devices{.timer = {.trusted = true}};
  for (void* id : opencl_->devices()) {
    if (!checked.contains(id)) {
      const auto queue = opencl::open_known_device(id);
      checked[id] = {queue->device(), check_timer(*queue)};
      drain();
    }
    const auto& [device, timer] = checked.at(id);
    devices.used.push_back(device);
    if (devices.timer.trusted && (!timer.trusted || timer.tick_ns >= devices.timer.tick_ns))
      devices.timer = timer;
  }
  if (cuda_ != nullptr && (has_seen_cuda_ || devices.used.empty())) {
    std::ranges::copy(cuda::devices_in_use(*cuda_), std::back_inserter(devices.used));
    devices.timer.tick_ns = std::max(devices.timer.tick_ns, cupti_tick_ns);
  }
  return devices;
}

std::string ProcessTracer::why_cuda_is_unseen() const {
  return cuda_ != nullptr && !cupti_ && !cuda_->contexts().empty() ? no_cupti_ : "";
}

void ProcessTracer::wait() {
  opencl_->wait();
  if (cupti_) return cupti_->wait();
  if (cuda_ != nullptr) cuda_->wait_for_every_context();
}

void ProcessTracer::collect_into(Trace& trace) {
  opencl_->collect_into(trace);
  if (cupti_) cupti_->collect_into(trace);
  has_seen_cuda_ = has_seen_cuda_ || trace.is_by_cupti;
}

}  // namespace kerf::in_process
