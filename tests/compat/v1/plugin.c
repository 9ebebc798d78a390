/* Calls every function of the host's table in version 1 of the ABI, and checks what each does. */
#include <CL/cl.h>
#include <kerf/abi.h>
#include <kerf/native.h>
#include <stdlib.h>
#include <string.h>

#define TRY(call)                         \
  do {                                    \
    const kerf_status status = (call);    \
    if (status != KERF_OK) return status; \
  } while (0)

enum { length = 64 };

static const char source[] =
    "#include <offset.h>\n"
    "kernel void add(global const int* in, global int* out, local int* near, int step, float by) "
    "{\n"
    "  near[get_local_id(0)] = in[get_global_id(0)];\n"
    "  barrier(CLK_LOCAL_MEM_FENCE);\n"
    "  out[get_global_id(0)] = near[get_local_size(0) - 1] + step * by + OFFSET + MORE;\n"
    "}\n"
    "kernel void shift(read_only image2d_t in, sampler_t how, write_only image2d_t out) {\n"
    "  const int2 at = (int2)(get_global_id(0), get_global_id(1));\n"
    "  write_imagef(out, at, read_imagef(in, how, at + (int2)(1, 0)));\n"
    "}";

struct kerf_c_case {
  const kerf_host* host;
  kerf_state* state;
  kerf_kernel* kernel;
  kerf_buffer* buffers[2];
  kerf_image* images[2];
  const kerf_opencl* opencl;
  uint64_t group;
};

static kerf_status expect(const kerf_host* host, int holds, const char* what) {
  if (holds) return KERF_OK;
  host->set_message(host, what);
  return KERF_WRONG;
}

static kerf_status build(struct kerf_c_case* self, const char* name) {
  const kerf_header header = {"offset.h", "#define OFFSET 100"};
  const kerf_program_info info = {sizeof info, source, "-DMORE=1000", NULL, "v1.cl", &header, 1};
  kerf_program* program = NULL;
  TRY(self->host->program_build(self->state, &info, &program));
  return self->host->kernel_create(program, name, &self->kernel);
}

static kerf_status reset_add(void* user) {
  const struct kerf_c_case* self = user;
  const int32_t zero = 0;
  const int32_t seven = 7;
  kerf_buffer* in = self->buffers[0];
  TRY(self->host->buffer_fill(in, 0, 2048, &zero, sizeof zero));
  TRY(self->host->buffer_write(in, 4, sizeof seven, &seven, KERF_TRANSFER_WAIT));
  return self->host->buffer_copy(in, 1024 + 4 * (self->group - 1), in, 4, 4);
}

static kerf_status run_add(void* user) {
  const struct kerf_c_case* self = user;
  const int32_t step = 10;
  const float by = 2;
  const kerf_grid grid = {sizeof grid, 1, {length}, {self->group}};
  const kerf_arg args[] = {{KERF_ARG_BUFFER, KERF_HINT_NONE, self->buffers[0], 1024, 0},
                           {KERF_ARG_BUFFER, KERF_HINT_NONE, self->buffers[1], 0, 0},
                           {KERF_ARG_LOCAL, KERF_HINT_NONE, NULL, 0, 4 * self->group},
                           {KERF_ARG_BYTES, KERF_HINT_INTEGER, &step, 0, sizeof step},
                           {KERF_ARG_BYTES, KERF_HINT_REAL, &by, 0, sizeof by}};
  return self->host->kernel_launch(self->kernel, &grid, args, 5);
}

static kerf_status verify_add(void* user) {
  const struct kerf_c_case* self = user;
  int32_t out[length];
  TRY(self->host->buffer_read(self->buffers[1], 0, sizeof out, out, 0));
  TRY(self->host->finish(self->state));
  return expect(self->host, out[self->group - 1] == 1127 && out[self->group] == 1120, "the sums");
}

static kerf_status check_services(const kerf_host* host, kerf_state* state) {
  const kerf_device_info* device = host->device(state);
  const char* value = NULL;
  char kept[3] = "";
  uint64_t bytes = sizeof kept;
  int32_t found = 0;
  TRY(expect(host,
             device->type == KERF_DEVICE_CPU && strcmp(device->backend, "opencl") == 0 &&
                 (device->features & KERF_FEATURE_FP64) && device->max_group_size >= length &&
                 device->max_buffer_bytes <= device->global_memory_bytes,
             "the device"));
  const int refused = host->param(host->params(state), "absent", &value) == KERF_FAILED;
  TRY(expect(host, refused && strstr(host->message(host), "absent") != NULL, "the message"));
  TRY(host->keep(state, "key", "ab", 3));
  TRY(host->recall(state, "key", kept, &bytes, &found));
  return expect(host, found && strcmp(kept, "ab") == 0, "what was kept");
}

static kerf_status setup_add(const kerf_host* host, kerf_state* state, void* user) {
  struct kerf_c_case self = {host, state};
  const kerf_measurement how = {sizeof how, KERF_TIMING_SPAN, &self, reset_add,
                                run_add,    verify_add,       1000};
  const char* group = NULL;
  (void)user;
  TRY(check_services(host, state));
  TRY(host->param(host->params(state), "group", &group));
  self.group = strtoul(group, NULL, 10);
  TRY(build(&self, "add"));
  TRY(expect(host, host->kernel_max_group_size(self.kernel) >= self.group, "the group's limit"));
  TRY(host->buffer_create(state, 2048, 0, &self.buffers[0]));
  TRY(host->buffer_create(state, sizeof(int32_t[length]), KERF_BUFFER_OUTPUT, &self.buffers[1]));
  TRY(host->set_bytes(state, 512));
  TRY(host->set_flops(state, 64));
  TRY(host->set_counter(state, "hits", 2.5, "%", KERF_BETTER_HIGHER));
  TRY(host->measure(state, &how));
  host->buffer_release(self.buffers[0]);
  host->kernel_release(self.kernel);
  return KERF_OK;
}

