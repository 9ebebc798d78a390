// Offers the cases of a suite file to the host, through the same C table that a plugin uses.
#pragma once

#include <kerf/abi.h>

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "base/tuning_settings.hpp"

namespace kerf::suite {

// What a suite's case and the host tell each other of a launch, beyond what the C table carries.
struct Remarks {
  bool once = false;      // from the host: only one iteration may run
  bool is_first = false;  // from the host: the case has had no launch yet
  TuningSettings tuning;  // from the host
  std::vector<std::string> warnings;
  std::map<std::string, std::string> context;
};

class LoadedSuite {
 public:
  // Throws Error with the file, the line and the key.
  LoadedSuite(const std::string& path, const kerf_host* host, kerf_registry* registry);
  ~LoadedSuite();

  Remarks remarks;  // of the present launch

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace kerf::suite
