// kerf-worker: the process that loads a driver and a plugin. kerf starts it; people do not.
#include "worker/server.hpp"

// Drivers never free their compilers, so in a sanitized build only kerf itself is checked for
// leaks. A crash stays a signal, which is what kerf has to report.
// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" const char* __asan_default_options() {
  return "detect_leaks=0:handle_segv=0:use_sigaltstack=0:allocator_may_return_null=1";
}

int main() { return kerf::serve_orders(); }
