// Names the case, the device and the machine of a result from what Google Benchmark tells of them.
#pragma once

#include <map>
#include <string>

#include "base/case.hpp"
#include "base/device.hpp"

namespace kerf {

// Its arguments of the form NAME:VALUE become parameters.
Case benchmark_case(const std::string& name);

Device named_device(const std::string& name, DeviceType type);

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
