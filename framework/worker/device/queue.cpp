#include "worker/device/queue.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>

#include "base/error.hpp"
#include "base/limits.hpp"
#include "base/quantity.hpp"
#include "base/text.hpp"
#include "sources/suite/parse/array.hpp"
#include "worker/device/backends.hpp"
#include "worker/device/commands.hpp"
#include "worker/device/cuda/driver.hpp"

namespace kerf {
namespace {

const char* describe(ArgumentKind kind) {
  constexpr std::array words{"a buffer", "local memory", "a value", "an image", "a sampler"};
  return words.at(static_cast<std::size_t>(kind));
}

const char* describe(NumberKind number) {
  return number == NumberKind::real ? "a floating-point value" : "an integer";
}

std::string declaration(const Parameter& parameter) {
  return trimmed(parameter.type + " " + parameter.name);
}

void check_argument(const Signature& signature, std::size_t index, const Argument& argument) {
  const auto refuse = [&](const auto& wanted, const auto& got) {
    throw CaseError(Status::failed, "{}: takes {}, but got {}", name_argument(signature, index),
                    wanted, got);
  };
  if (argument.kind == ArgumentKind::local && argument.bytes == 0) {
    refuse("at least one byte of local memory", "none");
  }
  const Parameter& parameter = signature.parameters[index];
  if (parameter.known && parameter.kind != argument.kind) {
    refuse(describe(parameter.kind), describe(argument.kind));
  }
  if (parameter.kind != ArgumentKind::value) return;
  const bool is_value = argument.kind == ArgumentKind::value;
  if (parameter.bytes != 0 && parameter.bytes != (is_value ? argument.bytes : sizeof(void*))) {
    refuse(counted(parameter.bytes, "byte"),
           is_value ? counted(argument.bytes, "byte") : describe(argument.kind));
  }
  if (parameter.number != NumberKind::unknown && argument.number != NumberKind::unknown &&
      parameter.number != argument.number) {
    refuse(describe(parameter.number), describe(argument.number));
  }
}

void check_required_group(const Signature& signature, const DispatchSize& shape) {
  const auto& required = signature.required_group;
  std::array<std::size_t, 3> local{1, 1, 1};
  std::copy_n(shape.local.begin(), shape.dimensions, local.begin());
  if (required[0] == 0 || local == required) return;
  throw CaseError(Status::failed, "kernel {}: its {} is {}x{}x{}, but the local size is {}x{}x{}",
                  signature.name,
                  signature.takes_values_last ? "local_size" : "reqd_work_group_size", required[0],
                  required[1], required[2], local[0], local[1], local[2]);
}

}  // namespace

void check_shape(const Signature& signature, const DispatchSize& shape) {
  const bool chosen = shape.local != std::array<std::size_t, 3>{};
  for (std::uint32_t axis = 0; axis < shape.dimensions; ++axis) {
    const std::size_t global = shape.global.at(axis);
    const std::size_t local = shape.local.at(axis);
    // From OpenCL 2.1 on, an empty grid succeeds, and would be timed as a very fast kernel.
    if (global == 0) throw CaseError(Status::failed, "kernel {}: global size is 0", signature.name);
    if (chosen && (local == 0 || global % local != 0)) {
      throw CaseError(Status::failed,
                      "kernel {}: global size {} is not a multiple of local size {}; round it up",
                      signature.name, global, local);
    }
  }
  check_group_size(signature, shape, signature.device_max_group_size);
  check_required_group(signature, shape);
  for (std::uint32_t axis = 0; axis < shape.dimensions; ++axis) {
    if (shape.local.at(axis) > signature.max_group_shape.at(axis)) {
      throw CaseError(Status::skipped,
                      "kernel {}: local size {} in dimension {} is above this device's limit of {}",
                      signature.name, shape.local.at(axis), axis,
                      signature.max_group_shape.at(axis));
    }
  }
}

std::string Queue::other_backend_in_use() const {
  for (const Backend& each : backend_table) {
    if (each.names.key != device().id.backend && each.names.has_host_tracer && each.is_in_use())
      return fmt::format("it uses {}", each.names.title);
  }
  return {};
}

void Queue::refuse_native_work() const {
  throw CaseError(Status::skipped, "on {}, kerf times only the commands that it issues itself",
                  backend_named(device().id.backend).names.title);
}

// GPU drivers misstate the cache: they report an inner one, or none.
MemorySystem likely_memory(const Device& device, MemorySystem stated) {
  constexpr std::uint64_t beyond_most_gpus = std::uint64_t{128} << 20;
  if (device.id.driver_family == nvidia_family) {
    if (const auto memory = cuda::memory_of(device.card)) return *memory;
  }
  const std::uint64_t least =
      device.type == DeviceType::cpu
          ? std::max({sysconf(_SC_LEVEL2_CACHE_SIZE), sysconf(_SC_LEVEL3_CACHE_SIZE), 1L << 22})
          : beyond_most_gpus;
  return {stated.bytes, std::max(stated.cache_bytes, least)};
}

std::vector<Metric> Queue::read_counters(const std::function<void()>& /*reset*/,
                                         const std::function<void()>& /*run*/) {
  throw Error("only the CUDA back end reads them; on an NVIDIA card, use --backend cuda");
}

void refuse_kernel_name(const std::string& name, const std::vector<std::string>& known) {
  throw CaseError(Status::failed, "the program has no kernel named '{}'; it has: {}", name,
                  known.empty() ? "none" : join(known, ", "));
}

double covered_ns(std::vector<Stamps> intervals) {
  std::ranges::sort(intervals, {}, &Stamps::start_ns);
  std::uint64_t covered = 0;
  std::uint64_t until = 0;
  for (const auto& [start, end] : intervals) {
    covered += end - std::min(end, std::max(start, until));
    until = std::max(until, end);
  }
  return static_cast<double>(covered);
}

Dispatch groups_of(std::size_t dimensions, const std::size_t* global, const std::size_t* local) {
  if (local == nullptr || local[0] == 0) return {};
  Dispatch call{1, 1};
  for (std::size_t at = 0; at < dimensions; ++at) {
    call.groups *= (global[at] + local[at] - 1) / std::max<std::size_t>(local[at], 1);
    call.group_size *= local[at];
  }
  return call;
}

void check_command_count(std::size_t count) {
  if (count <= limits::commands_in_callback) return;
  throw CaseError(Status::failed, "one callback issued more than the limit of {} commands",
                  limits::commands_in_callback);
}

Parameter value_parameter(const std::string& name, const std::string& type) {
  Parameter parameter{.known = true, .name = name, .type = type};
  if (type == "sampler_t") parameter.kind = ArgumentKind::sampler;
  const std::string spelled = type.starts_with("unsigned ") ? "u" + type.substr(9) : type;
  const auto known = suite::opencl_type(spelled);
  if (!known || known->kind == suite::DataType::Kind::bfloat || opencl_name(*known) != spelled)
    return parameter;
  parameter.bytes = known->bytes();
  // A half may come as the bits of one, in an integer.
  if (known->lanes == 1 && spelled != "half")
    parameter.number = known->is_integer() ? NumberKind::integer : NumberKind::real;
  return parameter;
}

void apply_required_group(const Signature& signature, DispatchSize& shape) {
  if (shape.local != std::array<std::size_t, 3>{}) return;
  std::copy_n(signature.required_group.begin(), shape.dimensions, shape.local.begin());
}

void check_group_size(const Signature& signature, const DispatchSize& shape, std::uint64_t most) {
  double size = 1;
  for (const std::size_t local : std::span(shape.local).first(shape.dimensions))
    size *= static_cast<double>(local);
  if (size <= static_cast<double>(most)) return;
  throw CaseError(Status::skipped,
                  "kernel {}: local size {:.0f} is above this kernel's limit of {}", signature.name,
                  size, signature.max_group_size);
}

std::string name_argument(const Signature& signature, std::size_t index) {
  const Parameter& parameter = signature.parameters[index];
  return fmt::format("kernel {}, argument {}{}", signature.name, index,
                     parameter.known ? fmt::format(" ({})", declaration(parameter)) : "");
}

void check_call(const Signature& signature, const DispatchSize& shape,
                std::span<const Argument> arguments) {
  if (arguments.size() != signature.parameters.size()) {
    std::vector<std::string> names;
    for (const Parameter& parameter : signature.parameters) {
      if (parameter.known) names.push_back(declaration(parameter));
    }
    throw CaseError(Status::failed, "kernel {}({}) takes {}, but got {}", signature.name,
                    join(names, ", "), counted(signature.parameters.size(), "argument"),
                    arguments.size());
  }
  auto local_bytes = static_cast<double>(shape.unnamed_local_bytes);
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    const Argument& argument = arguments[index];
    check_argument(signature, index, argument);
    if (argument.kind == ArgumentKind::local) local_bytes += static_cast<double>(argument.bytes);
  }
  check_shape(signature, shape);
  check_local_bytes(signature, local_bytes);
}

void check_local_bytes(const Signature& signature, double bytes) {
  const auto free = static_cast<double>(signature.free_local_bytes);
  if (bytes <= free) return;
  throw CaseError(Status::skipped, "kernel {}: needs {} of local memory, and {} is free",
                  signature.name, format_bytes(bytes), format_bytes(free));
}

}  // namespace kerf
