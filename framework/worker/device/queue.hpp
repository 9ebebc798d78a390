// What a back end provides: a driver's devices, and on each memory, programs and an in-order queue
// that stamps its commands. Every failure of a queue is a CaseError: `skipped` if the device is too
// small for the request, else `failed`.
#pragma once

#include <algorithm>
#include <array>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/device.hpp"
#include "base/error.hpp"
#include "base/kernel.hpp"
#include "base/launch.hpp"
#include "worker/device/commands.hpp"

namespace kerf {

// This and EdgeMode count as the plugin ABI's enums do.
enum class ChannelType {
  float32,
  float16,
  int8,
  int16,
  int32,
  uint8,
  uint16,
  uint32,
  snorm8,
  snorm16,
  unorm8,
  unorm16
};

inline constexpr std::array<std::size_t, 12> channel_bytes{4, 2, 1, 2, 4, 1, 2, 4, 1, 2, 1, 2};

struct ImageLayout {
  std::uint32_t dimensions = 2;
  std::array<std::size_t, 3> extent{1, 1, 1};
  std::uint32_t channels = 4;  // 1, 2 or 4
  ChannelType type = ChannelType::float32;
};

enum class EdgeMode : std::uint8_t { clamp, border, repeat, mirror, none };

struct SamplerMode {
  EdgeMode edge = EdgeMode::clamp;
  bool linear = false;
  bool normalized = false;
  // NOLINTNEXTLINE(modernize-use-nullptr): there is no pointer
  auto operator<=>(const SamplerMode&) const = default;
};

class Memory : public Handle {};

// A position in device memory. The caller has checked every range.
struct Address {
  Memory* memory = nullptr;
  std::uint64_t offset = 0;
};

struct Argument {
  ArgumentKind kind = ArgumentKind::value;
  NumberKind number = NumberKind::unknown;
  Address address;              // of a buffer or an image
  const void* value = nullptr;  // of a value
  std::uint64_t bytes = 0;      // of a value, of local memory, or of a buffer from its address
  SamplerMode sampler;
};

struct DispatchSize {
  std::uint32_t dimensions = 1;
  std::array<std::size_t, 3> global{1, 1, 1};
  std::array<std::size_t, 3> local{};     // all 0: the driver chooses
  std::uint64_t unnamed_local_bytes = 0;  // see Signature
};

struct Signature {
  std::string name;
  std::vector<Parameter> parameters;
  std::uint64_t max_group_size = 0;  // as the driver states it for this kernel
  std::uint64_t device_max_group_size = 0;
  std::array<std::size_t, 3> max_group_shape{};
  std::uint64_t free_local_bytes = 0;  // what is left for arguments
  std::uint64_t own_local_bytes = 0;   // what the kernel declares
  bool local_is_unnamed =
      false;  // as in CUDA C++: a call gives its size, but no parameter takes it
  Resources resources;
  std::array<std::size_t, 3> required_group{};  // all 0 without reqd_work_group_size
  // As a shader does. A call may give them anywhere, so that one host code serves every language.
  bool takes_values_last = false;
};

class Kernel : public Handle {
 public:
  virtual const Signature& signature() const = 0;
};

// It must outlive its kernels.
class Program : public Handle {
 public:
  virtual std::unique_ptr<Kernel> kernel(const std::string& name) = 0;

  // What building it took when no cache had it, if that is known.
  virtual std::optional<double> compile_ns() const = 0;

  // The text of the module that has a kernel which was made; empty if the driver gives none.
  virtual std::string assembly(const std::string& kernel) const = 0;
};

// A back end's own handles.
struct NativeHandles {
  void* context = nullptr;
  void* queue = nullptr;
  void* device = nullptr;  // OpenCL's
  int device_number = 0;   // CUDA's
};

class Queue : public CommandSource {
 public:
  virtual const Device& device() const = 0;
  virtual const Capabilities& capabilities() const = 0;

  virtual std::unique_ptr<Memory> allocate(std::uint64_t bytes) = 0;
  virtual std::unique_ptr<Memory> allocate_image(const ImageLayout& layout) = 0;
  // The source is in a language that choose_language gives for the device.
  virtual std::unique_ptr<Program> build(const ProgramSource& source) = 0;

  // These enqueue one command each, and do not wait. A fill's pattern is 1 to 128 bytes, a
  // power of two that divides both offset and size. A dispatch has passed check_call.
  virtual void fill(Address to, std::uint64_t bytes, std::span<const std::byte> pattern) = 0;
  virtual void write(Address to, std::uint64_t bytes, const void* from) = 0;
  virtual void read(Address from, std::uint64_t bytes, void* to) = 0;
  virtual void copy(Address to, Address from, std::uint64_t bytes) = 0;
  virtual void enqueue_kernel(Kernel& kernel, const DispatchSize& shape,
                              std::span<const Argument> arguments) = 0;
  virtual void write_image(Memory& to, const void* from) = 0;
  virtual void read_image(Memory& from, void* to) = 0;

