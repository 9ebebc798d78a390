/* Uses all that version 2 of the ABI added: a shader as GLSL, and one as SPIR-V from seven.spv. */
#include <kerf/abi.h>
#include <stdio.h>
#include <string.h>

#define TRY(call)                         \
  do {                                    \
    const kerf_status status = (call);    \
    if (status != KERF_OK) return status; \
  } while (0)

static const char glsl[] =
    "#version 450\n"
    "layout(binding = 0) buffer Out { int value; };\n"
    "#ifdef KERNEL_main\n"
    "void main() { value = 5; }\n"
    "#endif\n";

struct kerf_c_case {
  const kerf_host* host;
  kerf_kernel* kernel;
  kerf_buffer* out;
  int32_t expected;
};

static kerf_status run(void* user) {
  const struct kerf_c_case* self = user;
  const kerf_grid grid = {sizeof grid, 1, {1, 1, 1}, {0, 0, 0}};
  const kerf_arg out = {KERF_ARG_BUFFER, KERF_HINT_NONE, self->out, 0, 0};
  return self->host->kernel_launch(self->kernel, &grid, &out, 1);
}

static kerf_status verify(void* user) {
  const struct kerf_c_case* self = user;
  int32_t value = 0;
  TRY(self->host->buffer_read(self->out, 0, sizeof value, &value, KERF_TRANSFER_WAIT));
  return value == self->expected ? KERF_OK : KERF_WRONG;
}

/* `user` names the file of SPIR-V, if there is one. It wins over the GLSL. */
static kerf_status setup(const kerf_host* host, kerf_state* state, void* user) {
  static uint32_t words[1024];
  struct kerf_c_case self = {host, NULL, NULL, user != NULL ? 7 : 5};
  const kerf_measurement how = {sizeof how, KERF_TIMING_DEVICE, &self, NULL, run, verify, 0};
  kerf_program_info info = {sizeof info, NULL, NULL, NULL, "v3.comp", NULL, 0, glsl, NULL, 0};
  kerf_program* program = NULL;
  if (strcmp(host->device(state)->backend, "vulkan") != 0) return KERF_SKIPPED;
  if (user != NULL) {
    FILE* file = fopen(user, "rb");
    if (file == NULL) return KERF_FAILED;
    info.spirv = words;
    info.spirv_bytes = fread(words, 1, sizeof words, file);
    fclose(file);
  }
  TRY(host->program_build(state, &info, &program));
  TRY(host->kernel_create(program, "main", &self.kernel));
  TRY(host->buffer_create(state, 4, KERF_BUFFER_OUTPUT, &self.out));
  return host->measure(state, &how);
}

static kerf_status register_cases(const kerf_host* host, kerf_registry* registry) {
  kerf_family* family = NULL;
  TRY(host->family_create(registry, "c/glsl", setup, NULL, &family));
  TRY(host->family_add_tag(family, "shaders", NULL, NULL));
  TRY(host->family_create(registry, "c/spirv", setup, "seven.spv", &family));
  return host->family_add_tag(family, "shaders", NULL, NULL);
}

const kerf_plugin* kerf_plugin_entry(void) {
  static const kerf_plugin plugin = {sizeof plugin, KERF_ABI_VERSION, register_cases};
  return &plugin;
}
