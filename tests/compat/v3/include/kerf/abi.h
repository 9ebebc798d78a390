/* The C interface between kerf and a plugin. C++ authors include <kerf/plugin.hpp> instead.
 *
 * Growth: a struct that begins with `size` only grows at its end. Whoever fills one in sets `size`
 * to its own sizeof, and the reader treats the fields beyond that as zero.
 * A flag or a constant that this file does not name is refused, so that it can get a meaning later.
 * Ownership: the host copies every string and array before the call returns, unless the function
 * says otherwise. Handles belong to the host, which frees what is left when the launch ends.
 * Threads: call the host only from the thread on which it called the plugin.
 * Errors: no exception or longjmp may cross this interface. */
#ifndef KERF_ABI_H
#define KERF_ABI_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Rises whenever this file grows. A host loads plugins of its own version and all earlier ones. */
#define KERF_ABI_VERSION 2

#define KERF_EXPORT __attribute__((visibility("default")))

/* A host function that returns anything but KERF_OK has left a message. A callback passes such a
 * status on by returning it, or calls `set_message` and returns one of its own. */
typedef int32_t kerf_status;
enum {
  KERF_OK = 0,
  KERF_FAILED = 1,
  KERF_SKIPPED = 2, /* this device cannot run the case */
  KERF_WRONG = 3    /* the result is not the expected one */
};

typedef struct kerf_host kerf_host;
typedef struct kerf_registry kerf_registry; /* valid during register_cases */
typedef struct kerf_family kerf_family;     /* valid during register_cases */
typedef struct kerf_params kerf_params;     /* valid during the callback that got it */
typedef struct kerf_state kerf_state;       /* valid during setup, like the four below */
typedef struct kerf_buffer kerf_buffer;
typedef struct kerf_image kerf_image;
typedef struct kerf_program kerf_program;
typedef struct kerf_kernel kerf_kernel;

/* Called once a launch. It must call `measure` once, or return KERF_SKIPPED. */
typedef kerf_status (*kerf_setup)(const kerf_host* host, kerf_state* state, void* user);
/* Sets *holds to 0 or 1 for one combination of parameter values. */
typedef kerf_status (*kerf_predicate)(const kerf_host* host, const kerf_params* params, void* user,
                                      int32_t* holds);
typedef kerf_status (*kerf_step)(void* user);

/* Which of a sample's times is judged. */
enum { KERF_TIMING_DEVICE = 0, KERF_TIMING_SPAN = 1, KERF_TIMING_WALL = 2 };

typedef struct kerf_measurement {
  uint32_t size;
  uint32_t timing;
  void* user;
  kerf_step reset;     /* before every iteration, untimed; may be NULL */
  kerf_step run;       /* issues the timed commands */
  kerf_step verify;    /* after the first iteration, the last and some others; may be NULL */
  uint64_t warm_up_ns; /* 0: as the run says */
} kerf_measurement;

enum { KERF_DEVICE_OTHER = 0, KERF_DEVICE_CPU = 1, KERF_DEVICE_GPU = 2 };
enum { KERF_FEATURE_FP64 = 1, KERF_FEATURE_FP16 = 2, KERF_FEATURE_IMAGES = 4 };

typedef struct kerf_device_info {
  uint32_t size;
  uint32_t type;
  const char* name;    /* as the driver reports it */
  const char* backend; /* "opencl", "cuda" or "vulkan" */
  const char* driver_version;
  const char* extensions; /* separated by spaces */
  uint64_t features;
  uint64_t compute_units;
  uint64_t max_group_size;
  uint64_t local_memory_bytes;
  uint64_t global_memory_bytes;
  uint64_t max_buffer_bytes;
} kerf_device_info;

/* Passed in arrays, so it never grows. */
typedef struct kerf_header {
  const char* name; /* as an #include spells it */
  const char* text;
} kerf_header;

/* All sources but one may be NULL. CUDA takes its own if there is one, and else the one in OpenCL
 * C. Vulkan takes SPIR-V if there is any, and else GLSL. */
typedef struct kerf_program_info {
  uint32_t size;
  const char* source;  /* OpenCL C */
  const char* options; /* may be NULL */
  const char* cuda_source;
  const char* name; /* of the source, in the compiler's messages; may be NULL */
  const kerf_header* headers;
  size_t header_count;
  const char* glsl_source; /* a compute shader, which sees a kernel's name as KERNEL_name */
  const void* spirv;
  size_t spirv_bytes;
} kerf_program_info;

