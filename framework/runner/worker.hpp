// A worker as the runner sees it: it takes orders and replies. A test can script one.
#pragma once

#include <functional>
#include <memory>
#include <stdexcept>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "base/quantity.hpp"
#include "base/system/process.hpp"
#include "runner/wire/messages.hpp"

namespace kerf {

struct WorkerOptions {
  Environment environment;
  // Its output goes straight to the caller's stderr, and is not kept.
  bool show_output = false;
  // A command to start it under, such as `gdb --args`. It then gets the terminal too.
  std::vector<std::string> wrapper;
  int run_cache = -1;  // the descriptor of what launches keep for later ones
  std::string folder;  // where it starts, if not here
};

// A worker died, hung, refused an order or sent nonsense. It takes no further order.
struct WorkerFault : std::runtime_error {
  WorkerFault(Status ending, const std::string& message, std::string last_output = {},
              const std::string& advice = {})
      : std::runtime_error(message + advice),
        status(ending),
        brief(message),
        output(std::move(last_output)) {}

  Status status;
  std::string brief;  // the message without its advice
  std::string output;
  Failure failure = Failure::other;
  bool stuck = false;  // it outlived SIGKILL, and may still hold the device
};

inline constexpr const char* timeout_advice = "; if it needs longer, raise --timeout";

// The time that a worker may take over several orders. Only waits for that worker count.
struct Allowance {
  Nanoseconds limit;
  Nanoseconds used{};
};

class Worker {
 public:
  virtual ~Worker() = default;

  // Sends an order and returns at once, so that several workers can be busy together.
  virtual void post(const Order& order) = 0;

  // Never returns a Refusal. Throws WorkerFault or Cancelled, and has then killed the worker.
  virtual Reply await(Allowance& allowance) = 0;

  // Kills it, and throws WorkerFault.
  virtual void reject(const std::string& what_it_sent) = 0;

  // The end of what it has printed since the last call.
  virtual std::string take_output() = 0;

  virtual bool has_ended() = 0;

  // Tells it to exit, and does not wait.
  virtual void dismiss() = 0;

  // Lets it exit, or else kills it. False if it is stuck.
  virtual bool retire() = 0;

  // A driver's records have been on in it, which leaves its launches of kernels slower for good.
  bool is_traced = false;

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
};

using StartWorker = std::function<std::unique_ptr<Worker>(const WorkerOptions&)>;

// Starts each worker as a kerf-worker process. `caller` must outlive them.
StartWorker worker_processes(const Caller& caller);

// The same with another program that serves orders, and another way to start it.
using StartChild = std::function<std::unique_ptr<Child>(const Command&)>;
StartWorker worker_processes(const Caller& caller, const std::vector<std::string>& program,
                             const StartChild& start);

}  // namespace kerf
