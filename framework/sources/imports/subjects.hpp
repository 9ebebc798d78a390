// The case and the device of a result of Google Benchmark's, which are known by their names alone.
#pragma once

#include <string>

#include "base/case.hpp"
#include "base/device.hpp"

namespace kerf {

// Its arguments of the form NAME:VALUE become parameters.
Case benchmark_case(const std::string& name);

Device named_device(const std::string& name, DeviceType type);

}  // namespace kerf
