#include "worker/device/cuda/records.hpp"

#include <boost/core/demangle.hpp>

#include <cstring>
#include <utility>

#include "base/text.hpp"
#include "worker/compile/translation.hpp"

namespace kerf::cuda {
namespace {

// Records only grow at their ends, and have had these first fields since CUDA 9.
struct WaitRecord {
  RecordKind kind;
  std::uint32_t type;
  std::uint64_t start;
  std::uint64_t end;
};

// Of a copy or a fill.
struct TransferRecord {
  RecordKind kind;
  std::uint8_t direction;
  std::uint64_t bytes;
  std::uint64_t start;
  std::uint64_t end;
  std::uint32_t device;
};

struct KernelRecord {
  RecordKind kind;
  std::uint16_t settings;
  std::uint16_t registers;
  std::uint64_t cache_settings;
  std::uint64_t start;
  std::uint64_t end;
  std::uint64_t completed;
  std::uint32_t device;
  std::uint32_t context;
  std::uint32_t stream;
  std::uint32_t grid[3];
  std::uint32_t block[3];
  std::uint32_t static_shared;
  std::uint32_t dynamic_shared;
  std::uint32_t local_memory[2];
  std::uint32_t correlation;
  std::int64_t grid_id;
  const char* name;
};

template <class Record>
Record record_at(const std::byte* bytes) {
  Record record;
  std::memcpy(&record, bytes, sizeof record);
  return record;
}

const Label& transfer_label(const TransferRecord& record) {
  if (record.kind == RecordKind::fill) return fill_label;
  // From the host to memory or to an array, and back.
  if (record.direction == 1 || record.direction == 3) return write_label;
  return record.direction == 2 || record.direction == 4 ? read_label : copy_label;
}

std::uint64_t volume(const std::uint32_t (&sizes)[3]) {
  return std::uint64_t{sizes[0]} * sizes[1] * sizes[2];
}

}  // namespace

std::string kernel_name(const char* symbol) {
  constexpr std::size_t longest = 200;
  std::string name = symbol;
  // Any other is plain C, and `f` would be read as the type float.
  if (name.starts_with("_Z")) name = boost::core::demangle(symbol);
  if (name.starts_with("void ")) name.erase(0, 5);
  if (name.starts_with("kerf_cl::")) name = compile::in_opencl_terms(name);
  for (int depth = 0; name.ends_with(')') || (depth > 0 && !name.empty()); name.pop_back()) {
    depth += static_cast<int>(name.back() == ')') - static_cast<int>(name.back() == '(');
  }
  // numba's tags are hashes, which differ between its versions.
  for (std::size_t tag = name.find("[abi:"); tag != std::string::npos; tag = name.find("[abi:"))
    name.erase(tag, name.find(']', tag) - tag + 1);
  return shortened(name, longest);
}

const Label& Records::label_of(const char* symbol, const Dispatch& call) {
  auto found = kernels_.find(std::string_view(symbol));
  if (found == kernels_.end()) found = kernels_.emplace(symbol, Label{kernel_name(symbol)}).first;
  found->second.call = call;
  return found->second;
}

void Records::read(const std::byte* record) {
  const auto kind = record_at<RecordKind>(record);
  if (kind == RecordKind::kernel) {
    const auto kernel = record_at<KernelRecord>(record);
    const Dispatch call{volume(kernel.grid), volume(kernel.block), kernel.registers,
                        std::uint64_t{kernel.static_shared} + kernel.dynamic_shared};
    by_device_[kernel.device].emplace_back(
        Stamps{kernel.start, kernel.end},
        &label_of(kernel.name == nullptr ? "(unnamed)" : kernel.name, call));
  } else if (kind == RecordKind::wait) {
    const auto wait = record_at<WaitRecord>(record);
    waits_.push_back({wait.start, wait.end});
  } else if (kind == RecordKind::copy || kind == RecordKind::fill ||
             kind == RecordKind::copy_between_cards) {
    const auto transfer = record_at<TransferRecord>(record);
    by_device_[transfer.device].emplace_back(Stamps{transfer.start, transfer.end},
                                             &transfer_label(transfer));
  }
}

void Records::clear() {
  by_device_.clear();
  waits_.clear();
  dropped_ = false;
}

void Records::move_into(Trace& trace, std::uint64_t end_ns) {
  static const Label dropped{"(dropped)"};
  for (const auto& [start, end] : std::exchange(waits_, {})) {
    if (start < end_ns && end > start) trace.waited_ns += static_cast<double>(end - start);
  }
  auto by_device = std::exchange(by_device_, {});
  if (std::exchange(dropped_, false)) by_device[0].emplace_back(Stamps{}, &dropped);
  if (!by_device.empty()) trace.clock = Clock::records;
  for (auto& entry : by_device) trace.add(std::move(entry.second));
}

}  // namespace kerf::cuda
