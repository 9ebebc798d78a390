#include "system/interrupt.hpp"

#include <csignal>

namespace kerf {
namespace {

// A signal handler can reach nothing but a global.
volatile std::sig_atomic_t received = 0;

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

void defer_interrupts() {
  handle_with([](int signal) { received = signal; });
}

void resume_interrupts() { handle_with(SIG_DFL); }

bool was_interrupted() { return received != 0; }

void throw_if_interrupted() {
  if (was_interrupted()) throw Interrupted(received);
}

}  // namespace kerf
