#include "base/system/descriptor.hpp"

#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <system_error>

#include "base/error.hpp"

namespace kerf {

void Descriptor::close() {
  if (is_open()) ::close(std::exchange(number_, -1));
}

Link make_pipe() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0)
    throw Error("cannot make a pipe: {}", system_error_text());
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

Link make_socket_pair(bool keeps_messages_apart) {
  const int type = keeps_messages_apart ? SOCK_SEQPACKET : SOCK_STREAM;
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, type | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw Error("cannot make a socket pair: {}", system_error_text());
  }
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

bool read_some(Descriptor& from, std::string& text) {
  std::array<char, 65536> block;
  const ssize_t count = read(from.get(), block.data(), block.size());
  if (count > 0) text.append(block.data(), count);
  if (count == 0 || (count < 0 && errno != EINTR && errno != EAGAIN)) from.close();
  return count > 0;
}

std::string system_error_text() { return std::generic_category().message(errno); }

}  // namespace kerf
