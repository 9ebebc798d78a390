#include "worker/device/cuda/timeline.hpp"

#include <array>
#include <atomic>
#include <cmath>

namespace kerf::cuda {
namespace {

// The driver blocks the host once about a thousand entries wait in a stream, and a command
// is three. So a long `run` is held piece by piece.
constexpr std::size_t most_commands_in_hold = 128;

}  // namespace

Timeline::Timeline(const Api& api, void* hold_kernel) : api_(api), hold_kernel_(hold_kernel) {
  constexpr unsigned apart_from_default_stream = 1;
  constexpr unsigned seen_by_device = 2;
  api.check(api.create_stream(&stream_, apart_from_default_stream), "making a stream");
  void* flags = nullptr;
  api.check(api.allocate_host(&flags, sizeof(Flags), seen_by_device), "making pinned memory");
  api.check(api.mapped_pointer(&flags_on_device_, flags, 0), "mapping pinned memory");
  flags_ = new (flags) Flags{};
}

void* Timeline::record() {
  if (events_used_ == events_.size()) {
    void* made = nullptr;
    api_.check(api_.create_event(&made, 0), "making an event");
    events_.push_back(made);
  }
  void* event = events_[events_used_++];
  api_.check(api_.record_event(event, stream_), "recording an event");
  return event;
}

void Timeline::begin_command(bool may_wait) {
  if (is_traced()) return;
  if (may_wait) {
    release_hold();
  } else if (hold_limit_ && !closed_) {
    begin_hold();
  }
  start_ = record();
}

void Timeline::end_command() {
  if (is_traced()) return;
  adopt(start_, record());
  if (++commands_in_hold_ == most_commands_in_hold) release_hold();
}

void Timeline::adopt(void* start, void* end) {
  if (is_traced()) return;
  commands_.emplace_back(start, end);
  check_command_count(commands_.size());
}

void Timeline::hold(std::chrono::nanoseconds limit) {
  hold_limit_ = limit;
  begin_hold();
}

void Timeline::begin_hold() {
  auto limit_ns = static_cast<std::uint64_t>(hold_limit_->count());
  ++ticket_;
  std::array<void*, 3> arguments{&flags_on_device_, &ticket_, &limit_ns};
  api_.check(api_.launch(hold_kernel_, 1, 1, 1, 1, 1, 1, 0, stream_, arguments.data(), nullptr),
             "holding the stream back");
  closed_ = true;
  commands_in_hold_ = 0;
}

void Timeline::release_hold() {
  std::atomic_thread_fence(std::memory_order_seq_cst);
  flags_->ticket = ticket_;
  closed_ = false;
}

// For the whole context, so that work on any other stream is in the wall time too.
void Timeline::wait() {
  hold_limit_.reset();
  release_hold();
  api_.check(api_.synchronize(), "waiting for the device");
}

bool Timeline::take_hold_timeout() {
  const bool timed_out = flags_->timed_out != 0;
  flags_->timed_out = 0;
  return timed_out;
}

std::int64_t Timeline::between(void* earlier, void* later) const {
  float milliseconds = 0;
  api_.check(api_.elapsed_time(&milliseconds, earlier, later), "reading the time between events");
  return std::llround(double{milliseconds} * 1e6);
}

std::span<const Stamps> Timeline::collect() {
  const auto commands = std::exchange(commands_, {});
  commands_.reserve(commands.size());
  events_used_ = 0;
  stamps_.clear();
  // CUDA gives only differences, as floats, so each is taken from the nearest event. They are added
  // to an origin that leaves room for events that were handed over out of order.
  std::int64_t time = std::int64_t{1} << 50;
  void* last = nullptr;
  for (const auto& [start, end] : commands) {
    const std::int64_t start_ns = time + (last == nullptr ? 0 : between(last, start));
    time = start_ns + between(start, end);
    stamps_.push_back({static_cast<std::uint64_t>(start_ns), static_cast<std::uint64_t>(time)});
    last = end;
  }
  return stamps_;
}

}  // namespace kerf::cuda
