// Names the machine that Google Benchmark ran on, from what the library tells of it.
#pragma once

#include <map>
#include <string>

namespace kerf {

using CacheSizes = std::map<int, double>;  // bytes, by level

// Either part may be empty. The clock rate is no part, as the library reports the present one; nor
// is the host's name, which a container or a CI service makes up anew each night.
struct Machine {
  std::string cpu_count;
  CacheSizes caches;
};

// "16 CPUs, L2 1.25 MiB, L3 18 MiB"; with nothing known, "imported".
std::string machine_name(const Machine& machine);

// As the library would tell it here.
Machine this_machine();

}  // namespace kerf
