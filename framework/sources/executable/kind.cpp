// An ordinary Google Benchmark executable, or a script that starts one.
#include "sources/kind.hpp"

#include <fstream>

#include "base/limits.hpp"
#include "base/text.hpp"
#include "sources/elf_file.hpp"
#include "sources/executable/executable.hpp"

namespace kerf {
namespace {

// It comes with the machine, as it does for a plugin, whose worker has loaded it.
bool is_language_runtime(const Path& library) {
  const std::string name = library.filename();
  return std::ranges::any_of(
      split("ld- libc.so libm.so libdl.so librt.so libpthread.so libgcc_s.so libstdc++.so", ' '),
      [&](const std::string& start) { return name.starts_with(start); });
}

// Asks the dynamic linker, as ldd does.
void add_libraries(Listing& listing, const ListRequest& request) {
  const auto elf = read_elf(listing.path);
  if (!elf) listing.build_gap = "a script's build cannot be kept";
  if (!elf || elf->needed_libraries.empty()) return;
  Command command{.arguments = {listing.path},
                  .environment = request.environment,
                  .cancellation = request.caller.cancellation};
  command.environment["LD_TRACE_LOADED_OBJECTS"] = "1";
  for (const std::string& line :
       split(supervise(command, request.timeout, limits::message_bytes).out, '\n')) {
    const std::size_t arrow = line.find(" => ");
    const std::size_t start = arrow == std::string::npos ? 0 : arrow + 4;
    const std::string path = trimmed(line.substr(start, line.rfind(" (0x") - start));
    if (std::error_code absent;
        std::filesystem::is_regular_file(path, absent) && !is_language_runtime(path))
      listing.files.insert(std::filesystem::absolute(path));
  }
}

class GbenchKind final : public SourceKind {
  bool claims(const Path& file) const override {
    std::error_code absent;
    if (!is_regular_file(file, absent)) return false;  // a pipe would block
    if (const auto elf = read_elf(file)) return elf->is_program;
    std::ifstream script(file);
    return script.get() == '#' && script.get() == '!';
  }

  std::string subject(const Path& file) const override { return "executable " + file.string(); }

  void list(Listing& listing, const ListRequest& request) const override {
    Executable executable{listing.path, request.caller.cancellation};
    listing.cases = list_benchmarks(executable, request.environment, request.timeout);
    listing.start = start_as_process(executable);
    listing.needs_device = false;
    add_libraries(listing, request);
  }
};

}  // namespace

const SourceKind& gbench_kind() {
  static const GbenchKind kind;
  return kind;
}

}  // namespace kerf
