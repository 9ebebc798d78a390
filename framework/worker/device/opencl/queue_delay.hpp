// Makes the commands of all queues but some start late. Work that a function leaves on another
// queue often ends before its outputs are read, and a check must not depend on that chance.
#pragma once

#include <chrono>
#include <map>
#include <vector>

#include "worker/device/opencl/dispatch.hpp"

namespace kerf::opencl {

class QueueDelay {
 public:
  // With no queue that is `prompt`, it delays none.
  explicit QueueDelay(std::vector<void*> prompt = {}) : prompt_(std::move(prompt)) {}

  // Before a command for `queue`, which goes to `used`.
  void before_command(cl_command_queue queue, cl_command_queue used);

 private:
  std::vector<void*> prompt_;
  std::map<cl_command_queue, std::chrono::steady_clock::time_point> latest_;
  int left_ = 4;  // a function that waits for each of its commands pays for each delay
};

// Has the tracer of this process, if it is on, apply such a delay until the next call.
void delay_other_queues(std::vector<void*> prompt);

}  // namespace kerf::opencl
