#include "worker/device/cuda/api.hpp"

#include <dlfcn.h>

#include "base/add_absent.hpp"
#include "base/error.hpp"

namespace kerf::cuda {

Api::Api(const std::string& name) : library(name) {
  library.find("cuDevicePrimaryCtxRelease_v2", release_context);
  library.find("cuDevicePrimaryCtxGetState", context_state);
  library.find("cuCtxGetCurrent", current_context);
}

void Api::fail(Code code, std::string_view action) const {
  const char* name = nullptr;
  const char* text = nullptr;
  const bool known = error_name(code, &name) == success && error_text(code, &text) == success;
  const std::string cause =
      known ? fmt::format("{} ({})", name, text) : fmt::format("CUDA error {}", code);
  if (code == out_of_memory) {
    throw CaseError(Status::skipped, Failure::no_device_memory,
                    "too little device memory: {} failed with {}", action, cause);
  }
  throw CaseError(Status::failed, "{} failed with {}", action, cause);
}

unsigned Api::attribute(int device, DeviceAttribute which) const {
  int value = 0;
  return device_attribute(&value, which, device) == success ? value : 0;
}

int Api::version() const {
  int number = 0;
  check(driver_version(&number), "asking for CUDA's version");
  return number;
}

std::vector<void*> Api::contexts() const {
  std::vector<void*> all;
  int count = 0;
  if (context_state == nullptr || device_count(&count) != success) return all;
  void* context = nullptr;
  if (current_context(&context) == success && context != nullptr) all.push_back(context);
  for (int device = 0; device < count; ++device) {
    unsigned flags = 0;
    int is_active = 0;
    context_state(device, &flags, &is_active);
    if (is_active == 0 || retain_context(&context, device) != success) continue;
    release_context(device);
    add_absent(all, {context});
  }
  return all;
}

void Api::wait_for_every_context() const {
  void* own = nullptr;
  current_context(&own);
  for (void* context : contexts()) {
    if (context != own) set_context(context);
    const Code code = synchronize();
    if (context != own) set_context(own);
    check(code, "waiting for the device");
  }
}

const Api* started_driver() {
  if (dlopen(cuda_library, RTLD_LAZY | RTLD_NOLOAD) == nullptr) return nullptr;
  static const Api api(cuda_library);
  constexpr Code not_started = 3;
  int count = 0;
  return api.device_count(&count) == not_started ? nullptr : &api;
}

}  // namespace kerf::cuda