  // For work that others enqueue. A bracket is one command, and so is what `adopt` is given: an
  // OpenCL event as `start`, or two CUDA events. It returns false if that ran on another queue.
  // Where a back end leaves these out, the case is skipped.
  virtual NativeHandles native_handles() { refuse_native_work(); }
  virtual void* native_memory(Address /*address*/) { refuse_native_work(); }
  virtual void begin_bracket() { refuse_native_work(); }
  virtual void end_bracket() { refuse_native_work(); }
  virtual bool adopt(void* /*start*/, void* /*end*/) { refuse_native_work(); }

  // Commands get no stamps while this is set. Only a back end with activity records needs it.
  virtual void omit_stamps(bool /*omits*/) {}

  // It lives as long as the queue. Throws Error, with the remedy, if it cannot be had.
  virtual Tracer& tracer() { refuse_native_work(); }

  // Why the code that the tracer has just watched is not for this device; empty if it may be.
  virtual std::string why_for_another_device() { return {}; }

  // The hardware's counters over one `run`. Both callbacks are called several times, and must wait
  // for their commands. Throws Error, with the remedy, if there are no counters to be had.
  virtual std::vector<Metric> read_counters(const std::function<void()>& reset,
                                            const std::function<void()>& run);

 protected:
  // "it uses CUDA", if this process has started the driver of another back end; else empty.
  std::string other_backend_in_use() const;

 private:
  [[noreturn]] void refuse_native_work() const;
};

// Keeps a queue, which may be null, from stamping its commands, as that would only cost time.
class Unstamped : public Handle {
 public:
  explicit Unstamped(Queue* queue) : queue_(queue) {
    if (queue_ != nullptr) queue_->omit_stamps(true);
  }
  ~Unstamped() override {
    if (queue_ != nullptr) queue_->omit_stamps(false);
  }

 private:
  Queue* queue_;
};

// Sees the commands of those drivers of one back end that the calling program has started, and
// starts none itself.
class ProgramTracer : public Tracer {
 public:
  // Takes in the drivers that have been started since it began. True if it must see the program's
  // commands again in order to know their devices.
  virtual bool find_new_drivers() = 0;

  struct UsedDevice {
    Device device;
    TimerQuality timer;
    std::function<std::unique_ptr<Queue>()> open;  // a queue of kerf's own beside the program's
  };
  using Used = std::vector<UsedDevice>;

  // Adds the devices that have been used so far. `check` tests a queue's timer.
  virtual void add_devices(Used& used, const std::function<TimerQuality(Queue&)>& check) = 0;

  // A warning, if the program has commands that it cannot see; else empty.
  virtual std::string why_unseen() const { return {}; }
};

// The failure of Program::kernel.
[[noreturn]] void refuse_kernel_name(const std::string& name,
                                     const std::vector<std::string>& known);

class LoadedDriver : public Handle {
 public:
  virtual std::vector<Device> devices() const = 0;
  virtual std::unique_ptr<Queue> open(const DeviceId& id) const = 0;

  // What keeps the back end from using a device that is there, with the remedy; else empty.
  virtual std::string why_unusable() const { return {}; }
};

// What a driver states, with a cache that is large enough to be flushed by.
MemorySystem likely_memory(const Device& device, MemorySystem stated);

// A device with the driver's handle for it.
template <class Native>
struct Listed {
  Native handle;
  Device device;
};

// Orders devices by their cards, and numbers those that are equal in the rest of their identity.
template <class Native>
void number_equal_devices(std::vector<Listed<Native>>& listed) {
  std::stable_sort(listed.begin(), listed.end(), [](const auto& left, const auto& right) {
    return left.device.card < right.device.card;
  });
  std::map<std::string, int> counts;
  for (auto& each : listed) each.device.id.ordinal = ++counts[device_name(each.device.id)];
}

template <class Native>
const Listed<Native>& find_listed(const std::vector<Listed<Native>>& listed, const DeviceId& id) {
  for (const auto& each : listed) {
    if (each.device.id == id) return each;
  }
  throw Error("the driver no longer lists this device");
}

// Knows the size and kind of OpenCL C's scalar and vector types. Any other name, such as a
// typedef's, gives a parameter that accepts every value.
Parameter value_parameter(const std::string& name, const std::string& type);

// Gives a shape with no local size the one that the kernel requires, if any.
void apply_required_group(const Signature& signature, DispatchSize& shape);

// Drivers accept some wrong calls, and answer the rest with a bare error code, so this comes first.
// Throws a CaseError that names the kernel and the argument. It allocates only to throw.
void check_call(const Signature& signature, const DispatchSize& shape,
                std::span<const Argument> arguments);

// The part of that which concerns the grid.
void check_shape(const Signature& signature, const DispatchSize& shape);

// Throws `skipped` if a work-group has more than `most` work-items. check_call holds it only to the
// device's limit, since some drivers run groups far above the limit that they state for a kernel
// (rusticl 22.3 states 32). A back end checks the kernel's own once the driver has refused.
void check_group_size(const Signature& signature, const DispatchSize& shape, std::uint64_t most);

// Throws `skipped` if a call's local memory does not fit beside the kernel's own.
void check_local_bytes(const Signature& signature, double bytes);

// "kernel scale, argument 2 (float factor)"
std::string name_argument(const Signature& signature, std::size_t index);

}  // namespace kerf
