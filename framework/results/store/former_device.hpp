// Finds the name under which an earlier kerf stored a device that now has another.
#pragma once

#include <optional>
#include <string>

#include "base/device.hpp"
#include "results/store/database.hpp"

namespace kerf {

// None once the database knows the device by its present name too.
std::optional<std::string> former_name(Database& database, const Device& device);

}  // namespace kerf
