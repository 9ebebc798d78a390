#include "console.hpp"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <string_view>
#include <utility>

#include "base/error.hpp"
#include "base/system/descriptor.hpp"
#include "base/system/files.hpp"
#include "base/text.hpp"
#include "report/table.hpp"

namespace kerf {
namespace {

using namespace std::chrono_literals;

bool can_redraw() {
  const char* terminal = std::getenv("TERM");
  return isatty(STDERR_FILENO) != 0 &&
         (terminal == nullptr || std::string_view(terminal) != "dumb");
}

std::size_t terminal_columns() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

// A signal handler can reach nothing but a global.
std::atomic<int> received = 0;

// Without SA_RESTART, so that a write to a full pipe gives up too.
void handle_with(void (*handler)(int)) {
  struct sigaction action {};
  action.sa_handler = handler;
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
  struct sigaction on_hangup {};
  sigaction(SIGHUP, nullptr, &on_hangup);
  if (on_hangup.sa_handler != SIG_IGN) sigaction(SIGHUP, &action, nullptr);  // respects nohup
}

}  // namespace

void print(const std::string& whole_lines) {
  const std::string text = without_log_commands(whole_lines);
  const bool written =
      std::fwrite(text.data(), 1, text.size(), stdout) == text.size() && std::fflush(stdout) == 0;
  if (!written && errno != EPIPE) throw Error("cannot write to stdout: {}", system_error_text());
}

void print_aside(const std::string& whole_lines) {
  std::fputs(without_log_commands(whole_lines).c_str(), stderr);
}

void note(const std::string& text) {
  print_aside("kerf: " + indented(text, "      ").substr(text.empty() ? 0 : 6));
}

void warn(const std::string& text) { note("warning: " + text); }

void Foreground::show(const std::string& step, std::size_t done, std::size_t left,
                      const std::string& ending) {
  const auto now = Steady::now();
  // The first step holds the start-up, and tells nothing of the others.
  if (done > std::exchange(latest_, done) + 1 || done <= 1) {
    start_ = now;
    before_ = done;
  }
  if (done > 0 && now - last_shown_ < (on_terminal_ ? 50ms : 5s)) return;
  last_shown_ = now;

  std::string line = fmt::format("{} {} of {}", step, done + 1, done + left);
  if (done > before_) {
    const auto seconds = (now - start_) / (done - before_) * left / 1s + 1;
    line += fmt::format(", {}:{:02} left", seconds / 60, seconds % 60);
  }
  line += without_log_commands(ending);
  if (on_terminal_) {
    constexpr std::size_t width = 20;
    const std::size_t filled = width * done / (done + left);
    line = fmt::format("[{:<{}}] {}", std::string(filled, '#'), width, line);
    line =
        fmt::format("\r\x1b[K{:.{}}", line, terminal_columns() - 1);  // a wrapped line would stay
    drawn_ = true;
  } else {
    line += '\n';
  }
  std::fputs(line.c_str(), stderr);
}

void Foreground::clear() {
  if (drawn_) std::fputs("\r\x1b[K", stderr);
  drawn_ = false;
}

Caller this_process() {
  return {program_folder().parent_path(), current_environment(), {note, warn}};
}

Foreground::Foreground() : Caller(this_process()), on_terminal_(can_redraw()) {
  for (auto* tell : {&observer.note, &observer.warn}) {
    *tell = [this, write = *tell](const std::string& text) {
      clear();
      write(text);
    };
  }
  observer.starting = [this](const Result& next, std::size_t left) {
    show("launch", launches_++, left, ": " + printable(subject(next)));
  };
  observer.working = [this](const std::string& step, std::size_t done, std::size_t total) {
    constexpr std::size_t fewest_steps = 100;  // that are worth a line
    if (total >= fewest_steps) show(step, done, total - done, "");
  };
  observer.searching = [this](const std::string& status, std::size_t done, std::size_t left) {
    launches_ = 0;  // for those that follow
    show("setting", done, std::max<std::size_t>(left, 1), ": " + printable(status));
  };
  cancellation.is_requested = [] { return received != 0; };
  handle_with([](int signal) { received = signal; });
}

Foreground::~Foreground() {
  handle_with(SIG_DFL);
  clear();
}

int received_signal() { return received; }

}  // namespace kerf
