#include "worker/device/backend.hpp"

#include "worker/device/cuda/driver.hpp"
#include "worker/device/opencl/platforms.hpp"

namespace kerf {

std::unique_ptr<Backend> load_backend(const std::string& backend, const std::string& library) {
  if (backend == opencl_backend) return opencl::load_driver(library);
  if (backend == cuda_backend) return cuda::load_driver(library);
  throw Error("there is no back end named '{}'", backend);
}

}  // namespace kerf
