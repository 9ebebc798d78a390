/* An OpenCL program for `kerf capture` to watch. It prints a result and its arguments,
 * and ends with the status that is its first argument. */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>

/* Drivers never free their compilers. */
/* NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming) */
const char* __asan_default_options(void) { return "detect_leaks=0:use_sigaltstack=0"; }

int main(int count, char** words) {
  const char* source = "kernel void grow(global int* x, int by) { x[get_global_id(0)] += by * N; }";
  cl_platform_id platform;
  cl_device_id device;
  int values[64] = {1};
  const size_t items = 64;
  clGetPlatformIDs(1, &platform, NULL);
  clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
  cl_mem x = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof values, values, NULL);
  cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
  clBuildProgram(program, 1, &device, "-DN=10", NULL, NULL);
  cl_kernel grow = clCreateKernel(program, "grow", NULL);
  clSetKernelArg(grow, 0, sizeof(cl_mem), (const void*)&x);
  for (int by = 1; by <= 3; ++by) {
    clSetKernelArg(grow, 1, sizeof by, &by);
    clEnqueueNDRangeKernel(queue, grow, 1, NULL, &items, NULL, 0, NULL, NULL);
  }
  clEnqueueReadBuffer(queue, x, CL_TRUE, 0, sizeof values, values, 0, NULL, NULL);
  printf("%d", values[0]);
  for (int at = 2; at < count; ++at) printf("|%s", words[at]);
  return count > 1 ? (int)strtol(words[1], NULL, 10) : 0;
}
