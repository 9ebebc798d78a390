#include "worker/device/backends.hpp"

#include "base/error.hpp"

namespace kerf {

const Backend& backend_named(std::string_view key) {
  for (const Backend& each : backend_table) {
    if (each.names.key == key) return each;
  }
  throw Error("there is no back end named '{}'", key);
}

std::vector<Driver> find_drivers(const std::vector<std::string>& files, bool with_installed,
                                 const Environment& environment) {
  const auto driver_in = [](const std::string& file) {
    for (const Backend& each : backend_table) {
      if (each.driver_in == nullptr) continue;
      if (const auto driver = each.driver_in(file)) return *driver;
    }
    throw Error("{} names no driver", file);
  };
  std::vector<Driver> drivers;
  std::ranges::transform(files, std::back_inserter(drivers), driver_in);
  if (!with_installed) return drivers;
  for (const Backend& each : backend_table)
    std::ranges::move(each.find_drivers(environment), std::back_inserter(drivers));
  return drivers;
}

}  // namespace kerf
