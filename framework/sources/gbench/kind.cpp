// An ordinary Google Benchmark executable, or a script that starts one.
#include "sources/kind.hpp"

#include <fstream>

#include "sources/elf_file.hpp"
#include "sources/gbench/executable.hpp"

namespace kerf {
namespace {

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
  }
};

}  // namespace

const SourceKind& gbench_kind() {
  static const GbenchKind kind;
  return kind;
}

}  // namespace kerf
