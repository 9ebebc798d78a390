// The few calls of CUDA's driver that test plugins make by hand, without the toolkit.
#pragma once

#include <dlfcn.h>

#include <stdexcept>
#include <string>

namespace by_hand {

// `CudaCall<void*>("cuStreamSynchronize")(stream)`. A failure throws.
template <class... Args>
class CudaCall {
 public:
  explicit CudaCall(const char* name)
      : name_(name),
        function_(
            reinterpret_cast<int (*)(Args...)>(dlsym(dlopen("libcuda.so.1", RTLD_LAZY), name))) {}

  void operator()(Args... args) const {
    if (const int code = function_(args...); code != 0) {
      throw std::runtime_error(name_ + (" failed with " + std::to_string(code)));
    }
  }

 private:
  const char* name_;
  int (*function_)(Args...);
};

}  // namespace by_hand
