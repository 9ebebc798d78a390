// A stream whose commands lie between events, and which can be held back while they are enqueued.
// An event is stamped when the stream reaches it. So on an idle stream a command's time would
// begin at once, and hold all that the host then takes to enqueue it.
#pragma once

#include <chrono>
#include <cstddef>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "worker/device/cuda/api.hpp"
#include "worker/device/queue.hpp"

namespace kerf::cuda {

// It lasts as long as its context, which frees its stream and events.
class Timeline {
 public:
  // `hold_kernel` is the one in support.cu.
  Timeline(const Api& api, void* hold_kernel);

  void* stream() const { return stream_; }

  // `may_wait` marks a command whose enqueueing can wait for the stream, which is then not held.
  void begin_command(bool may_wait = false);
  void end_command();
  void adopt(void* start, void* end);

  // While that is on, commands get no events, which would only cost time.
  void give_way_to(const Tracer& tracer) { tracer_ = &tracer; }

  void hold(std::chrono::nanoseconds limit);
  bool take_hold_timeout();

  void wait();
  std::span<const Stamps> collect();

 private:
  struct Flags {
    unsigned ticket;
    unsigned timed_out;
  };

  bool is_traced() const { return tracer_ != nullptr && tracer_->is_on(); }
  void* record();
  void begin_hold();
  void release_hold();
  std::int64_t between(void* earlier, void* later) const;

  const Api& api_;
  void* hold_kernel_;
  const Tracer* tracer_ = nullptr;
  void* stream_ = nullptr;
  volatile Flags* flags_ = nullptr;  // in host memory that the device sees
  Pointer flags_on_device_ = 0;
  unsigned ticket_ = 0;
  std::optional<std::chrono::nanoseconds> hold_limit_;  // until the next wait
  bool closed_ = false;
  std::size_t commands_in_hold_ = 0;

  std::vector<void*> events_;
  std::size_t events_used_ = 0;
  void* start_ = nullptr;
  std::vector<std::pair<void*, void*>> commands_;
  std::vector<Stamps> stamps_;
};

}  // namespace kerf::cuda
