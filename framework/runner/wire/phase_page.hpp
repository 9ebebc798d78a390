// One byte of memory that a worker shares with kerf, to say what it is doing. A message for each
// step would wake kerf in the middle of a measurement, and might not outlive a crash.
#pragma once

#include <cstdint>

#include "base/status.hpp"
#include "base/system/descriptor.hpp"

namespace kerf {

class PhasePage {
 public:
  PhasePage();                            // a new one, for kerf
  explicit PhasePage(Descriptor shared);  // the worker's view of it
  PhasePage(const PhasePage&) = delete;
  PhasePage& operator=(const PhasePage&) = delete;
  ~PhasePage();

  int descriptor() const { return shared_.get(); }
  Phase get() const { return static_cast<Phase>(*byte_); }
  void set(Phase phase) { *byte_ = static_cast<std::uint8_t>(phase); }

 private:
  Descriptor shared_;
  volatile std::uint8_t* byte_;
};

}  // namespace kerf
