// One launch of a Google Benchmark executable's case: one process, from its start to its exit.
#pragma once

#include "runner/turn.hpp"

namespace kerf {

class ExecutableTurn final : public Turn {
 public:
  ExecutableTurn(Station& station, const Job& job, Nanoseconds timeout)
      : station_(station), job_(job), timeout_(timeout) {}

  bool can_pause() const override { return false; }
  std::span<const Times> take(const Slice& slice) override;
  Attempt finish() override;

 private:
  void launch(const Slice& slice);
  Command command_for(const Slice& slice, const std::string& report) const;

  Station& station_;
  const Job& job_;
  Nanoseconds timeout_;
  Attempt attempt_;
};

}  // namespace kerf
