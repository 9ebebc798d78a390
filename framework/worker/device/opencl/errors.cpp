#include <array>
#include <utility>

#include "base/error.hpp"
#include "worker/device/opencl/api.hpp"

namespace kerf::opencl {
namespace {

#define KERF_NAMED(code) std::pair(code, std::string_view(#code))
constexpr std::array names{KERF_NAMED(CL_DEVICE_NOT_FOUND),
                           KERF_NAMED(CL_DEVICE_NOT_AVAILABLE),
                           KERF_NAMED(CL_COMPILER_NOT_AVAILABLE),
                           KERF_NAMED(CL_MEM_OBJECT_ALLOCATION_FAILURE),
                           KERF_NAMED(CL_OUT_OF_RESOURCES),
                           KERF_NAMED(CL_OUT_OF_HOST_MEMORY),
                           KERF_NAMED(CL_MEM_COPY_OVERLAP),
                           KERF_NAMED(CL_IMAGE_FORMAT_NOT_SUPPORTED),
                           KERF_NAMED(CL_BUILD_PROGRAM_FAILURE),
                           KERF_NAMED(CL_MISALIGNED_SUB_BUFFER_OFFSET),
                           KERF_NAMED(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST),
                           KERF_NAMED(CL_INVALID_VALUE),
                           KERF_NAMED(CL_INVALID_PLATFORM),
                           KERF_NAMED(CL_INVALID_DEVICE),
                           KERF_NAMED(CL_INVALID_CONTEXT),
                           KERF_NAMED(CL_INVALID_QUEUE_PROPERTIES),
                           KERF_NAMED(CL_INVALID_COMMAND_QUEUE),
                           KERF_NAMED(CL_INVALID_MEM_OBJECT),
                           KERF_NAMED(CL_INVALID_IMAGE_SIZE),
                           KERF_NAMED(CL_INVALID_SAMPLER),
                           KERF_NAMED(CL_INVALID_BUILD_OPTIONS),
                           KERF_NAMED(CL_INVALID_PROGRAM_EXECUTABLE),
                           KERF_NAMED(CL_INVALID_KERNEL_NAME),
                           KERF_NAMED(CL_INVALID_KERNEL_DEFINITION),
                           KERF_NAMED(CL_INVALID_ARG_VALUE),
                           KERF_NAMED(CL_INVALID_ARG_SIZE),
                           KERF_NAMED(CL_INVALID_KERNEL_ARGS),
                           KERF_NAMED(CL_INVALID_WORK_GROUP_SIZE),
                           KERF_NAMED(CL_INVALID_WORK_ITEM_SIZE),
                           KERF_NAMED(CL_INVALID_EVENT),
                           KERF_NAMED(CL_INVALID_OPERATION),
                           KERF_NAMED(CL_INVALID_BUFFER_SIZE),
                           KERF_NAMED(CL_INVALID_GLOBAL_WORK_SIZE),
                           KERF_NAMED(CL_PLATFORM_NOT_FOUND_KHR)};
#undef KERF_NAMED

}  // namespace

std::string error_name(cl_int code) {
  for (const auto& [known, name] : names) {
    if (known == code) return fmt::format("{} ({})", name, code);
  }
  return fmt::format("OpenCL error {}", code);
}

void fail(cl_int code, std::string_view action) {
  // Drivers allocate at first use, so any command may be the one that finds memory short.
  if (code == CL_MEM_OBJECT_ALLOCATION_FAILURE) {
    throw CaseError(Status::skipped, Failure::no_device_memory,
                    "too little device memory: {} failed with {}", action, error_name(code));
  }
  throw CaseError(Status::failed, "{} failed with {}", action, error_name(code));
}

}  // namespace kerf::opencl
