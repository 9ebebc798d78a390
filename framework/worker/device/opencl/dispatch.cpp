#include "worker/device/opencl/dispatch.hpp"

#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <map>
#include <string>

#include "base/error.hpp"
#include "base/system/descriptor.hpp"
#include "base/system/library.hpp"
#include "worker/device/backends.hpp"

namespace kerf::opencl {
namespace {

// Null unless the library is a driver. A loader has the same entry point, but would load them all.
ListPlatforms platform_lister(const std::string& library) {
  if (library.substr(library.rfind('/') + 1).starts_with("libOpenCL")) return nullptr;
  void* handle = dlopen(library.c_str(), RTLD_LAZY | RTLD_NOLOAD);
  if (handle == nullptr) return nullptr;
  void* lookup = dlsym(handle, "clGetExtensionFunctionAddress");
  Dl_info owner{};
  if (lookup == nullptr || dladdr(lookup, &owner) == 0 || library != owner.dli_fname) {
    dlclose(handle);
    return nullptr;
  }
  return reinterpret_cast<ListPlatforms>(
      reinterpret_cast<void* (*)(const char*)>(lookup)("clIcdGetPlatformIDsKHR"));
}

std::vector<ListPlatforms> loaded_drivers() {
  // A process with PyTorch has hundreds of libraries, and asking each takes milliseconds in all.
  thread_local std::map<std::string, ListPlatforms> known;
  std::vector<ListPlatforms> drivers;
  for (const std::string& library : loaded_libraries()) {
    const auto [entry, fresh] = known.try_emplace(library);
    if (fresh) entry->second = platform_lister(library);
    if (entry->second != nullptr) drivers.push_back(entry->second);
  }
  return drivers;
}

// The dynamic linker protects the whole pages of a library's relocated constants.
bool is_protected(std::uintptr_t page, std::uintptr_t page_bytes) {
  std::pair asked{page, page_bytes};
  const auto holds = [](dl_phdr_info* library, std::size_t /*size*/, void* data) {
    const auto [start, bytes] = *static_cast<decltype(asked)*>(data);
    for (const auto& part : std::span(library->dlpi_phdr, library->dlpi_phnum)) {
      const std::uintptr_t first = library->dlpi_addr + part.p_vaddr;
      if (part.p_type == PT_GNU_RELRO && start >= first / bytes * bytes &&
          start + bytes <= first + part.p_memsz)
        return 1;
    }
    return 0;
  };
  return dl_iterate_phdr(holds, &asked) != 0;
}

}  // namespace

bool is_in_use() { return !loaded_drivers().empty(); }

std::vector<cl_platform_id> platforms_of(ListPlatforms list) {
  cl_uint count = 0;
  if (list(0, nullptr, &count) != CL_SUCCESS) return {};
  std::vector<cl_platform_id> platforms(count);
  if (count > 0 && list(count, platforms.data(), nullptr) != CL_SUCCESS) return {};
  return platforms;
}

std::vector<cl_platform_id> loaded_platforms() {
  std::vector<cl_platform_id> platforms;
  for (const ListPlatforms list : loaded_drivers())
    std::ranges::copy(platforms_of(list), std::back_inserter(platforms));
  return platforms;
}

std::vector<cl_icd_dispatch*> dispatch_tables(cl_platform_id platform) {
  constexpr std::uintptr_t second_version_tag = 0x4F50454E434C3331;
  auto* const* pointers = reinterpret_cast<cl_icd_dispatch* const*>(platform);
  if (reinterpret_cast<std::uintptr_t>(pointers[0]->clGetPlatformIDs) == second_version_tag &&
      pointers[1] != nullptr)
    return {pointers[0], pointers[1]};
  return {pointers[0]};
}

void overwrite_entry(void** entry, void* function) {
  const auto bytes = static_cast<std::uintptr_t>(sysconf(_SC_PAGESIZE));
  const std::uintptr_t page = reinterpret_cast<std::uintptr_t>(entry) / bytes * bytes;
  const bool was_protected = is_protected(page, bytes);
  const auto protect = [&](int rights) {
    if (was_protected && mprotect(reinterpret_cast<void*>(page), bytes, rights) != 0)
      throw Error("cannot watch the OpenCL driver's commands: {}", system_error_text());
  };
  protect(PROT_READ | PROT_WRITE);
  *entry = function;
  protect(PROT_READ);
}

}  // namespace kerf::opencl
