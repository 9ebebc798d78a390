// The drivers that a command asks for, as a list: one with a file for each --icd, and one without
// for all the installed ones. A worker finds them.
#pragma once

#include "base/system/files.hpp"
#include "runner/discovery.hpp"

namespace kerf {

inline Driver driver_from(const std::string& file) {
  return {.file = file, .origin = Driver::Origin::asked_for};
}

inline std::vector<Driver> all_drivers(const std::vector<std::string>& icds,
                                       const Environment& /*environment*/) {
  std::vector<Driver> drivers(icds.size() + 1);
  std::ranges::transform(icds, drivers.begin(), driver_from);
  return drivers;
}

inline DescribeMachine order_for(const std::vector<Driver>& drivers) {
  DescribeMachine order{.with_installed = drivers.back().origin == Driver::Origin::installed};
  for (const Driver& each : drivers) {
    if (each.origin == Driver::Origin::asked_for) order.driver_files.push_back(each.file);
  }
  return order;
}

inline std::vector<Driver> installed_drivers(const Environment& environment) {
  const Caller caller{program_folder().parent_path(), environment};
  Allowance allowance{MeasureOptions().timeout};
  return worker_processes(caller)({environment})
      ->ask_for<MachineFacts>(DescribeMachine(), allowance)
      .drivers;
}

}  // namespace kerf
