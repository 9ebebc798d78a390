// Reads CUPTI's activity records: the commands that the cards ran, and the host's waits for them.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "base/system/environment.hpp"
#include "worker/device/commands.hpp"

namespace kerf::cuda {

// CUPTI's numbers for them.
enum class RecordKind : std::uint32_t {
  copy = 1,
  fill = 2,
  driver_call = 4,
  runtime_call = 5,
  kernel = 10,
  copy_between_cards = 22
};

// What it refers to lasts for the call that gets it.
struct StreamedCommand {
  Stamps stamps;
  std::string_view kernel;  // empty for a transfer
  std::array<std::size_t, 3> grid{};
  std::array<std::size_t, 3> block{};
  Dispatch dispatch;
};
using CommandSink = std::function<void(const StreamedCommand&)>;

// Hands over the records that are complete, or at last all. False if any have been dropped so far.
using FlushRecords = std::function<bool(bool is_last)>;

// From now on every command of this process goes to `sink`, from any thread, and none is kept. It
// may be called while the driver starts. Throws Error with the remedy.
FlushRecords stream_records(const Environment& environment, CommandSink sink);

class Records {
 public:
  void read(const std::byte* record);
  void note_dropped();
  void clear();

  // The program had issued all by `issued_ns`. The calls after that are kerf's own wait.
  void move_into(Trace& trace, std::uint64_t issued_ns);

  // The cards that have run a command since `clear`, by CUDA's numbers.
  const std::set<int>& cards() const { return cards_; }

  bool has_dropped() const { return !stamps_.empty(); }  // with a sink

  CommandSink sink;  // if it is set, it gets the commands in place of `move_into`

  // cuptiGetCallbackName.
  int (*name_of_function)(std::uint32_t domain, std::uint32_t function,
                          const char** name) = nullptr;

 private:
  struct Call {
    Stamps time;
    std::uint32_t thread;
    enum class Kind { wait, copy, graph, callback, launch } kind;
  };

  void read_call(const std::byte* bytes);
  void add(Stamps command, const Label& label, std::uint32_t card);
  const Label& label_of(const char* symbol, const Dispatch& call);
  void add_waits(Trace& trace, std::uint64_t issued_ns) const;

  std::vector<Stamps> stamps_;
  std::vector<const Label*> labels_;
  std::vector<Call> calls_;
  std::set<int> cards_;
  std::map<std::string, Label, std::less<>> kernels_;  // by their symbols
};

}  // namespace kerf::cuda