/* What each channel of a pixel holds. A kernel reads an UNORM or SNORM channel as a fraction. */
enum {
  KERF_CHANNEL_FLOAT = 0,
  KERF_CHANNEL_HALF = 1,
  KERF_CHANNEL_INT8 = 2,
  KERF_CHANNEL_INT16 = 3,
  KERF_CHANNEL_INT32 = 4,
  KERF_CHANNEL_UINT8 = 5,
  KERF_CHANNEL_UINT16 = 6,
  KERF_CHANNEL_UINT32 = 7,
  KERF_CHANNEL_SNORM8 = 8,
  KERF_CHANNEL_SNORM16 = 9,
  KERF_CHANNEL_UNORM8 = 10,
  KERF_CHANNEL_UNORM16 = 11
};

typedef struct kerf_image_info {
  uint32_t size;
  uint32_t dimensions; /* 1 to 3 */
  uint64_t extent[3];  /* in pixels */
  uint32_t channels;   /* 1, 2 or 4 */
  uint32_t channel_type;
  uint64_t flags; /* as for a buffer */
} kerf_image_info;

enum {
  KERF_EDGE_CLAMP_TO_EDGE = 0,
  KERF_EDGE_BORDER = 1,
  KERF_EDGE_REPEAT = 2,
  KERF_EDGE_MIRROR = 3,
  KERF_EDGE_NONE = 4
};

typedef struct kerf_sampler {
  uint32_t size;
  uint32_t edge;
  uint32_t linear;     /* 0: the nearest pixel */
  uint32_t normalized; /* 1: coordinates run from 0 to 1 */
} kerf_sampler;

/* An output is poisoned again before the last verified iteration, which must rewrite it. */
enum { KERF_BUFFER_OUTPUT = 1 };

/* Without KERF_TRANSFER_WAIT the host memory must stay as it is until the queue has drained. */
enum { KERF_TRANSFER_WAIT = 1 };

enum {
  KERF_ARG_BUFFER = 0, /* data: the kerf_buffer; offset: in bytes */
  KERF_ARG_LOCAL = 1,  /* bytes: how much local memory */
  KERF_ARG_BYTES = 2,  /* data and bytes: a value; hint: what the value is */
  KERF_ARG_IMAGE = 3,  /* data: the kerf_image */
  KERF_ARG_SAMPLER = 4 /* data: a kerf_sampler */
};
enum { KERF_HINT_NONE = 0, KERF_HINT_INTEGER = 1, KERF_HINT_REAL = 2 };

/* Passed in arrays, so it never grows: a new kind keeps its details behind `data`. */
typedef struct kerf_arg {
  uint32_t kind;
  uint32_t hint;
  const void* data;
  uint64_t offset;
  uint64_t bytes;
} kerf_arg;

typedef struct kerf_grid {
  uint32_t size;
  uint32_t dimensions; /* 1 to 3 */
  uint64_t global[3];  /* in work-items */
  uint64_t local[3];   /* all 0: the driver chooses */
} kerf_grid;

enum { KERF_BETTER_LOWER = 0, KERF_BETTER_HIGHER = 1 };

/* Valid for as long as the plugin is loaded. */
struct kerf_host {
  uint32_t size;
  void* host_data;

  /* The latest message. It is valid until the next call to the host. */
  const char* (*message)(const kerf_host* host);
  void (*set_message)(const kerf_host* host, const char* text);

  /* A family's cases are the product of its axes. Every `user` must outlive the plugin's use. */
  kerf_status (*family_create)(kerf_registry* registry, const char* name, kerf_setup setup,
                               void* user, kerf_family** family);
  /* `values` holds `row_count` rows of `name_count` texts: the names step together. */
  kerf_status (*family_add_axis)(kerf_family* family, const char* const* names, size_t name_count,
                                 const char* const* values, size_t row_count);
  kerf_status (*family_add_constraint)(kerf_family* family, kerf_predicate keep, void* user);
  /* With `applies` NULL, every case of the family gets the tag. */
  kerf_status (*family_add_tag)(kerf_family* family, const char* tag, kerf_predicate applies,
                                void* user);

