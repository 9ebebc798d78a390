#include "foreground.hpp"

#include <atomic>
#include <csignal>

#include "base/system/files.hpp"
#include "console.hpp"

namespace kerf {
namespace {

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

Caller this_process() {
  return {program_folder().parent_path(), current_environment(), {note, warn}};
}

Foreground::Foreground() : Caller(this_process()) {
  for (auto* tell : {&observer.note, &observer.warn}) {
    *tell = [this, plainly = *tell](const std::string& text) {
      progress_.clear();
      plainly(text);
    };
  }
  observer.starting = [this](const Result& next, std::size_t left) {
    progress_.advance(subject(next), left);
  };
  observer.working = [this](const std::string& step, std::size_t done, std::size_t total) {
    progress_.count(step, done, total);
  };
  observer.searching = [this](const std::string& standing, std::size_t done, std::size_t left) {
    progress_.search(standing, done, left);
  };
  cancellation.is_requested = [] { return received != 0; };
  handle_with([](int signal) { received = signal; });
}

Foreground::~Foreground() { handle_with(SIG_DFL); }

int received_signal() { return received; }

}  // namespace kerf
