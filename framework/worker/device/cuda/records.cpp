#include "worker/device/cuda/records.hpp"

#include <boost/core/demangle.hpp>

#include <algorithm>
#include <cstring>
#include <regex>
#include <string_view>

#include "base/text.hpp"
#include "worker/compile/translation.hpp"

namespace kerf::cuda {
namespace {

// Records only grow at their ends, and have had these first fields since CUDA 9.
struct CallRecord {
  RecordKind kind;
  std::uint32_t function;
  std::uint64_t start;
  std::uint64_t end;
  std::uint32_t process;
  std::uint32_t thread;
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

std::array<std::size_t, 3> sizes_of(const std::uint32_t (&sizes)[3]) {
  return {sizes[0], sizes[1], sizes[2]};
}

// Without the namespaces that say nothing, or that hold a library's version and targets.
std::string lasting_name(const std::string& name) {
  // Never destroyed, as the last records come during the exit.
  static const auto& passing =
      *new std::regex(R"(\(anonymous namespace\)::|at::native::|\b(CUB_|THRUST_|_V_)[0-9]\w*::)");
  return std::regex_replace(name, passing, "");
}

// Without its return type and parameters: "fill<float>".
std::string kernel_name(const char* symbol) {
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
  return name;
}

}  // namespace

void Records::read(const std::byte* record) {
  using enum RecordKind;
  const auto kind = record_at<RecordKind>(record);
  if (kind == kernel) {
    const auto own = record_at<KernelRecord>(record);
    const Dispatch call{volume(own.grid), volume(own.block), own.registers,
                        std::uint64_t{own.static_shared} + own.dynamic_shared};
    // A kernel that has launched others is complete only when those are.
    const Stamps stamps{own.start, std::max(own.end, own.completed)};
    const Label& label = label_of(own.name == nullptr ? "(unnamed)" : own.name, call);
    if (sink) return sink({stamps, label.name, sizes_of(own.grid), sizes_of(own.block), call});
    add(stamps, label, own.device);
  } else if (kind == driver_call || kind == runtime_call) {
    if (!sink) read_call(record);
  } else if (kind == copy || kind == fill || kind == copy_between_cards) {
    const auto transfer = record_at<TransferRecord>(record);
    if (sink) return sink({{transfer.start, transfer.end}});
    add({transfer.start, transfer.end}, transfer_label(transfer), transfer.device);
  }
}

void Records::read_call(const std::byte* bytes) {
  const auto call = record_at<CallRecord>(bytes);
  const char* name = nullptr;
  if (name_of_function(call.kind == RecordKind::driver_call ? 1 : 2, call.function, &name) != 0)
    return;
  using enum Call::Kind;
  for (const auto& [word, kind] : {std::pair{"Synchronize", wait},
                                   {"Memcpy", copy},
                                   {"GraphLaunch", graph},
                                   {"HostFunc", callback},
                                   {"AddCallback", callback},
                                   {"Launch", launch},
                                   {"Memset", launch}}) {
    if (std::strstr(name, word) != nullptr)
      return calls_.push_back({{call.start, call.end}, call.thread, kind});
  }
}

void Records::add(Stamps command, const Label& label, std::uint32_t card) {
  stamps_.push_back(command);
  labels_.push_back(&label);
  cards_.insert(static_cast<int>(card));
}

void Records::note_dropped() {
  static const Label dropped{"(dropped)"};
  stamps_.emplace_back();
  labels_.push_back(&dropped);
}

void Records::clear() {
  stamps_.clear();
  labels_.clear();
  calls_.clear();
  cards_.clear();
}

const Label& Records::label_of(const char* symbol, const Dispatch& call) {
  auto found = kernels_.find(std::string_view(symbol));
  if (found == kernels_.end()) {
    constexpr std::size_t longest = 200;
    const std::string name = kernel_name(symbol);
    found =
        kernels_.emplace(symbol, Label{sink ? lasting_name(name) : shortened(name, longest)}).first;
  }
  found->second.call = call;
  return found->second;
}

void Records::add_waits(Trace& trace, std::uint64_t issued_ns) const {
  using enum Call::Kind;
  const auto own_wait = std::ranges::find_if(calls_, [&](const Call& each) {
    return each.kind == wait && each.time.start_ns >= issued_ns;
  });
  if (own_wait == calls_.end() || stamps_.empty()) return;
  std::vector<std::uint64_t> host_copy_ends;
  for (std::size_t at = 0; at < stamps_.size(); ++at) {
    if (labels_[at] == &read_label || labels_[at] == &write_label)
      host_copy_ends.push_back(stamps_[at].end_ns);
  }
  std::ranges::sort(host_copy_ends);
  // A copy from or to ordinary memory may return only when it is done.
  const auto has_blocked = [&](const Call& call) {
    const auto end = std::ranges::lower_bound(host_copy_ends, call.time.start_ns);
    return call.kind == copy && end != host_copy_ends.end() && *end <= call.time.end_ns;
  };
  std::vector<Stamps> waits;
  std::vector<Stamps> graphs;
  std::uint64_t submitted_ns = 0;
  bool can_be_woken = false;
  for (const Call& call : calls_) {
    if (call.time.start_ns >= issued_ns) continue;
    if (call.kind != wait) submitted_ns = std::max(submitted_ns, call.time.end_ns);
    if (call.kind == graph) graphs.push_back(call.time);
    const bool is_own = call.thread == own_wait->thread;
    if (is_own && (call.kind == wait || has_blocked(call))) waits.push_back(call.time);
    can_be_woken |= call.kind == callback || (call.kind == wait && !is_own);
  }
  // A program may also wait in no call of its own: it polls, or as JAX does, sleeps until another
  // thread wakes it. Polling shows in a return that follows the last command's end sooner than that
  // end followed the last launch.
  constexpr std::uint64_t shortest_ns = 20'000;
  const std::uint64_t done_ns = std::ranges::max(stamps_, {}, &Stamps::end_ns).end_ns;
  if (submitted_ns != 0 && done_ns <= issued_ns && submitted_ns < issued_ns) {
    if (done_ns > submitted_ns + shortest_ns && issued_ns - done_ns < done_ns - submitted_ns) {
      waits.push_back({submitted_ns, issued_ns});
    } else if (can_be_woken && waits.empty()) {
      trace.woken_tail_ns = static_cast<double>(issued_ns - submitted_ns);
    }
  }
  // Nearly all of a traced graph launch is CUPTI's own work, which shortens the wait after it.
  if (!waits.empty()) waits.insert(waits.end(), graphs.begin(), graphs.end());
  trace.waited_ns += covered_ns(std::move(waits));
}

// CUPTI has brought the stamps of all cards to one clock.
void Records::move_into(Trace& trace, std::uint64_t issued_ns) {
  add_waits(trace, issued_ns);
  if (!stamps_.empty()) trace.clock = Clock::records;
  trace.stamps.insert(trace.stamps.end(), stamps_.begin(), stamps_.end());
  trace.labels.insert(trace.labels.end(), labels_.begin(), labels_.end());
  stamps_.clear();
  labels_.clear();
  calls_.clear();
}

}  // namespace kerf::cuda
