// Times the recorded kernels of dispatches.h on every OpenCL device, and checks their outputs.
// Build it with `cc reproduce.c -o reproduce -lOpenCL`, and run it in this folder.
#define CL_TARGET_OPENCL_VERSION 120
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { most_devices = 16, most_samples = 200 };

struct Argument {
  enum { value, local, buffer, view, image, sampler } kind;  // a null buffer is `local` too
  size_t bytes;
  const char* contents;  // a value's bytes, or an array's file; none means zeros
  const char* output;    // the file of an array that the kernel changes; empty means zeros
  size_t real_bytes;     // of one element, if that is a float or a double
  size_t within;         // the argument that a view is a part of
  size_t offset;
  cl_image_format format;
  cl_image_desc shape;
  cl_bool is_normalized;
  cl_addressing_mode edge;
  cl_filter_mode filter;
};

struct Dispatch {
  const char* file;
  const char* options;
  const char* kernel;
  cl_uint dimensions;
  size_t offset[3];
  size_t global[3];
  size_t local[3];  // zeros leave it to the driver
  cl_uint count;
  const struct Argument* arguments;
};

#include "dispatches.h"

static void check(cl_int code, const char* step) {
  if (code == CL_SUCCESS) return;
  fprintf(stderr, "%s failed with error %d\n", step, code);
  exit(1);
}

// At least so many bytes, and a final zero.
static char* read_file(const char* name, size_t bytes) {
  if (name == NULL || name[0] == 0) return calloc(bytes + 1, 1);
  FILE* file = fopen(name, "rb");
  if (file == NULL || fseek(file, 0, SEEK_END) != 0) {
    perror(name);
    exit(1);
  }
  const size_t size = (size_t)ftell(file);
  char* data = calloc((size > bytes ? size : bytes) + 1, 1);
  rewind(file);
  check(fread(data, 1, size, file) != size, name);
  fclose(file);
  return data;
}

static cl_kernel build(cl_context context, cl_device_id device, const struct Dispatch* dispatch) {
  static char log[1 << 20];
  const char* source = read_file(dispatch->file, 0);
  cl_int code;
  cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &code);
  check(code, "clCreateProgramWithSource");
  code = clBuildProgram(program, 1, &device, dispatch->options, NULL, NULL);
  clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL);
  if (code != CL_SUCCESS) fputs(log, stderr);
  check(code, "clBuildProgram");
  cl_kernel kernel = clCreateKernel(program, dispatch->kernel, &code);
  check(code, "clCreateKernel");
  return kernel;
}

static void transfer(cl_command_queue queue, cl_mem memory, const struct Argument* argument,
                     char* host, int reads) {
  const cl_image_desc* shape = &argument->shape;
  const size_t origin[3] = {0};
  const size_t region[3] = {shape->image_width, shape->image_height, shape->image_depth};
  cl_int code;
  if (argument->kind == image) {
    code = reads ? clEnqueueReadImage(queue, memory, 1, origin, region, 0, 0, host, 0, 0, 0)
                 : clEnqueueWriteImage(queue, memory, 1, origin, region, 0, 0, host, 0, 0, 0);
  } else {
    code = reads ? clEnqueueReadBuffer(queue, memory, 1, 0, argument->bytes, host, 0, 0, 0)
                 : clEnqueueWriteBuffer(queue, memory, 1, 0, argument->bytes, host, 0, 0, 0);
  }
  check(code, "a transfer");
}

static void set_argument(cl_context context, cl_kernel kernel, const struct Argument* all,
                         cl_uint at, cl_mem* memory) {
  const struct Argument* own = &all[at];
  const cl_buffer_region region = {own->offset, own->bytes};
  cl_int code = CL_SUCCESS;
  if (own->kind == value || own->kind == local) {
    code = clSetKernelArg(kernel, at, own->bytes, own->contents);
  } else if (own->kind == sampler) {
    cl_sampler made = clCreateSampler(context, own->is_normalized, own->edge, own->filter, &code);
    if (code == CL_SUCCESS) code = clSetKernelArg(kernel, at, sizeof made, &made);
  } else {
    if (own->kind == image) {
      memory[at] = clCreateImage(context, 0, &own->format, &own->shape, NULL, &code);
    } else if (own->kind == buffer) {
      memory[at] = clCreateBuffer(context, 0, own->bytes, NULL, &code);
    } else {
      memory[at] =
          clCreateSubBuffer(memory[own->within], 0, CL_BUFFER_CREATE_TYPE_REGION, &region, &code);
    }
    if (code == CL_SUCCESS) code = clSetKernelArg(kernel, at, sizeof(cl_mem), &memory[at]);
  }
  check(code, "setting an argument");
}

static double real_at(const char* data, size_t at, size_t width) {
  return width == 4 ? ((const float*)data)[at] : ((const double*)data)[at];
}

