#include "session/machine.hpp"

#include "session/inputs.hpp"
#include "sources/survey.hpp"

namespace kerf::session {

std::vector<Device> devices(const Caller& caller, const ListOptions& options) {
  std::vector<Fault> faults;
  std::vector<Device> found;
  const DriverOptions& drivers = options.drivers;
  for (const Target& target : Survey(caller, options.timeout, faults)
                                  .devices({drivers.icds}, drivers.required, options.selection))
    found.push_back(target.device);
  return found;
}

FoundCases list(const Caller& caller, const ListOptions& options) {
  const Selector selector(options.selection);
  FoundCases found;
  for (const Listing& listing :
       Survey(caller, options.timeout, found.faults).cases(with_sources(options.selection))) {
    for (const Case& each : listing.cases) {
      if (selector.in_shard(each)) found.cases.push_back(each);
    }
  }
  return found;
}

}  // namespace kerf::session
