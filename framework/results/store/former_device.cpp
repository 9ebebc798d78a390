#include "results/store/former_device.hpp"

#include "results/store/query.hpp"

namespace kerf {

std::optional<std::string> former_name(Database& database, const Device& device) {
  const DeviceId& id = device.id;
  const std::string model = normalised_model(id.driver_family, device.reported_name);
  if (id.backend != opencl_backend || model == id.model) return std::nullopt;
  Query rows = database.query(
      "SELECT name FROM devices WHERE backend = ? AND family = ? AND model = ? AND NOT EXISTS "
      "(SELECT 1 FROM devices WHERE name = ?)",
      id.backend, id.driver_family, model, device_name(id));
  std::string name;
  return rows.next(name) ? std::optional(name) : std::nullopt;
}

}  // namespace kerf
