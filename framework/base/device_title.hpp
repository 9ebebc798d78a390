// How a device under one driver version is named in headings, and on the command line.
#pragma once

#include <string>

namespace kerf {

inline std::string device_title(const std::string& name, const std::string& driver_version) {
  return driver_version.empty() ? name : name + ", driver " + driver_version;
}

}  // namespace kerf
