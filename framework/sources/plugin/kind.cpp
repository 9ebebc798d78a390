// A plugin: a shared library that registers cases.
#include "sources/kind.hpp"

#include <algorithm>

#include "base/selection.hpp"
#include "base/text.hpp"
#include "sources/elf_file.hpp"
#include "sources/plugin/sharing.hpp"

namespace kerf {
namespace {

bool all_start_with(const std::vector<std::string>& names, std::string_view starts) {
  const auto each = split(starts, ' ');
  return std::ranges::all_of(names, [&](const std::string& name) {
    return std::ranges::any_of(each, [&](const auto& start) { return name.starts_with(start); });
  });
}

class PluginKind final : public SourceKind {
  bool claims(const Path& /*file*/) const override { return true; }
  std::vector<Path> files_in_folder(const Path& folder) const override {
    return files_in(folder, ".so");
  }
  std::string subject(const Path& file) const override { return "plugin " + file.string(); }

  void list(Listing& listing, const ListRequest& request) const override {
    try {
      list_in_worker(listing, request);
    } catch (const WorkerFault& fault) {
      if (fault.failure != Failure::not_a_library || listing.path.ends_with(".so")) throw;
      throw WorkerFault(
          fault.status, fault.what(), fault.output,
          "\nnor is it a Google Benchmark executable; for a file of results, see `kerf import`");
    }
    listing.can_share_worker = can_share_process(listing.path);
    listing.has_user_code = listing.source != built_in_source;
  }

  Catalogue describe(Listing& listing, const ListRequest& request) const override {
    return describe_in_worker(listing, request);
  }
};

}  // namespace

bool can_share_process(const std::string& path) {
  const auto file = read_elf(path);
  return file && file->has_tables &&
         all_start_with(file->unique_symbols,
                        "_ZSt _ZNSt _ZZSt _ZZNSt _ZZNKSt _ZGVZNSt _ZGVZNKSt") &&
         all_start_with(file->needed_libraries,
                        "libc.so libm.so libdl.so librt.so libpthread.so ld-linux libstdc++.so "
                        "libgcc_s.so libasan.so libubsan.so libOpenCL.so");
}

const SourceKind& plugin_kind() {
  static const PluginKind kind;
  return kind;
}

}  // namespace kerf
