// A case's instance on the device, for the length of one launch: its types, operands and calls.
#pragma once

#include <kerf/state.hpp>
#include <kerf/transform/pipeline.hpp>

#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "sources/suite/parse/instance.hpp"

namespace kerf::suite {

class DeviceOperand {
 public:
  // Its arguments must outlive it, and it must not move. It shares the buffer of any of the
  // `earlier` ones that lies in its block.
  DeviceOperand(const State& state, const Operand& operand, const Scope& scope, const Path& folder,
                const std::deque<DeviceOperand>& earlier);
  DeviceOperand(const DeviceOperand&) = delete;
  DeviceOperand& operator=(const DeviceOperand&) = delete;

  const Operand& operand() const { return operand_; }
  const Argument& argument() const { return *operand_.argument; }
  kerf_arg as_argument() const;

  // A checked output with no value of its own starts as poison, so what is unwritten cannot pass.
  bool is_poisoned() const;
  // The same where it shares its buffer with inputs. Then only `restore` poisons it again.
  bool is_poisoned_by_reset() const;

  // The rest is for buffers and images. The padding is not read, and is written with zeros.
  const Array& initial() const { return initial_; }
  Array read() const;
  void write(const Array& values) const;

  // Keeps a copy of the initial values on the device, so that `restore` is quick.
  void keep_copy();
  void restore() const;

 private:
  bool starts_as_poison() const;
  std::size_t own_bytes() const { return operand_.room * operand_.type.bytes(); }
  void make_buffer(const std::deque<DeviceOperand>& earlier);
  void make_image();

  const State& state_;
  const Operand& operand_;
  Array initial_;
  std::shared_ptr<const Buffer<char>> buffer_;
  std::optional<Buffer<char>> copy_;
  std::unique_ptr<kerf_image, void (*)(kerf_image*)> image_;
  kerf_sampler sampler_;
};

// A step, built and bound to its arguments.
class BuiltCall {
 public:
  // With no operands it is only compiled, and cannot be called.
  BuiltCall(const State& state, const Call& call, const Instance& instance, const Scope& scope,
            const std::deque<DeviceOperand>& device_operands);

  // Enqueues it, and allocates nothing.
  void operator()() const;

 private:
  Grid grid_;
  std::vector<kerf_arg> arguments_;
  std::optional<sdk::Kernel> kernel_;
  std::optional<transform::Pipeline> pipeline_;
};

// It asks the driver once in a run for each source. `state` must outlive it.
AskDevice asking(const State& state);

// A warning of the first array that has another type than this device gives its parameter; or
// nothing. Throws Error if the kernel would then run past the array's end.
std::string check_device_types(const Instance& instance, const Scope& scope, const AskDevice& ask);

}  // namespace kerf::suite
