/* A plugin from a later kerf, of whose table only the beginning can be understood. */
#include <kerf/abi.h>

const kerf_plugin* kerf_plugin_entry(void) {
  static const kerf_plugin plugin = {sizeof(kerf_plugin), KERF_ABI_VERSION + 1, NULL};
  return &plugin;
}
