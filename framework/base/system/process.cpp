#include "base/system/process.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <condition_variable>
#include <csignal>
#include <cstring>
#include <future>
#include <mutex>

#include "base/error.hpp"
#include "base/system/descriptor.hpp"

namespace kerf {
namespace {

using namespace std::chrono_literals;

std::vector<char*> pointers_to(const std::vector<std::string>& texts) {
  std::vector<char*> pointers;
  pointers.reserve(texts.size() + 1);
  for (const std::string& text : texts) pointers.push_back(const_cast<char*>(text.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

// The signal at a parent's death reaches the child alone, and not what a script has started. But
// when one end of a pipe closes, the system signals the owner of the other end, which can be a
// whole group. Only the parent keeps this pipe, and its death may close either end first.
void tie_group_to(const Link& kill_pipe) {
  for (const int end : {kill_pipe.ours.get(), kill_pipe.theirs.get()}) {
    fcntl(end, F_SETOWN, -getpid());
    fcntl(end, F_SETSIG, SIGKILL);
    fcntl(end, F_SETFL, O_ASYNC);
  }
}

// Runs in the child between fork and exec, and returns only on failure, with errno set.
void become(const Command& command, std::map<int, int>& descriptors, pid_t parent,
            const Link& kill_pipe, char* const* arguments, char* const* variables) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) return;  // the parent died before that took hold
  if (command.own_group && setpgid(0, 0) == 0) tie_group_to(kill_pipe);
  for (const int ignored : {SIGPIPE, SIGXFSZ}) std::signal(ignored, SIG_DFL);
  // Copies above every target first, so that placing one cannot close the source of another.
  const int above = descriptors.rbegin()->first + 1;
  for (auto& [target, source] : descriptors) source = fcntl(source, F_DUPFD_CLOEXEC, above);
  for (const auto& [target, source] : descriptors) {
    if (dup2(source, target) < 0) return;
  }
  if (!command.folder.empty() && chdir(command.folder.c_str()) != 0) return;
  execvpe(arguments[0], arguments, variables);
}

}  // namespace

std::string describe(const Exit& exit) {
  if (exit.signal == 0) return fmt::format("exited with code {}", exit.code);
  const char* name = sigabbrev_np(exit.signal);
  if (name == nullptr) return fmt::format("died of signal {}", exit.signal);
  return fmt::format("died of signal {} (SIG{}, {})", exit.signal, name, sigdescr_np(exit.signal));
}

Process::Process(const Command& command)
    : Child(command.cancellation), own_group_(command.own_group) {
  struct sigaction on_exit {};
  sigaction(SIGCHLD, nullptr, &on_exit);
  if (on_exit.sa_handler == SIG_IGN)
    throw Error("SIGCHLD is ignored, so the exit of {} could not be seen",
                command.arguments.front());
  std::vector<std::string> variables;
  for (const auto& [name, value] : command.environment) {
    variables.push_back(fmt::format("{}={}", name, value));
  }
  const auto argument_pointers = pointers_to(command.arguments);
  const auto variable_pointers = pointers_to(variables);
  const Descriptor nowhere(open("/dev/null", O_RDWR | O_CLOEXEC));
  std::map<int, int> descriptors = command.descriptors;
  for (const int standard : {0, 1, 2}) descriptors.emplace(standard, nowhere.get());
  Link failure = make_pipe();
  failure.theirs =
      Descriptor(fcntl(failure.theirs.get(), F_DUPFD_CLOEXEC, descriptors.rbegin()->first + 1));

  std::promise<int> forked;
  std::future<int> fork_error = forked.get_future();
  parent_ = std::jthread(
      [&, forked = std::move(forked), parent = getpid()](const std::stop_token& stop) mutable {
        id_ = fork();
        if (id_ == 0) {
          become(command, descriptors, parent, kill_pipe_, argument_pointers.data(),
                 variable_pointers.data());
          const int cause = errno;
          _exit(write(failure.theirs.get(), &cause, sizeof cause) < 0 ? 126 : 127);
        }
        forked.set_value(errno);
        std::mutex mutex;
        std::unique_lock lock(mutex);
        std::condition_variable_any().wait(lock, stop, [] { return false; });
      });
  int cause = fork_error.get();
  failure.theirs.close();
  if (id_ > 0 && read(failure.ours.get(), &cause, sizeof cause) <= 0) return;
  if (id_ > 0) waitpid(id_, nullptr, 0);
  errno = cause;
  throw Error("cannot start {}: {}", command.arguments.front(), system_error_text());
}

std::optional<Exit> Process::wait(std::chrono::nanoseconds timeout) {
  const auto deadline = std::chrono::steady_clock::now() + timeout;
  for (auto pause = 100us; !exit_; pause = std::min(pause * 2, 2000us)) {
    // Unreaped, the child keeps its id taken, so the signal to its group cannot go astray.
    siginfo_t info{};
    if (waitid(P_PID, id_, &info, WEXITED | WNOHANG | WNOWAIT) == 0 && info.si_pid == id_) {
      if (own_group_) ::kill(-id_, SIGKILL);
      waitpid(id_, nullptr, 0);
      exit_ = info.si_code == CLD_EXITED ? Exit{info.si_status, 0} : Exit{0, info.si_status};
    } else if (std::chrono::steady_clock::now() >= deadline) {
      break;
    } else {
      std::this_thread::sleep_for(pause);
    }
  }
  return exit_;
}

void Process::send_kill() {
  if (own_group_) ::kill(-id_, SIGKILL);
  ::kill(id_, SIGKILL);
}

bool Child::kill() {
  if (abandoned_ || wait({})) return !abandoned_;
  send_kill();
  // Freeing many gigabytes of device memory takes seconds, but an interrupt cannot wait for that.
  for (int turn = 0; turn < 20; ++turn) {
    if (wait(500ms)) return true;
    if (cancellation_.is_requested()) break;
  }
  abandoned_ = true;
  return false;
}

}  // namespace kerf
