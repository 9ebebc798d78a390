// What a back end provides: memory, programs and an in-order queue that stamps its commands.
// Every failure is a CaseError: `skipped` if the device is too small for the request, else
// `failed`.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/device.hpp"

namespace kerf {

// Handles may be destroyed while commands that use them are still queued.
class Handle {
 public:
  Handle() = default;
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;
  virtual ~Handle() = default;
};

class Memory : public Handle {};

// A position in device memory. The caller has checked every range.
struct Address {
  Memory* memory = nullptr;
  std::uint64_t offset = 0;
};

enum class ArgumentKind { buffer, local, value };
enum class NumberKind { unknown, integer, real };

struct Argument {
  ArgumentKind kind = ArgumentKind::value;
  NumberKind number = NumberKind::unknown;
  Address address;              // of a buffer
  const void* value = nullptr;  // of a value
  std::uint64_t bytes = 0;      // of a value, or of local memory
};

struct Shape {
  std::uint32_t dimensions = 1;
  std::array<std::size_t, 3> global{1, 1, 1};
  std::array<std::size_t, 3> local{};  // all 0: the driver chooses
};

// One parameter of a kernel, as far as the driver tells.
struct Parameter {
  bool known = false;
  std::string name;
  std::string type;
  ArgumentKind kind = ArgumentKind::value;
  NumberKind number = NumberKind::unknown;
  std::uint64_t bytes = 0;  // of a value; 0 if unknown
};

struct Signature {
  std::string name;
  std::vector<Parameter> parameters;
  std::uint64_t max_group_size = 0;  // as the driver states it for this kernel
  std::uint64_t device_max_group_size = 0;
  std::array<std::size_t, 3> max_group_shape{};
  std::uint64_t free_local_bytes = 0;  // what is left for arguments
};

class Kernel : public Handle {
 public:
  virtual const Signature& signature() const = 0;
};

// It must outlive its kernels.
class Program : public Handle {
 public:
  virtual std::unique_ptr<Kernel> kernel(const std::string& name) = 0;
};

// A command's profiling stamps, exactly as the device gave them; zero if it gave none.
struct Stamps {
  std::uint64_t start_ns = 0;
  std::uint64_t end_ns = 0;
};

class Queue : public Handle {
 public:
  virtual const Device& device() const = 0;
  virtual const Capabilities& capabilities() const = 0;

  virtual std::unique_ptr<Memory> allocate(std::uint64_t bytes) = 0;
  virtual std::unique_ptr<Program> build(const std::string& source, const std::string& options) = 0;

  // These five enqueue one command each, and do not wait. A fill's pattern is 1 to 128 bytes, a
  // power of two that divides both offset and size. A launch has passed check_call.
  virtual void fill(Address to, std::uint64_t bytes, std::span<const std::byte> pattern) = 0;
  virtual void write(Address to, std::uint64_t bytes, const void* from) = 0;
  virtual void read(Address from, std::uint64_t bytes, void* to) = 0;
  virtual void copy(Address to, Address from, std::uint64_t bytes) = 0;
  virtual void launch(Kernel& kernel, const Shape& shape, std::span<const Argument> arguments) = 0;

  // Blocks until every command has ended.
  virtual void wait() = 0;

  // After `wait`: the stamps of the commands since the last call, valid until the next. It throws
  // if one of them failed, which `wait` alone may not report.
  virtual std::span<const Stamps> collect() = 0;

  void drain() {
    wait();
    collect();
  }
};

}  // namespace kerf