static void compare(cl_uint position, const struct Argument* argument, const char* got) {
  char* wanted = read_file(argument->output, argument->bytes);
  const size_t width = argument->real_bytes > 0 ? argument->real_bytes : 1;
  size_t differing = 0;
  size_t first = 0;
  double worst = 0;
  for (size_t at = 0; at < argument->bytes / width; ++at) {
    if (memcmp(got + at * width, wanted + at * width, width) == 0) continue;
    double gap = width == 1 ? 0 : real_at(got, at, width) - real_at(wanted, at, width);
    if (gap < 0) gap = -gap;
    if (differing++ == 0 || (worst == worst && !(gap <= worst))) first = at, worst = gap;
  }
  if (differing == 0) {
    printf("    argument %u is as recorded\n", position);
  } else if (width == 1) {
    printf("    argument %u differs in %zu bytes, from byte %zu on\n", position, differing, first);
  } else {
    printf("    argument %u differs in %zu values, most at %zu: %.9g, and not %.9g\n", position,
           differing, first, real_at(got, first, width), real_at(wanted, first, width));
  }
  free(wanted);
}

static int by_size(const void* left, const void* right) {
  return (*(const double*)left > *(const double*)right) -
         (*(const double*)left < *(const double*)right);
}

static void measure(cl_context context, cl_device_id device, cl_command_queue queue,
                    const struct Dispatch* dispatch) {
  const struct Argument* all = dispatch->arguments;
  cl_kernel kernel = build(context, device, dispatch);
  cl_mem* memory = calloc(dispatch->count + 1, sizeof(cl_mem));
  char** inputs = calloc(dispatch->count + 1, sizeof(char*));
  for (int views = 0; views < 2; ++views) {  // after the buffers that they lie in
    for (cl_uint at = 0; at < dispatch->count; ++at) {
      if ((all[at].kind == view) == views) set_argument(context, kernel, all, at, memory);
      if (!views && memory[at] != NULL) inputs[at] = read_file(all[at].contents, all[at].bytes);
    }
  }
  double times[most_samples];
  int taken = 0;
  for (double total = 0; taken < most_samples && (taken < 5 || total < 1e9); ++taken) {
    for (cl_uint at = 0; at < dispatch->count; ++at) {
      if (inputs[at] != NULL && (taken == 0 || all[at].output != NULL))
        transfer(queue, memory[at], &all[at], inputs[at], 0);
    }
    cl_event event;
    cl_ulong start, end;
    check(clEnqueueNDRangeKernel(queue, kernel, dispatch->dimensions, dispatch->offset,
                                 dispatch->global, dispatch->local[0] ? dispatch->local : NULL, 0,
                                 NULL, &event),
          "clEnqueueNDRangeKernel");
    check(clWaitForEvents(1, &event), "the kernel");
    check(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, sizeof start, &start, NULL) |
              clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL),
          "clGetEventProfilingInfo");
    clReleaseEvent(event);
    total += times[taken] = (double)(end - start);
  }
  qsort(times, (size_t)taken, sizeof(double), by_size);
  printf("  %s: %.1f us on %zu", dispatch->kernel, times[taken / 2] / 1000, dispatch->global[0]);
  for (cl_uint side = 1; side < dispatch->dimensions; ++side)
    printf("x%zu", dispatch->global[side]);
  puts(" work-items");
  for (cl_uint at = 0; at < dispatch->count; ++at) {
    if (all[at].output != NULL) {
      transfer(queue, memory[at], &all[at], inputs[at], 1);
      compare(at, &all[at], inputs[at]);
    }
    if (memory[at] != NULL) clReleaseMemObject(memory[at]);
    free(inputs[at]);
  }
  free(inputs);
  free(memory);
}

int main(void) {
  cl_platform_id platforms[most_devices];
  cl_uint count;
  check(clGetPlatformIDs(most_devices, platforms, &count), "finding a driver");
  for (cl_uint platform = 0; platform < count && platform < most_devices; ++platform) {
    cl_device_id devices[most_devices];
    cl_uint found = 0;
    clGetDeviceIDs(platforms[platform], CL_DEVICE_TYPE_ALL, most_devices, devices, &found);
    for (cl_uint at = 0; at < found && at < most_devices; ++at) {
      char name[256] = "", version[256] = "";
      clGetDeviceInfo(devices[at], CL_DEVICE_NAME, sizeof name, name, NULL);
      clGetDeviceInfo(devices[at], CL_DRIVER_VERSION, sizeof version, version, NULL);
      printf("%s, driver %s\n", name, version);
      cl_int code;
      cl_context context = clCreateContext(NULL, 1, &devices[at], NULL, NULL, &code);
      check(code, "clCreateContext");
      cl_command_queue queue =
          clCreateCommandQueue(context, devices[at], CL_QUEUE_PROFILING_ENABLE, &code);
      check(code, "clCreateCommandQueue");
      for (size_t next = 0; next < sizeof dispatches / sizeof dispatches[0]; ++next)
        measure(context, devices[at], queue, &dispatches[next]);
    }
  }
  return 0;
}
