#include "runner/worker.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>

#include "core/error.hpp"
#include "core/limits.hpp"
#include "core/spelling.hpp"
#include "core/text.hpp"
#include "system/files.hpp"
#include "system/interrupt.hpp"

namespace kerf {
namespace {

using namespace std::chrono_literals;
using Steady = std::chrono::steady_clock;

constexpr auto longest_sleep = 100ms;

Command worker_command(const WorkerOptions& options, int socket, int phase_page, int output) {
  Command command{.arguments = options.wrapper, .environment = options.environment};
  command.arguments.push_back(program_folder() / "kerf-worker");
  // These would set the flags of the Google Benchmark inside the worker.
  std::erase_if(command.environment,
                [](const auto& entry) { return entry.first.starts_with("BENCHMARK_"); });
  if (options.show_output) output = STDERR_FILENO;
  command.descriptors = {{STDOUT_FILENO, output},
                         {STDERR_FILENO, output},
                         {worker_socket, socket},
                         {worker_phase_page, phase_page}};
  if (options.shelf >= 0) command.descriptors[worker_shelf] = options.shelf;
  if (!options.wrapper.empty()) {
    command.descriptors[STDIN_FILENO] = STDIN_FILENO;
    command.own_group = false;
  }
  return command;
}

}  // namespace

Worker::Worker(const WorkerOptions& options) : Worker(options, make_socket_pair(), make_pipe()) {}

Worker::Worker(const WorkerOptions& options, Link socket, Link output)
    : socket_(std::move(socket.ours)),
      output_(std::move(output.ours)),
      wrapped_(!options.wrapper.empty()),
      process_(
          worker_command(options, socket.theirs.get(), phase_.descriptor(), output.theirs.get())) {
  fcntl(socket_.get(), F_SETFL, O_NONBLOCK);
  fcntl(output_.get(), F_SETFL, O_NONBLOCK);
}

void Worker::post(const Order& order) {
  unsent_ = frame(encode(order));
  send_some();
}

void Worker::send_some() {
  const ssize_t count = send(socket_.get(), unsent_.data(), unsent_.size(), MSG_NOSIGNAL);
  if (count > 0) unsent_.erase(0, count);
}

Reply Worker::await(Allowance& allowance) {
  for (bool ended = false;;) {
    const auto start = Steady::now();
    pump();
    // A far longer pause means that kerf itself was stopped, which is no fault of the worker's.
    allowance.used += std::min<Nanoseconds>(Steady::now() - start, 10 * longest_sleep);
    if (was_interrupted() && !wrapped_) {
      process_.kill();
      throw_if_interrupted();
    }
    try {
      if (const auto message = frames_.next()) {
        Reply reply = decode_reply(*message);
        if (const auto* refusal = std::get_if<Refusal>(&reply)) {
          fail(Status::failed, refusal->message);
        }
        return reply;
      }
    } catch (const Error& error) {
      reject(fmt::format("something unreadable ({})", error.what()));
    }
    // Its exit counts one turn late, so that a reply sent just before it is still read.
    if (const auto exit = process_.wait(0s); exit && std::exchange(ended, true)) {
      fail(Status::crashed,
           fmt::format("the worker {} in {}", describe(*exit), to_string(phase_.get())));
    }
    if (!ended && !wrapped_ && allowance.used > allowance.limit) {
      fail(Status::timeout, fmt::format("still in {} after {}; if it needs longer, raise --timeout",
                                        to_string(phase_.get()), format_time(allowance.limit)));
    }
  }
}

void Worker::pump() {
  const auto wanted = static_cast<short>(unsent_.empty() ? POLLIN : POLLIN | POLLOUT);
  std::array<pollfd, 2> watched{{{socket_.get(), wanted, 0}, {output_.get(), POLLIN, 0}}};
  // With the socket closed, the exit is about to follow.
  const auto sleep = socket_.is_open() ? longest_sleep : 2ms;
  poll(watched.data(), watched.size(), static_cast<int>(sleep.count()));
  if (watched[1].revents != 0) read_output();
  if ((watched[0].revents & POLLOUT) != 0) send_some();
  if ((watched[0].revents & ~POLLOUT) != 0) {
    std::array<char, 65536> block;
    const ssize_t count = read(socket_.get(), block.data(), block.size());
    if (count > 0) frames_.append({block.data(), static_cast<std::size_t>(count)});
    if (count == 0 || (count < 0 && errno != EAGAIN)) socket_.close();
  }
}

bool Worker::read_output() {
  std::array<char, 65536> block;
  const ssize_t count = read(output_.get(), block.data(), block.size());
  if (count == 0) output_.close();
  if (count <= 0) return false;
  tail_.append(block.data(), count);
  if (tail_.size() > limits::output_tail_bytes) {
    tail_.erase(0, tail_.size() - limits::output_tail_bytes);
  }
  return true;
}

std::string Worker::take_output() {
  // Bounded, since a stray thread may print for ever.
  for (int turn = 0; turn < 32 && output_.is_open() && read_output();) ++turn;
  return valid_utf8(trimmed(std::exchange(tail_, {})));
}

void Worker::reject(const std::string& what_it_sent) {
  fail(Status::crashed,
       fmt::format("the worker sent {} in {}; does the plugin write to descriptor {}?",
                   what_it_sent, to_string(phase_.get()), worker_socket));
}

void Worker::fail(Status status, const std::string& message) {
  const bool stuck = !process_.kill();
  socket_.close();
  throw WorkerFault(status,
                    stuck ? fmt::format("{}; process {} cannot be killed and is left behind",
                                        message, process_.id())
                          : message,
                    take_output(), stuck);
}

bool Worker::retire() {
  // An exit of its own lets a profiler inside it write its files.
  dismiss();
  const auto deadline = Steady::now() + (wrapped_ ? 24h : 2s);
  while (!process_.wait(10ms) && Steady::now() < deadline && (wrapped_ || !was_interrupted())) {
    take_output();
  }
  return process_.kill();
}

}  // namespace kerf
