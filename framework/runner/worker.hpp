// One worker process, as kerf supervises it.
#pragma once

#include <stdexcept>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "core/quantity.hpp"
#include "core/status.hpp"
#include "system/descriptor.hpp"
#include "system/environment.hpp"
#include "system/process.hpp"
#include "wire/frames.hpp"
#include "wire/messages.hpp"
#include "wire/phase_page.hpp"

namespace kerf {

struct WorkerOptions {
  Environment environment;
  // Its output goes straight to kerf's stderr, and is not kept.
  bool show_output = false;
  // A command to start it under, such as `gdb --args`. It then gets the terminal too.
  std::vector<std::string> wrapper;
  int shelf = -1;  // the descriptor of what launches keep for later ones
};

// A worker died, hung, refused an order or sent nonsense. It takes no further order.
class WorkerFault : public std::runtime_error {
 public:
  WorkerFault(Status ending, const std::string& message, std::string last_output, bool unkillable)
      : std::runtime_error(message),
        status(ending),
        output(std::move(last_output)),
        stuck(unkillable) {}

  Status status;
  std::string output;
  bool stuck;  // it outlived SIGKILL, and may still hold the device
};

// The time that a worker may take over several orders. Only waits for that worker count.
struct Allowance {
  Nanoseconds limit;
  Nanoseconds used{};
};

class Worker {
 public:
  explicit Worker(const WorkerOptions& options);
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker() { retire(); }

  // Sends an order and returns at once, so that several workers can be busy together.
  void post(const Order& order);

  // Never returns a Refusal. Throws WorkerFault or Interrupted, and has then killed the worker.
  Reply await(Allowance& allowance);

  template <class Expected>
  Expected await_a(Allowance& allowance) {
    Reply reply = await(allowance);
    if (!std::holds_alternative<Expected>(reply)) reject("an answer to another order");
    return std::get<Expected>(std::move(reply));
  }

  template <class Expected>
  Expected ask_for(const Order& order, Allowance& allowance) {
    post(order);
    return await_a<Expected>(allowance);
  }

  [[noreturn]] void reject(const std::string& what_it_sent);

  // The end of what it has printed since the last call.
  std::string take_output();

  bool has_ended() { return process_.wait({}).has_value(); }

  // Tells it to exit, and does not wait.
  void dismiss() { socket_.close(); }

  // Lets it exit, or else kills it. False if it is stuck.
  bool retire();

 private:
  Worker(const WorkerOptions& options, Link socket, Link output);

  // Waits a short while for something to happen, and takes in what has arrived.
  void pump();
  void send_some();
  bool read_output();
  [[noreturn]] void fail(Status status, const std::string& message);

  PhasePage phase_;
  Descriptor socket_;
  Descriptor output_;
  bool wrapped_;
  Process process_;
  FrameReader frames_;
  std::string unsent_;
  std::string tail_;
};

}  // namespace kerf
