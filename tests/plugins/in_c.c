/* A plugin in plain C, which uses the ABI with no help from the C++ headers. */
#include <kerf/abi.h>
#include <stdlib.h>

#define TRY(call)                         \
  do {                                    \
    const kerf_status status = (call);    \
    if (status != KERF_OK) return status; \
  } while (0)

struct kerf_c_counter {
  const kerf_host* host;
  kerf_buffer* count;
  kerf_kernel* add;
  uint32_t threads;
};

static kerf_status reset(void* user) {
  const struct kerf_c_counter* counter = user;
  const uint32_t zero = 0;
  return counter->host->buffer_fill(counter->count, 0, sizeof zero, &zero, sizeof zero);
}

static kerf_status run(void* user) {
  const struct kerf_c_counter* counter = user;
  const uint32_t step = 3;
  const kerf_grid grid = {sizeof(kerf_grid), 1, {counter->threads}, {0}};
  const kerf_arg args[] = {{KERF_ARG_BUFFER, KERF_HINT_NONE, counter->count, 0, 0},
                           {KERF_ARG_BYTES, KERF_HINT_INTEGER, &step, 0, sizeof step}};
  return counter->host->kernel_launch(counter->add, &grid, args, 2);
}

static kerf_status verify(void* user) {
  const struct kerf_c_counter* counter = user;
  uint32_t total = 0;
  TRY(counter->host->buffer_read(counter->count, 0, sizeof total, &total, KERF_TRANSFER_WAIT));
  if (total == 3 * counter->threads) return KERF_OK;
  counter->host->set_message(counter->host, "the total is off");
  return KERF_WRONG;
}

/* `user` is not NULL for the case whose measurement ends before `verify`, as one built against a
 * shorter struct would. */
static kerf_status setup(const kerf_host* host, kerf_state* state, void* user) {
  const kerf_program_info info = {
      sizeof info, "kernel void add(global uint* count, uint step) { atomic_add(count, step); }",
      NULL};
  struct kerf_c_counter counter = {host, NULL, NULL, 0};
  kerf_measurement measurement = {
      sizeof measurement, KERF_TIMING_DEVICE, &counter, reset, run, verify};
  kerf_program* program = NULL;
  const char* threads = NULL;
  if (user != NULL) measurement.size = offsetof(kerf_measurement, verify);
  TRY(host->param(host->params(state), "threads", &threads));
  counter.threads = (uint32_t)strtoul(threads, NULL, 10);
  TRY(host->buffer_create(state, sizeof(uint32_t), 0, &counter.count));
  TRY(host->program_build(state, &info, &program));
  TRY(host->kernel_create(program, "add", &counter.add));
  return host->measure(state, &measurement);
}

static kerf_status setup_unknown_flag(const kerf_host* host, kerf_state* state, void* user) {
  kerf_buffer* buffer = NULL;
  (void)user;
  return host->buffer_create(state, 4, KERF_BUFFER_OUTPUT | 8, &buffer);
}

static kerf_status register_cases(const kerf_host* host, kerf_registry* registry) {
  static int shorter;
  const char* const names[] = {"threads"};
  const char* const values[] = {"64", "128"};
  kerf_family* family = NULL;
  TRY(host->family_create(registry, "c/counter", setup, NULL, &family));
  TRY(host->family_add_axis(family, names, 1, values, 2));
  if (getenv("UNKNOWN_FLAG") != NULL) {
    TRY(host->family_create(registry, "c/unknown_flag", setup_unknown_flag, NULL, &family));
  }
  TRY(host->family_create(registry, "c/shorter_struct", setup, &shorter, &family));
  return host->family_add_axis(family, names, 1, values, 1);
}

const kerf_plugin* kerf_plugin_entry(void) {
  static const kerf_plugin plugin = {sizeof(kerf_plugin), KERF_ABI_VERSION, register_cases};
  return &plugin;
}
