// Loads one OpenCL driver through the ICD loader, and gives its devices their identities.
#pragma once

#include <memory>
#include <string>

#include "worker/device/backend.hpp"

namespace kerf::opencl {

// `library` is what an .icd file holds: a path, or a name for the dynamic linker.
std::unique_ptr<Backend> load_driver(const std::string& library);

// A queue of kerf's own on a cl_device_id that another part of this process has found.
std::unique_ptr<Queue> open_known_device(void* id);

}  // namespace kerf::opencl
