// kerf-worker: the only process that loads a driver or a plugin. kerf starts it; people do not.
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/stat.h>

#include <csignal>
#include <cstdio>
#include <exception>

#include "server.hpp"
#include "wire/messages.hpp"

// Drivers never free their compilers, so in a sanitized build only kerf itself is checked for
// leaks. A crash stays a signal, which is what kerf has to report.
// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" const char* __asan_default_options() {
  return "detect_leaks=0:handle_segv=0:use_sigaltstack=0:allocator_may_return_null=1";
}

int main() {
  struct stat socket {};
  if (fstat(kerf::worker_socket, &socket) != 0 || !S_ISSOCK(socket.st_mode)) {
    std::fputs("kerf-worker takes its orders from kerf; try `kerf run --help`\n", stderr);
    return 2;
  }
  prctl(PR_SET_PDEATHSIG, SIGKILL);  // again, in case a debugger stands between kerf and us
  for (const int own : {kerf::worker_socket, kerf::worker_phase_page, kerf::worker_run_cache}) {
    fcntl(own, F_SETFD, FD_CLOEXEC);
  }
  std::setvbuf(stdout, nullptr, _IONBF, 0);  // a crash must not take the last words with it
  try {
    kerf::serve_orders();
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "kerf-worker: %s\n", error.what());
    return 2;
  }
}
