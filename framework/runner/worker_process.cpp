// A worker that is a kerf-worker process, as kerf supervises it.
#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "base/error.hpp"
#include "base/limits.hpp"
#include "base/spelling.hpp"
#include "base/system/supervision.hpp"
#include "base/text.hpp"
#include "runner/secrets.hpp"
#include "runner/wire/messages.hpp"
#include "runner/worker.hpp"

namespace kerf {
namespace {

using namespace std::chrono_literals;
using Steady = std::chrono::steady_clock;

constexpr auto longest_sleep = 100ms;

Command worker_command(const Caller& caller, const WorkerOptions& options,
                       const std::vector<std::string>& program, int socket, int output) {
  Command command{.arguments = program,
                  .environment = options.environment,
                  .descriptors = {{STDOUT_FILENO, output}, {STDERR_FILENO, output}},
                  .folder = options.folder,
                  .cancellation = caller.cancellation};
  // These would set the flags of the Google Benchmark inside the worker.
  std::erase_if(command.environment,
                [](const auto& entry) { return entry.first.starts_with("BENCHMARK_"); });
  if (options.show_output || !options.wrapper.empty()) show_output(command, options.wrapper);
  command.descriptors[worker_socket] = socket;
  if (options.run_cache >= 0) command.descriptors[worker_run_cache] = options.run_cache;
  return command;
}

class WorkerProcess final : public Worker {
 public:
  WorkerProcess(const Caller& caller, const WorkerOptions& options,
                const std::vector<std::string>& program, const StartChild& start,
                Link socket = make_socket_pair(), Link output = make_pipe())
      : cancellation_(caller.cancellation),
        environment_(options.environment),
        socket_(std::move(socket.ours)),
        output_(std::move(output.ours)),
        wrapped_(!options.wrapper.empty()),
        process_(start(
            worker_command(caller, options, program, socket.theirs.get(), output.theirs.get()))) {
    fcntl(socket_.get(), F_SETFL, O_NONBLOCK);
    fcntl(output_.get(), F_SETFL, O_NONBLOCK);
  }

  ~WorkerProcess() override { retire(); }

  void post(const Order& order) override {
    unsent_ = frame(encode(order));
    send_some();
  }

  Reply await(Allowance& allowance) override {
    for (bool ended = false;;) {
      const auto start = Steady::now();
      pump();
      // A far longer pause means that kerf itself was stopped, which is no fault of the worker's.
      allowance.used += std::min<Nanoseconds>(Steady::now() - start, 10 * longest_sleep);
      if (!wrapped_ && cancellation_.is_requested()) {
        process_->kill();
        throw Cancelled();
      }
      try {
        while (const auto message = frames_.next()) {
          Reply reply = decode_reply(*message);
          if (const auto* entered = std::get_if<Entered>(&reply)) {
            phase_ = entered->phase;
            continue;
          }
          if (const auto* refusal = std::get_if<Refusal>(&reply)) {
            fail(Status::failed, refusal->message, refusal->failure);
          }
          if (auto* outcome = std::get_if<LaunchOutcome>(&reply)) {
            hide_secrets(outcome->message, environment_);
            for (auto& entry : outcome->context) hide_secrets(entry.second, environment_);
            for (std::string& warning : outcome->warnings) hide_secrets(warning, environment_);
          }
          return reply;
        }
      } catch (const Error& error) {
        reject(fmt::format("something unreadable ({})", error.what()));
      }
      // Its exit counts one turn late, so that a reply sent just before it is still read.
      if (const auto exit = process_->wait(0s); exit && std::exchange(ended, true)) {
        fail(Status::crashed,
             fmt::format("the worker {} in {}", describe(*exit), to_string(phase_)));
      }
      if (!ended && !wrapped_ && allowance.used > allowance.limit) {
        fail(Status::timeout,
             fmt::format("still in {} after {}", to_string(phase_), format_time(allowance.limit)));
      }
    }
  }

  void reject(const std::string& what_it_sent) override {
    fail(Status::crashed,
         fmt::format("the worker sent {} in {}; does the plugin write to descriptor {}?",
                     what_it_sent, to_string(phase_), worker_socket));
  }

  std::string take_output() override {
    // Bounded, since a stray thread may print for ever.
    for (int turn = 0; turn < 32 && output_.is_open() && read_output();) ++turn;
    return valid_utf8(trimmed(std::exchange(tail_, {})));
  }

  bool has_ended() override { return process_->wait({}).has_value(); }
  void dismiss() override { socket_.close(); }

  bool retire() override {
    // An exit of its own lets a profiler inside it write its files.
    dismiss();
    const auto deadline = Steady::now() + (wrapped_ ? 24h : 2s);
    while (!process_->wait(10ms) && Steady::now() < deadline &&
           (wrapped_ || !cancellation_.is_requested())) {
      take_output();
    }
    return process_->kill();
  }

 private:
  // Waits a short while for something to happen, and takes in what has arrived.
  void pump() {
    const auto wanted = static_cast<short>(unsent_.empty() ? POLLIN : POLLIN | POLLOUT);
    std::array<pollfd, 2> watched{{{socket_.get(), wanted, 0}, {output_.get(), POLLIN, 0}}};
    // With the socket closed, the exit is about to follow.
    const auto sleep = socket_.is_open() ? longest_sleep : 2ms;
    poll(watched.data(), watched.size(), static_cast<int>(sleep.count()));
    if (watched[1].revents != 0) read_output();
    if ((watched[0].revents & POLLOUT) != 0) send_some();
    std::string received;
    if ((watched[0].revents & ~POLLOUT) != 0 && read_some(socket_, received))
      frames_.append(received);
  }

  void send_some() {
    if (!socket_.is_open()) return;
    const ssize_t count = send(socket_.get(), unsent_.data(), unsent_.size(), MSG_NOSIGNAL);
    if (count > 0) unsent_.erase(0, count);
  }

  bool read_output() {
    const bool any = read_some(output_, tail_);
    hide_secrets(tail_, environment_);  // before the cut, which could leave the end of one
    keep_end(tail_, limits::output_tail_bytes);
    return any;
  }

  [[noreturn]] void fail(Status status, std::string message, Failure failure = Failure::other) {
    hide_secrets(message, environment_);
    const bool stuck = !process_->kill();
    socket_.close();
    std::string advice = status == Status::timeout ? timeout_advice : "";
    if (stuck)
      advice += fmt::format("; process {} cannot be killed and is left behind", process_->id());
    WorkerFault fault(status, message, take_output(), advice);
    fault.failure = failure;
    fault.stuck = stuck;
    throw WorkerFault(fault);
  }

  Cancellation cancellation_;
  Environment environment_;
  Phase phase_ = Phase::start;
  Descriptor socket_;
  Descriptor output_;
  bool wrapped_;
  std::unique_ptr<Child> process_;
  FrameReader frames_;
  std::string unsent_;
  std::string tail_;
};

}  // namespace

StartWorker worker_processes(const Caller& caller, const std::vector<std::string>& program,
                             const StartChild& start) {
  return [&caller, program, start](const WorkerOptions& options) {
    return std::make_unique<WorkerProcess>(caller, options, program, start);
  };
}

StartWorker worker_processes(const Caller& caller) {
  return worker_processes(caller, {caller.prefix + "/bin/kerf-worker"}, [](const Command& command) {
    return std::make_unique<Process>(command);
  });
}

}  // namespace kerf
