#include "worker/device/opencl/queue_delay.hpp"

#include <algorithm>
#include <thread>

namespace kerf::opencl {

void QueueDelay::before_command(cl_command_queue queue, cl_command_queue used) {
  constexpr std::chrono::milliseconds delay(250);
  const auto now = std::chrono::steady_clock::now();
  if (prompt_.empty() || std::ranges::count(prompt_, queue) > 0 || left_ == 0 ||
      (latest_.contains(queue) && now < latest_[queue] + delay / 2))
    return;
  const cl_icd_dispatch& driver = dispatch_of(queue);
  cl_event gate = driver.clCreateUserEvent(
      info_of<cl_context>(queue, &cl_icd_dispatch::clGetCommandQueueInfo, CL_QUEUE_CONTEXT),
      nullptr);
  if (gate == nullptr) return;
  driver.clEnqueueBarrierWithWaitList(used, 1, &gate, nullptr);
  // The program may wait for the queue at any time, so none of its threads can end the delay.
  std::thread([&driver, gate, end = now + delay] {
    std::this_thread::sleep_until(end);
    driver.clSetUserEventStatus(gate, CL_COMPLETE);
    driver.clReleaseEvent(gate);
  }).detach();
  latest_[queue] = now;
  --left_;
}

}  // namespace kerf::opencl
