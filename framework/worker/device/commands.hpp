// Where a measurement gets the device's times: from a queue that stamps its own commands, or from a
// tracer that sees those of the whole process.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "base/launch.hpp"

namespace kerf {

// Handles may be destroyed while commands that use them are still queued.
class Handle {
 public:
  Handle() = default;
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;
  virtual ~Handle() = default;
};

// A command's profiling stamps, exactly as the device gave them; zero if it gave none.
struct Stamps {
  std::uint64_t start_ns = 0;
  std::uint64_t end_ns = 0;
};

// How a kernel was dispatched. What is not known is 0.
struct Dispatch {
  std::uint64_t groups = 0;
  std::uint64_t group_size = 0;
  std::uint64_t registers = 0;    // of one work-item
  std::uint64_t local_bytes = 0;  // of one group
};

// Nothing is known if the driver chooses: `local` is then null, or zeros.
Dispatch groups_of(std::size_t dimensions, const std::size_t* global, const std::size_t* local);

// What a command is: a kernel, a transfer, or a library's work. Its address is its identity.
struct Label {
  std::string name;
  bool is_bracket = false;
  Dispatch call;  // the latest, if it is a kernel
};

// No kernel can have these names.
inline const Label fill_label{"(fill)"};
inline const Label write_label{"(write)"};
inline const Label read_label{"(read)"};
inline const Label map_label{"(map)"};
inline const Label copy_label{"(copy)"};

class CommandSource : public Handle {
 public:
  // Keeps the commands that follow from starting before the next `wait`, wherever the host's pace
  // would otherwise show in their stamps. The hold ends by itself after `limit`, since the host may
  // be waiting for the device in a way that the queue cannot see.
  virtual void hold(std::chrono::nanoseconds /*limit*/) {}

  // After `wait`: whether a hold has ended by itself since the last call.
  virtual bool take_hold_timeout() { return false; }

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

// The clock that all tracers bring their stamps to.
inline std::uint64_t steady_ns() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

// The time that at least one of the intervals covers.
double covered_ns(std::vector<Stamps> intervals);

// The commands that a tracer has seen, on any queue, stream or card. They may overlap.
struct Trace {
  std::vector<Stamps> stamps;        // by steady_ns; a lost command has zeros
  std::vector<const Label*> labels;  // which live as long as the tracer
  double waited_ns = 0;              // by the program, for the device
  // The end of the call, which is a wait too as far as the calling thread slept.
  double woken_tail_ns = 0;
  Clock clock = Clock::device;  // `records` if a driver's activity records gave any of them
};

// Throws if a callback has issued more commands than kerf keeps stamps for.
void check_command_count(std::size_t count);

class Tracer : public CommandSource {
 public:
  // It traces from the first `start` to the last `stop`. Throws Error with the cause.
  void start() {
    if (users_ == 0) begin();
    ++users_;
  }
  void stop() {
    if (--users_ == 0) end();
  }

  std::span<const Stamps> collect() final {
    trace_ = {};
    collect_into(trace_);
    check_command_count(trace_.stamps.size());
    return trace_.stamps;
  }

  // Of the last `collect`.
  const Trace& trace() const { return trace_; }

  virtual void collect_into(Trace& trace) = 0;

  // While it sees no commands it costs the host as little as it can, and still waits for them.
  virtual void see_commands(bool /*wanted*/) {}

 private:
  virtual void begin() = 0;
  virtual void end() noexcept = 0;

  int users_ = 0;
  Trace trace_;
};

// Keeps a tracer on.
class Tracing : public Handle {
 public:
  explicit Tracing(Tracer& tracer) : tracer_(tracer) { tracer.start(); }
  ~Tracing() override { tracer_.stop(); }

 private:
  Tracer& tracer_;
};

}  // namespace kerf
