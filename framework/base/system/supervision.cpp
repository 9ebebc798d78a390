#include "base/system/supervision.hpp"

#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/limits.hpp"
#include "base/system/descriptor.hpp"
#include "base/text.hpp"

namespace kerf {
namespace {

// Reads what either stream has within `timeout`. False if that was nothing.
bool read_streams(std::array<Link, 2>& pipes, Ending& ending, std::chrono::milliseconds timeout) {
  std::array<pollfd, 2> watched{
      {{pipes[0].ours.get(), POLLIN, 0}, {pipes[1].ours.get(), POLLIN, 0}}};
  if (poll(watched.data(), watched.size(), static_cast<int>(timeout.count())) <= 0) return false;
  for (const int stream : {0, 1}) {
    if (watched.at(stream).revents != 0)
      read_some(pipes.at(stream).ours, stream == 0 ? ending.out : ending.err);
  }
  return true;
}

}  // namespace

std::string Ending::output() const {
  std::string text;
  for (std::string stream : {trimmed(out), trimmed(err)}) {
    keep_end(stream, limits::output_tail_bytes / 2);
    text += "\n" + stream;
  }
  return valid_utf8(trimmed(text));
}

void show_output(Command& command, const std::vector<std::string>& wrapper) {
  command.arguments.insert(command.arguments.begin(), wrapper.begin(), wrapper.end());
  command.descriptors = {{STDOUT_FILENO, STDERR_FILENO}, {STDERR_FILENO, STDERR_FILENO}};
  command.own_group = wrapper.empty();
  if (!command.own_group) command.descriptors[STDIN_FILENO] = STDIN_FILENO;
}

Ending supervise(Command command, Nanoseconds timeout, std::size_t most_bytes) {
  using namespace std::chrono_literals;
  std::array pipes{make_pipe(), make_pipe()};
  command.descriptors.emplace(STDOUT_FILENO, pipes[0].theirs.get());
  command.descriptors.emplace(STDERR_FILENO, pipes[1].theirs.get());
  // On a busy machine a short program may have ended before this thread runs again.
  auto counted_until = std::chrono::steady_clock::now();
  Process process(command);
  for (Link& pipe : pipes) pipe.theirs.close();
  Ending ending;
  while (!ending.exit && (ending.taken <= timeout || !command.own_group)) {
    const bool listening = pipes[0].ours.is_open() || pipes[1].ours.is_open();
    if (listening) read_streams(pipes, ending, 100ms);
    ending.exit = process.wait(listening ? 0ms : 100ms);
    // A far longer pause means that kerf itself was stopped.
    const auto now = std::chrono::steady_clock::now();
    ending.taken += std::min<Nanoseconds>(now - std::exchange(counted_until, now), 1s);
    if (command.own_group) command.cancellation.check();
    if (ending.out.size() > 2 * most_bytes) ending.out_is_cut = keep_end(ending.out, most_bytes);
    if (ending.err.size() > 2 * most_bytes) keep_end(ending.err, most_bytes);
  }
  process.kill();
  // Bounded, since a process that it left behind may print for ever.
  for (int turn = 0; turn < 32 && read_streams(pipes, ending, 0ms);) ++turn;
  ending.out_is_cut = keep_end(ending.out, most_bytes) || ending.out_is_cut;
  return ending;
}

}  // namespace kerf
