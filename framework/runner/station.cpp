#include "runner/station.hpp"

#include <fmt/core.h>

#include <utility>

namespace kerf {

std::unique_ptr<Worker> Station::open_worker() {
  return open({target_->environment, options_->launch.once, options_->wrapper});
}

// Two failures in a row show that the driver is at fault, and spare each later case the same wait.
std::unique_ptr<Worker> Station::open(const WorkerOptions& options) {
  for (bool retried = !options.wrapper.empty(); !given_up_; retried = true) {
    try {
      auto worker = std::make_unique<Worker>(options);
      Allowance allowance{start_up_time(options_->timeout)};
      worker->ask_for<Opened>(OpenDevice{target_->driver.library, target_->device.id}, allowance);
      return worker;
    } catch (const WorkerFault& fault) {
      if (retried || fault.stuck) give_up(fault.status, fault.what(), fault.output);
    }
  }
  throw WorkerFault(*given_up_);
}

const TimerQuality& Station::timer() {
  if (!timer_) {
    auto worker = open({target_->environment});
    try {
      Allowance allowance{start_up_time(options_->timeout)};
      timer_ = worker->ask_for<TimerQuality>(CheckTimer{}, allowance);
    } catch (const WorkerFault& fault) {
      timer_ = {.remark = fmt::format("its check did not finish ({})", fault.what())};
    }
    retire(worker);
  }
  return *timer_;
}

void Station::retire(std::unique_ptr<Worker>& worker) {
  if (worker && !worker->retire()) give_up(Status::failed, "a worker on it cannot be killed", "");
  worker.reset();
}

void Station::give_up(Status status, const std::string& reason, const std::string& output) {
  given_up_.emplace(status, "the device is given up for this run: " + reason, output, false);
}

}  // namespace kerf
