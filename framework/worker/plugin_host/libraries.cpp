#include "worker/plugin_host/libraries.hpp"

#include "base/system/build_files.hpp"
#include "base/system/library.hpp"

namespace kerf {
namespace {

// PoCL makes a library of each kernel, in a folder under that of its program.
bool is_compiled_kernel(Path library) {
  std::error_code absent;
  for (int depth = 0; depth < 8; ++depth) {
    library = library.parent_path();
    if (exists(library / "program.bc", absent)) return true;
  }
  return false;
}

}  // namespace

void note_new_libraries(const std::set<std::string>& before, bool beside_driver) {
  const auto is_drivers = [](const std::string& name) {
    return is_system_library(name) || Path(name).filename().string().starts_with("libnvrtc") ||
           is_compiled_kernel(name);
  };
  for (const std::string& name : loaded_libraries()) {
    if (!before.contains(name) && !(beside_driver && is_drivers(name))) note_build_file(name);
  }
}

}  // namespace kerf
