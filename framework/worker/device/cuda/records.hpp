// Reads CUPTI's activity records: the commands that the cards ran, and the host's waits for them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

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

class Records {
 public:
  void read(const std::byte* record);
  void note_dropped();
  void clear();

  // The program had issued all by `issued_ns`. The calls after that are kerf's own wait.
  void move_into(Trace& trace, std::uint64_t issued_ns);

  // The cards that have run a command since `clear`, by CUDA's numbers.
  const std::set<int>& cards() const { return cards_; }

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
