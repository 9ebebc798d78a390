#include "base/system/library.hpp"

#include <dlfcn.h>
#include <link.h>

#include <filesystem>
#include <fstream>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"

namespace kerf {

Library::Library(std::string name)
    : name_(std::move(name)), handle_(dlopen(name_.c_str(), RTLD_LAZY | RTLD_LOCAL)) {
  if (handle_ != nullptr) return;
  // The dynamic linker gives its reason as text alone.
  const std::string reason = dlerror();
  const std::size_t absent = reason.find(": cannot open shared object");
  throw Error(absent == std::string::npos         ? Failure::not_a_library
              : reason.substr(0, absent) == name_ ? Failure::library_absent
                                                  : Failure::dependency_absent,
              reason);
}

std::string Library::path() const {
  link_map* map = nullptr;
  return dlinfo(handle_, RTLD_DI_LINKMAP, &map) == 0 ? map->l_name : name_;
}

std::string Library::fingerprint() const {
  std::string start(std::size_t{1} << 20, '\0');
  std::ifstream file(path(), std::ios::binary);
  start.resize(file.read(start.data(), std::ssize(start)).gcount());
  std::error_code unknown;
  return fmt::format("{:016x}", stable_hash(start) + std::filesystem::file_size(path(), unknown));
}

void* Library::address_of(const char* symbol) const { return dlsym(handle_, symbol); }

void Library::lacks(const char* symbol) const {
  throw Error("{} has no function {}; it is too old, or another library", name_, symbol);
}

std::set<std::string> loaded_libraries() {
  std::set<std::string> names;
  dl_iterate_phdr(
      [](dl_phdr_info* library, std::size_t /*size*/, void* all) {
        static_cast<std::set<std::string>*>(all)->emplace(library->dlpi_name);
        return 0;
      },
      &names);
  return names;
}

}  // namespace kerf
