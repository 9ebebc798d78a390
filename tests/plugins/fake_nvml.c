/* NVML for a card that is not there.
 *
 *   NVML_THROTTLED   the card is at its power limit for this many looks of a process
 *   NVML_FREE        after it was not for this many
 *   NVML_PROCESSES   how many processes have it open */
#include <stdlib.h>

#define EXPORTED __attribute__((visibility("default"))) int

static unsigned setting(const char* name) {
  const char* text = getenv(name);
  return text == NULL ? 0 : (unsigned)strtoul(text, NULL, 10);
}

static int give(unsigned* to, unsigned value) {
  *to = value;
  return 0;
}

/* NOLINTBEGIN(readability-identifier-naming) */
EXPORTED nvmlInit_v2(void) { return 0; }
EXPORTED nvmlDeviceGetHandleByUUID(void) { return 0; }
EXPORTED nvmlDeviceGetHandleByPciBusId_v2(void) { return 1; }

EXPORTED nvmlDeviceGetClockInfo(void* device, int which, unsigned* megahertz) {
  (void)device;
  return give(megahertz, which == 1 ? 1980 : 2619);
}

EXPORTED nvmlDeviceGetTemperature(void) { return 3; /* not supported */ }

EXPORTED nvmlDeviceGetPowerUsage(void* device, unsigned* milliwatts) {
  (void)device;
  return give(milliwatts, 350500);
}

EXPORTED nvmlDeviceGetCurrentClocksThrottleReasons(void* device, unsigned long long* reasons) {
  static unsigned looks = 0;
  const unsigned long long idle = 1;
  const unsigned long long power_limit = 4;
  (void)device;
  *reasons = looks++ - setting("NVML_FREE") < setting("NVML_THROTTLED") ? power_limit : idle;
  return 0;
}

EXPORTED nvmlDeviceGetComputeRunningProcesses_v3(void* device, unsigned* count) {
  (void)device;
  return give(count, setting("NVML_PROCESSES"));
}
/* NOLINTEND(readability-identifier-naming) */
