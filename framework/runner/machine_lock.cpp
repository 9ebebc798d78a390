#include "runner/machine_lock.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <cerrno>
#include <chrono>
#include <thread>

namespace kerf {

Descriptor lock_machine(const Caller& caller) {
  // Not under TMPDIR, which differs from job to job.
  const std::string path =
      variable(caller.environment, "KERF_LOCK_FILE").value_or("/tmp/kerf.lock");
  constexpr int flags = O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK;
  Descriptor file(open(path.c_str(), flags | O_CREAT | O_EXCL, 0644));
  if (file.is_open()) {
    fchmod(file.get(), 0644);  // whatever the umask, other users must be able to lock it
  } else if (errno == EEXIST) {
    file = Descriptor(open(path.c_str(), flags));
  }
  for (bool told = false; !file.is_open() || flock(file.get(), LOCK_EX | LOCK_NB) != 0;
       told = true) {
    if (!file.is_open() || errno != EWOULDBLOCK) {
      caller.observer.note(fmt::format(
          "cannot lock {} ({}), so another kerf may measure at the same time; set KERF_LOCK_FILE",
          path, system_error_text()));
      return {};
    }
    if (!told)
      caller.observer.note(
          "waiting for another kerf to finish measuring; --concurrent would not wait");
    caller.cancellation.check();
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
  }
  return file;
}

}  // namespace kerf