static kerf_status run_shift(void* user) {
  const struct kerf_c_case* self = user;
  const kerf_sampler sampler = {sizeof sampler, KERF_EDGE_CLAMP_TO_EDGE, 0, 0};
  const kerf_grid grid = {sizeof grid, 2, {2, 1}, {0}};
  const kerf_arg args[] = {{KERF_ARG_IMAGE, KERF_HINT_NONE, self->images[0], 0, 0},
                           {KERF_ARG_SAMPLER, KERF_HINT_NONE, &sampler, 0, 0},
                           {KERF_ARG_IMAGE, KERF_HINT_NONE, self->images[1], 0, 0}};
  return self->host->kernel_launch(self->kernel, &grid, args, 3);
}

static kerf_status verify_shift(void* user) {
  const struct kerf_c_case* self = user;
  float out[8];
  TRY(self->host->image_read(self->images[1], sizeof out, out, KERF_TRANSFER_WAIT));
  return expect(self->host, out[0] == 1 && out[1] == 0 && out[4] == 1, "the pixels");
}

static kerf_status setup_image(const kerf_host* host, kerf_state* state, void* user) {
  struct kerf_c_case self = {host, state};
  const kerf_measurement how = {sizeof how, KERF_TIMING_WALL, &self, NULL, run_shift, verify_shift};
  const kerf_image_info in = {sizeof in, 2, {2, 1, 1}, 4, KERF_CHANNEL_UNORM8, 0};
  const kerf_image_info out = {sizeof out, 2, {2, 1, 1}, 4, KERF_CHANNEL_FLOAT, KERF_BUFFER_OUTPUT};
  const uint8_t pixels[] = {9, 9, 9, 9, 255, 0, 0, 0};
  (void)user;
  TRY(build(&self, "shift"));
  TRY(host->image_create(state, &in, &self.images[0]));
  TRY(host->image_create(state, &out, &self.images[1]));
  TRY(host->image_write(self.images[0], sizeof pixels, pixels, KERF_TRANSFER_WAIT));
  TRY(host->measure(state, &how));
  host->image_release(self.images[0]);
  return KERF_OK;
}

static kerf_status run_native(void* user) {
  const struct kerf_c_case* self = user;
  cl_command_queue queue = self->opencl->queue(self->state);
  const int32_t words[] = {1, 2};
  cl_event event = NULL;
  void* memory = NULL;
  TRY(self->opencl->memory(self->buffers[0], &memory));
  TRY(self->host->bracket_begin(self->state, "first"));
  clEnqueueFillBuffer(queue, memory, &words[0], 4, 0, 4, 0, NULL, NULL);
  TRY(self->host->bracket_end(self->state));
  clEnqueueFillBuffer(queue, memory, &words[1], 4, 4, 4, 0, NULL, &event);
  TRY(self->opencl->hand_over(self->state, event, "second"));
  return clReleaseEvent(event) == CL_SUCCESS ? KERF_OK : KERF_FAILED;
}

static kerf_status verify_native(void* user) {
  const struct kerf_c_case* self = user;
  int32_t out[2];
  void* context = NULL;
  void* device = NULL;
  cl_command_queue queue = self->opencl->queue(self->state);
  clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof context, &context, NULL);
  clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof device, &device, NULL);
  TRY(self->host->buffer_read(self->buffers[0], 0, sizeof out, out, KERF_TRANSFER_WAIT));
  return expect(self->host,
                out[0] == 1 && out[1] == 2 && context == self->opencl->context(self->state) &&
                    device == self->opencl->device(self->state),
                "the native handles");
}

/* `user` names the extension. */
static kerf_status setup_native(const kerf_host* host, kerf_state* state, void* user) {
  struct kerf_c_case self = {host, state};
  const kerf_measurement how = {sizeof how, KERF_TIMING_DEVICE, &self,
                                NULL,       run_native,         verify_native};
  const void* table = NULL;
  TRY(host->extension(state, user, 1, &table));
  self.opencl = table;
  TRY(host->buffer_create(state, 8, KERF_BUFFER_OUTPUT, &self.buffers[0]));
  return host->measure(state, &how);
}

/* `user` is the value that it must not have. */
static kerf_status group_is_not(const kerf_host* host, const kerf_params* params, void* user,
                                int32_t* holds) {
  const char* group = NULL;
  TRY(host->param(params, "group", &group));
  *holds = strcmp(group, user) != 0;
  return KERF_OK;
}

static kerf_status register_cases(const kerf_host* host, kerf_registry* registry) {
  const char* const names[] = {"group", "word"};
  const char* const values[] = {"4", "four", "8", "eight", "16", "sixteen"};
  kerf_family* family = NULL;
  TRY(host->family_create(registry, "c/add", setup_add, NULL, &family));
  TRY(host->family_add_axis(family, names, 2, values, 3));
  TRY(host->family_add_constraint(family, group_is_not, "8"));
  TRY(host->family_add_tag(family, "wide", group_is_not, "4"));
  TRY(host->family_create(registry, "c/image", setup_image, NULL, &family));
  TRY(host->family_create(registry, "c/opencl", setup_native, KERF_EXTENSION_OPENCL, &family));
  return host->family_create(registry, "c/cuda", setup_native, KERF_EXTENSION_CUDA, &family);
}

const kerf_plugin* kerf_plugin_entry(void) {
  static const kerf_plugin plugin = {sizeof plugin, KERF_ABI_VERSION, register_cases};
  return &plugin;
}
