// The queues of somebody else's OpenCL code, and the commands that were seen on them.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "worker/device/commands.hpp"
#include "worker/device/opencl/dispatch.hpp"

namespace kerf::opencl {

// A queue that was made without profiling gives no stamps. Its commands go to a twin that has it.
class TracedQueues {
 public:
  // Where a command for `queue` is to go. Anything else gets no new twin.
  cl_command_queue for_command(cl_command_queue queue);
  cl_command_queue for_other_call(cl_command_queue queue) const;

  // `queue` came from for_command. It takes over one reference to the event.
  void add(cl_command_queue queue, cl_event event, const Label& label);
  const Label& label_of(cl_kernel kernel, const Dispatch& call);

  std::vector<cl_command_queue> all() const;
  const std::vector<void*>& devices() const { return devices_; }

  // Both are for when all() have finished. The first throws CaseError if a command failed.
  void move_into(Trace& trace);
  void clear();

 private:
  struct Seen {
    cl_command_queue used;  // the twin, or the queue itself
    cl_device_id device;
  };
  struct Command {
    cl_event event;
    cl_device_id device;
    const Label* label;
  };

  static void release(cl_command_queue queue, const Seen& seen);

  std::map<cl_command_queue, Seen> queues_;
  std::vector<Command> commands_;
  std::vector<void*> devices_;
  std::map<std::string, Label> kernels_;
};

}  // namespace kerf::opencl
