// Sees the commands of whichever drivers the calling program has started, and starts none itself.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "base/device.hpp"
#include "base/system/environment.hpp"
#include "worker/device/cuda/api.hpp"
#include "worker/device/opencl/tracer.hpp"

namespace kerf::in_process {

class ProcessTracer final : public Tracer {
 public:
  ProcessTracer(Environment environment, const std::string& other_profiler)
      : environment_(std::move(environment)),
        no_cupti_(other_profiler.empty() ? ""
                                         : other_profiler + " is using CUPTI; measure outside it") {
  }

  // Takes in the drivers that have been started since it began.
  void find_new_drivers();

  // The devices that have been used so far. Each one's timer is checked once in a process.
  struct Devices {
    std::vector<Device> used;
    TimerQuality timer;  // the worst of theirs
  };
  Devices check_devices();

  // Why CUDA's commands cannot be seen; empty if they can, or if the program has none.
  std::string why_cuda_is_unseen() const;

  void wait() override;
  void collect_into(Trace& trace) override;

 private:
  void begin() override;
  void end() noexcept override;

  Environment environment_;
  std::string no_cupti_;
  std::unique_ptr<opencl::QueueTracer> opencl_ = opencl::make_tracer();
  const cuda::Api* cuda_ = nullptr;
  std::unique_ptr<Tracer> cupti_;
  bool has_seen_cuda_ = false;
};

}  // namespace kerf::in_process
