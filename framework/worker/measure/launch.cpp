#include "worker/measure/launch.hpp"

#include "worker/measure/launcher.hpp"

namespace kerf {

void measure_launch(const Instruments& instruments, const Workload& workload,
                    const LaunchSettings& settings, const LaunchCallbacks& callbacks,
                    LaunchOutcome& outcome) {
  Launcher launcher(instruments, workload, settings, callbacks, outcome);
  launcher.begin();
  auto slice = callbacks.exchange({});
  if (slice && settings.once) callbacks.exchange(launcher.samples());
  while (slice && !settings.once) slice = callbacks.exchange(launcher.take(*slice));
  launcher.finish();
}

}  // namespace kerf
