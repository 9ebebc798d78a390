#include "sources/python/fork_server.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cstring>

#include "base/error.hpp"
#include "runner/wire/messages.hpp"

namespace kerf {
namespace {

// It is not this process's child, so its id and then its exit code come over a socket.
class Fork final : public Child {
 public:
  Fork(Descriptor status, std::shared_ptr<Process> server, Cancellation cancellation)
      : Child(std::move(cancellation)), status_(std::move(status)), server_(std::move(server)) {}
  ~Fork() override { kill(); }

  pid_t id() const override { return id_; }

  std::optional<Exit> wait(std::chrono::nanoseconds patience) override {
    const auto milliseconds = std::chrono::ceil<std::chrono::milliseconds>(patience).count();
    pollfd watched{status_.get(), POLLIN, 0};
    while (!exit_ && poll(&watched, 1, static_cast<int>(milliseconds)) > 0) {
      int number = 0;
      if (recv(status_.get(), &number, sizeof number, 0) != sizeof number) {
        exit_ = Exit{1, 0};  // the server has died
      } else if (id_ == 0) {
        id_ = number;
      } else {
        exit_ = number < 0 ? Exit{0, -number} : Exit{number, 0};
      }
    }
    return exit_;
  }

 private:
  void send_kill() override {
    shutdown(status_.get(), SHUT_WR);
    // A server that hangs in an import would never get to this request.
    if (!wait(std::chrono::milliseconds(200)) && id_ == 0) server_->kill();
  }

  Descriptor status_;
  std::shared_ptr<Process> server_;
  pid_t id_ = 0;
  std::optional<Exit> exit_;
};

void send_descriptors(int socket, std::string text, const std::vector<int>& descriptors) {
  const std::size_t bytes = descriptors.size() * sizeof(int);
  std::vector<char> control(CMSG_SPACE(bytes));
  iovec part{text.data(), text.size()};
  msghdr message{.msg_iov = &part,
                 .msg_iovlen = 1,
                 .msg_control = control.data(),
                 .msg_controllen = control.size()};
  const cmsghdr header{CMSG_LEN(bytes), SOL_SOCKET, SCM_RIGHTS};
  std::memcpy(control.data(), &header, sizeof header);
  std::memcpy(control.data() + CMSG_LEN(0), descriptors.data(), bytes);
  if (sendmsg(socket, &message, MSG_NOSIGNAL) < 0 && errno != EPIPE)
    throw Error("cannot ask Python for a worker: {}", system_error_text());
}

}  // namespace

ForkServer::ForkServer(const Command& first_worker, Link control)
    : control_(std::move(control.ours)) {
  Command command = first_worker;
  command.arguments.emplace_back("--fork-server");
  command.descriptors = {{STDERR_FILENO, first_worker.descriptors.at(STDERR_FILENO)},
                         {worker_socket, control.theirs.get()}};
  process_ = std::make_shared<Process>(command);
}

std::unique_ptr<Child> ForkServer::fork(const Command& worker, const std::string& files) {
  Link status = make_socket_pair(true);
  std::string targets;
  std::vector<int> descriptors{status.theirs.get()};
  for (const auto& [target, source] : worker.descriptors) {
    targets += fmt::format("{} ", target);
    descriptors.push_back(source);
  }
  send_descriptors(control_.get(), targets + '\0' + files, descriptors);
  return std::make_unique<Fork>(std::move(status.ours), process_, worker.cancellation);
}

}  // namespace kerf
