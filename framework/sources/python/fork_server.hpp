// A Python process that has made the slow imports, and forks each worker. Its other half, with the
// protocol, is python/kerf/_fork_server.py.
#pragma once

#include <memory>
#include <string>

#include "base/system/process.hpp"

namespace kerf {

class ForkServer {
 public:
  // It takes the first worker's environment and folder, and says there why it cannot start.
  explicit ForkServer(const Command& first_worker, Link control = make_socket_pair(true));

  bool has_ended() { return !process_ || process_->wait({}); }

  // Does not wait for the fork. The imports are those of `files`, which end with a NUL each.
  std::unique_ptr<Child> fork(const Command& worker, const std::string& files);

 private:
  Descriptor control_;
  std::shared_ptr<Process> process_;
};

}  // namespace kerf
