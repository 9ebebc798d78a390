// Names the machine that Google Benchmark ran on, from what the library tells of it.
#pragma once

#include <map>
#include <string>

namespace kerf {

using CacheSizes = std::map<int, double>;  // bytes, by level

// Any part may be empty. The clock rate is no part, as the library reports the present one.
struct Machine {
  std::string host;
  std::string cpu_count;
  CacheSizes caches;
};

// "16 CPUs, L2 1.25 MiB, L3 18 MiB", or empty.
std::string hardware_text(const Machine& machine);

// "HOST (HARDWARE)". A host name that a container or a CI service made up is left out, as it is
// another tomorrow. With nothing known, "imported".
std::string machine_name(const Machine& machine);

// As the library would tell it here.
Machine this_machine();

}  // namespace kerf
