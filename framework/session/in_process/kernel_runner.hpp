// Runs OpenCL kernels on the calling program's own arrays, a fixed number of times.
#pragma once

#include <map>
#include <span>
#include <string>

#include "base/system/caller.hpp"
#include "worker/device/queue.hpp"

namespace kerf::in_process {

struct HostArgument {
  std::span<std::byte> bytes;
  std::size_t element_bytes = 0;  // 0 unless it is an array
  bool is_output = false;         // then its bytes are overwritten
};

class KernelRunner {
 public:
  // Takes the first GPU that matches `wanted`, as for `--device`, or else the first such device.
  KernelRunner(const Caller& caller, const std::string& wanted);

  const Device& device() const { return queue_->device(); }

  void load(const std::string& file, const std::vector<std::string>& names,
            const std::string& options);
  bool release(const std::string& name) { return kernels_.erase(name) > 0; }
  const std::vector<Parameter>& parameters(const std::string& name) const;

  // The mean time of the repeats. The grid and the buffers are padded as pyoclk does it. With no
  // local sizes the driver chooses.
  double run(const std::string& name, std::span<const HostArgument> arguments,
             std::vector<std::size_t> global, std::vector<std::size_t> local, std::size_t warm_ups,
             std::size_t repeats);

 private:
  struct Loaded {
    std::shared_ptr<Program> program;
    std::unique_ptr<Kernel> kernel;
  };

  Kernel& kernel(const std::string& name) const;

  Cancellation cancellation_;
  std::unique_ptr<LoadedDriver> driver_;
  std::unique_ptr<Queue> queue_;
  LaunchSettings settings_;
  std::map<std::string, Loaded> kernels_;
};

}  // namespace kerf::in_process
