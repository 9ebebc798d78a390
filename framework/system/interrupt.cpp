#include "system/interrupt.hpp"

#include <csignal>
#include <initializer_list>

namespace kerf {
namespace {

// A signal handler can reach nothing but a global.
volatile std::sig_atomic_t received = 0;

}  // namespace

void defer_interrupts() {
  struct sigaction action {};
  action.sa_handler = [](int signal) { received = signal; };
  action.sa_flags = SA_RESTART;
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
  struct sigaction on_hangup {};
  sigaction(SIGHUP, nullptr, &on_hangup);
  if (on_hangup.sa_handler != SIG_IGN) sigaction(SIGHUP, &action, nullptr);  // respects nohup
}

bool was_interrupted() { return received != 0; }

void throw_if_interrupted() {
  if (was_interrupted()) throw Interrupted(received);
}

}  // namespace kerf
