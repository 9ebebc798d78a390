#include "worker/device/backends.hpp"

#include <ranges>

#include "base/error.hpp"
#include "base/text.hpp"

namespace kerf {

const Backend& backend_named(std::string_view key) {
  for (const Backend& each : backend_table) {
    if (each.names.key == key) return each;
  }
  throw Error("there is no back end named '{}'", key);
}

Language choose_language(const Device& device, const std::vector<Language>& offered) {
  const auto choice_of = [&](const Backend& backend) -> std::optional<Language> {
    const auto& own = backend.names.languages;
    const auto* found = std::find_first_of(own.begin(), own.end(), offered.begin(), offered.end());
    return found == own.end() ? std::nullopt : *found;
  };
  if (const auto language = choice_of(backend_named(device.id.backend))) return *language;
  std::vector<std::string> others;
  for (const Backend& each : backend_table) {
    if (choice_of(each)) others.emplace_back(each.names.title);
  }
  throw CaseError(Status::skipped, "its kernel is for {} alone", join(others, " and "));
}

std::vector<Driver> find_drivers(const std::vector<std::string>& files, bool with_installed,
                                 const Environment& environment) {
  const auto driver_in = [](const std::string& file) {
    for (const Backend& each : std::views::reverse(backend_table)) {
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
