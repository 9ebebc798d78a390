// An owned file descriptor, and the calls that make or report on one.
#pragma once

#include <string>
#include <utility>

namespace kerf {

class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() { close(); }

  int get() const { return number_; }
  bool is_open() const { return number_ >= 0; }
  void close();

 private:
  int number_ = -1;
};

// Both ends close on exec. `ours` reads from a pipe.
struct Link {
  Descriptor ours;
  Descriptor theirs;
};
Link make_pipe();
Link make_socket_pair(bool keeps_messages_apart = false);

// Appends what one read gives, and closes `from` at its end. False if that was nothing.
bool read_some(Descriptor& from, std::string& text);

// The text for the current errno.
std::string system_error_text();

}  // namespace kerf
