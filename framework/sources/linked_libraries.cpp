// Asks the dynamic linker, as ldd does.
#include <unistd.h>

#include "base/limits.hpp"
#include "base/system/supervision.hpp"
#include "base/text.hpp"
#include "sources/elf_file.hpp"
#include "sources/kind.hpp"
#include "worker/compile/tokens.hpp"

namespace kerf {
namespace {

// It comes with the machine, as it does for a plugin, whose worker has loaded it.
bool is_language_runtime(const Path& library) {
  return compile::starts_with_any(
      library.filename().string(),
      "ld- libc.so libm.so libdl.so librt.so libpthread.so libgcc_s.so libstdc++.so");
}

}  // namespace

std::set<std::string> linked_libraries(const Path& program, const ListRequest& request,
                                       Environment variables, const Path& folder) {
  const auto elf = read_elf(program);
  if (!elf || elf->needed_libraries.empty() || access(program.c_str(), X_OK) != 0) return {};
  std::set<std::string> libraries;
  variables.insert(request.environment.begin(), request.environment.end());
  Command command{.arguments = {program},
                  .environment = variables,
                  .folder = folder,
                  .cancellation = request.caller.cancellation};
  command.environment["LD_TRACE_LOADED_OBJECTS"] = "1";
  for (const std::string& line :
       split(supervise(command, request.timeout, limits::message_bytes).out, '\n')) {
    const std::size_t arrow = line.find(" => ");
    const std::size_t start = arrow == std::string::npos ? 0 : arrow + 4;
    const Path path = folder / trimmed(line.substr(start, line.rfind(" (0x") - start));
    if (std::error_code absent;
        std::filesystem::is_regular_file(path, absent) && !is_language_runtime(path))
      libraries.insert(std::filesystem::absolute(path));
  }
  return libraries;
}

}  // namespace kerf
