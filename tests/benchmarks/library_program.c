/* An ordinary program for captures.py: it calls CLBlast's GEMM or clFFT a number of times. */
#define CL_TARGET_OPENCL_VERSION 120
#include <clFFT.h>
#include <clblast_c.h>
#include <stdlib.h>
#include <string.h>

enum { side = SIDE, calls = 20 };

static cl_mem random_buffer(cl_context context) {
  static float values[2 * side * side];
  for (int at = 0; at < 2 * side * side; ++at) values[at] = (float)rand() / (float)RAND_MAX;
  return clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof values, values, NULL);
}

int main(int count, char** words) {
  cl_platform_id platform;
  cl_device_id device;
  clGetPlatformIDs(1, &platform, NULL);
  clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
  cl_mem a = random_buffer(context), b = random_buffer(context), c = random_buffer(context);
  int failed = 0;
  if (count > 1 && strcmp(words[1], "gemm") == 0) {
    for (int call = 0; call < calls; ++call) {
      failed |= CLBlastSgemm(CLBlastLayoutRowMajor, CLBlastTransposeNo, CLBlastTransposeNo, side,
                             side, side, 1, a, 0, side, b, 0, side, 0.5F, c, 0, side, &queue, NULL);
    }
  } else {
    const clfftSetupData setup = {clfftVersionMajor, clfftVersionMinor, clfftVersionPatch, 0};
    clfftPlanHandle plan;
    const size_t lengths[] = {side, side};
    clfftSetup(&setup);
    clfftCreateDefaultPlan(&plan, context, CLFFT_2D, lengths);
    clfftSetResultLocation(plan, CLFFT_OUTOFPLACE);
    for (int call = 0; call < calls; ++call)
      failed |= clfftEnqueueTransform(plan, CLFFT_FORWARD, 1, &queue, 0, NULL, NULL, &a, &c, NULL);
  }
  return clFinish(queue) != CL_SUCCESS || failed != 0;
}
