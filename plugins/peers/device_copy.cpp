// peers/device_copy: the driver's own copy within the device, on either back end.
#include <kerf/plugin.hpp>

#include "memory/copying.hpp"

KERF_PLUGIN(cases) {
  built_in::with_copy_sizes(cases.add("peers/device_copy", built_in::setup_driver_copy));
}
