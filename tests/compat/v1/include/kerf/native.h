/* The tables that `kerf_host.extension` gives: a back end's own handles, for calling libraries.
 * C++ authors include <kerf/opencl.hpp> or <kerf/cuda.hpp> instead. The rules of abi.h hold here.
 * Every handle stays the host's, and is valid until the launch ends or its buffer is released. */
#ifndef KERF_NATIVE_H
#define KERF_NATIVE_H

#include <kerf/abi.h>

#define KERF_EXTENSION_OPENCL "opencl"
#define KERF_EXTENSION_OPENCL_VERSION 1

typedef struct kerf_opencl {
  uint32_t size;
  void* (*context)(kerf_state* state); /* cl_context */
  void* (*device)(kerf_state* state);  /* cl_device_id */
  void* (*queue)(kerf_state* state);   /* cl_command_queue: in order, with profiling */
  kerf_status (*memory)(kerf_buffer* buffer, void** memory); /* cl_mem */
  /* Counts the command of a cl_event as one of the case's. The host takes a reference of its own.
   */
  kerf_status (*hand_over)(kerf_state* state, void* event, const char* name);
} kerf_opencl;

#define KERF_EXTENSION_CUDA "cuda"
#define KERF_EXTENSION_CUDA_VERSION 1

typedef struct kerf_cuda {
  uint32_t size;
  void* (*context)(kerf_state* state);  /* CUcontext: the primary one, and current */
  int32_t (*device)(kerf_state* state); /* CUdevice */
  void* (*stream)(kerf_state* state);   /* CUstream, which is also a cudaStream_t */
  kerf_status (*pointer)(kerf_buffer* buffer, void** pointer); /* on the device */
  /* Counts the time between two recorded CUevents as one command. They stay the plugin's, and must
   * not be recorded again or destroyed before the next callback. */
  kerf_status (*hand_over)(kerf_state* state, void* start, void* end, const char* name);
} kerf_cuda;

#endif
