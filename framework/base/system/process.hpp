// A child process that cannot outlive its owner.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <map>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "base/system/caller.hpp"
#include "base/system/descriptor.hpp"

namespace kerf {

struct Command {
  std::vector<std::string> arguments;  // the first is looked up in PATH
  Environment environment;
  // The child's descriptor, and ours that it becomes. Of 0 to 2, one not named is /dev/null.
  std::map<int, int> descriptors;
  // A group of its own keeps Ctrl-C from the child, and lets its own children be killed with it.
  bool own_group = true;
  std::string folder;  // where it starts, if not here
  Cancellation cancellation;
};

struct Exit {
  int code = 0;
  int signal = 0;  // 0 if it exited by itself
};

// "exited with code 3", "died of signal 11 (SIGSEGV, Segmentation fault)".
std::string describe(const Exit& exit);

class Child {
 public:
  explicit Child(Cancellation cancellation) : cancellation_(std::move(cancellation)) {}
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  virtual ~Child() = default;

  virtual pid_t id() const = 0;

  // Nothing if it is still running after `timeout`.
  virtual std::optional<Exit> wait(std::chrono::nanoseconds timeout) = 0;

  // False if it is still there some seconds after SIGKILL, as a process stuck in a driver is.
  bool kill();

 private:
  virtual void send_kill() = 0;

  Cancellation cancellation_;
  bool abandoned_ = false;
};

class Process final : public Child {
 public:
  // Throws Error if the program cannot be started. The child, and a group of its own with
  // it, gets SIGKILL when this process ends, however it ends.
  explicit Process(const Command& command);
  ~Process() override { kill(); }

  pid_t id() const override { return id_; }
  std::optional<Exit> wait(std::chrono::nanoseconds timeout) override;

 private:
  void send_kill() override;

  pid_t id_ = 0;
  bool own_group_;
  std::optional<Exit> exit_;
  Link kill_pipe_ = make_pipe();  // closing it kills the child's group
  // The system kills a child with the thread that forked it, so that thread is ours, and waits.
  std::jthread parent_;
};

}  // namespace kerf
