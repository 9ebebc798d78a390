// Tells kerf which phase a worker is in, and adds up the time that each kind of phase takes.
#pragma once

#include <chrono>
#include <utility>

#include "base/time_spent.hpp"
#include "runner/wire/messages.hpp"
#include "runner/wire/phase_page.hpp"

namespace kerf {

class PhaseClock {
 public:
  void enter(Phase phase) {
    settle();
    page_.set(phase_ = phase);
  }

  // The time since the last call was spent waiting for kerf.
  void skip() { since_ = Steady::now(); }

  void settle() {
    const auto now = Steady::now();
    account() += now - std::exchange(since_, now);
  }

  TimeSpent take() {
    settle();
    return std::exchange(spent_, {});
  }

 private:
  using Steady = std::chrono::steady_clock;

  TimeSpent::Duration& account() {
    if (phase_ == Phase::build) return spent_.compiling;
    if (phase_ == Phase::setup || phase_ == Phase::teardown) return spent_.setup;
    if (phase_ == Phase::reset || phase_ == Phase::run) return spent_.measuring;
    return phase_ == Phase::verify ? spent_.verifying : spent_.start_up;
  }

  PhasePage page_{Descriptor(worker_phase_page)};
  Phase phase_ = Phase::start;
  Steady::time_point since_ = Steady::now();
  TimeSpent spent_;
};

}  // namespace kerf
