#include "session/in_process/storing.hpp"

#include "base/add_absent.hpp"
#include "base/text.hpp"
#include "session/inputs.hpp"
#include "session/recorder.hpp"
#include "sources/imports/subjects.hpp"
#include "sources/survey.hpp"

namespace kerf::in_process {

// As an import, since kerf cannot run any of it again.
RunId store(const Caller& caller, const std::string& database, std::span<const Named> measured,
            const std::vector<std::string>& sources) {
  Run run{.kind = RunKind::imported, .selection = {.sources = sources}};
  const auto device_of = [&](const Timed& timed) {
    return timed.devices.empty() ? host_target(caller.environment).device : timed.devices.front();
  };
  for (const Named& each : measured)
    add_absent(run.selection.devices, {device_name(device_of(*each.timed).id)});
  Database opened = session::open_database(caller, database, Access::create);
  session::Recorder recorder(caller, &opened, run, /*concurrent=*/true);
  const Observer observer = recorder.observer();
  observer.together([&] {
    for (const auto& [name, source, timed] : measured) {
      Result result = timed->result;
      result.definition = benchmark_case(valid_utf8(name));
      result.device = device_of(*timed);
      result.source = source;
      for (std::size_t count = 1; count <= timed->launch_samples.size(); ++count) {
        result.launches = timed->result.launches;
        result.launches.resize(count);
        observer.changed(result, timed->launch_samples[count - 1]);
      }
      if (timed->launch_samples.empty()) observer.changed(result, {});
    }
  });
  recorder.finish({});
  return run.id;
}

}  // namespace kerf::in_process
