// One thing that `kerf doctor` has to say.
#pragma once

#include <string>

namespace kerf {

struct Advice {
  std::string topic;  // drivers, timers or machine
  std::string subject;
  std::string finding;
  std::string remedy;  // empty if all is well
  bool operator==(const Advice&) const = default;
};

}  // namespace kerf