  /* The results of these three live as long as their first argument. */
  kerf_status (*param)(const kerf_params* params, const char* name, const char** value);
  const kerf_params* (*params)(kerf_state* state);
  const kerf_device_info* (*device)(kerf_state* state);

  /* Returns when the launch is over. A host call that fails inside it ends the launch, whatever the
   * callback then returns. */
  kerf_status (*measure)(kerf_state* state, const kerf_measurement* measurement);
  /* What one iteration moves and computes. */
  kerf_status (*set_bytes)(kerf_state* state, double bytes);
  kerf_status (*set_flops)(kerf_state* state, double flops);
  /* The last value set under a name is kept for the launch. `unit` may be NULL. */
  kerf_status (*set_counter)(kerf_state* state, const char* name, double value, const char* unit,
                             uint32_t better);
  /* Waits until the queue has drained. */
  kerf_status (*finish)(kerf_state* state);

  /* A new buffer holds a pattern that reads as NaN. Offsets and sizes are in bytes. */
  kerf_status (*buffer_create)(kerf_state* state, uint64_t bytes, uint32_t flags,
                               kerf_buffer** buffer);
  void (*buffer_release)(kerf_buffer* buffer);
  kerf_status (*buffer_fill)(kerf_buffer* buffer, uint64_t offset, uint64_t bytes,
                             const void* pattern, size_t pattern_bytes);
  kerf_status (*buffer_write)(kerf_buffer* buffer, uint64_t offset, uint64_t bytes,
                              const void* from, uint32_t flags);
  kerf_status (*buffer_read)(kerf_buffer* buffer, uint64_t offset, uint64_t bytes, void* to,
                             uint32_t flags);
  kerf_status (*buffer_copy)(kerf_buffer* to, uint64_t to_offset, kerf_buffer* from,
                             uint64_t from_offset, uint64_t bytes);

  /* The same source and options give the same program, built once. */
  kerf_status (*program_build)(kerf_state* state, const kerf_program_info* info,
                               kerf_program** program);
  kerf_status (*kernel_create)(kerf_program* program, const char* name, kerf_kernel** kernel);
  void (*kernel_release)(kerf_kernel* kernel);
  uint64_t (*kernel_max_group_size)(kerf_kernel* kernel);
  kerf_status (*kernel_launch)(kerf_kernel* kernel, const kerf_grid* grid, const kerf_arg* args,
                               size_t arg_count);

  /* KERF_SKIPPED on a device without images, or without this format. A new image holds poison. */
  kerf_status (*image_create)(kerf_state* state, const kerf_image_info* info, kerf_image** image);
  void (*image_release)(kerf_image* image);
  /* The whole image, row after row with no padding. Flags are as for a buffer's transfers. */
  kerf_status (*image_write)(kerf_image* image, uint64_t bytes, const void* from, uint32_t flags);
  kerf_status (*image_read)(kerf_image* image, uint64_t bytes, void* to, uint32_t flags);

  /* Sets *table to a table of <kerf/native.h>, of `version` or later. KERF_SKIPPED if this back end
   * has none of that name. The table lives as long as the plugin is loaded. */
  kerf_status (*extension)(kerf_state* state, const char* name, uint32_t version,
                           const void** table);
  /* What the plugin itself puts on the native queue between these two counts as one command, under
   * `name`. Brackets do not nest. */
  kerf_status (*bracket_begin)(kerf_state* state, const char* name);
  kerf_status (*bracket_end)(kerf_state* state);

  /* Bytes that this plugin's later launches on this device can get back, until the run ends.
   * `recall` sets *found, and fills `to` only if `*bytes` is the size that was kept; in any case it
   * leaves that size in *bytes. */
  kerf_status (*keep)(kerf_state* state, const char* key, const void* from, uint64_t bytes);
  kerf_status (*recall)(kerf_state* state, const char* key, void* to, uint64_t* bytes,
                        int32_t* found);
};

typedef struct kerf_plugin {
  uint32_t size;
  uint32_t abi_version; /* KERF_ABI_VERSION */
  /* Called once in each process, and must register the same cases each time. */
  kerf_status (*register_cases)(const kerf_host* host, kerf_registry* registry);
} kerf_plugin;

/* The one symbol that a plugin exports. The result lives as long as the plugin is loaded. */
KERF_EXPORT const kerf_plugin* kerf_plugin_entry(void);

#ifdef __cplusplus
}
#endif

#endif
