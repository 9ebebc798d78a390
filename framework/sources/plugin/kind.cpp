// A plugin: a shared library that registers cases.
#include "sources/kind.hpp"

#include "base/selection.hpp"
#include "sources/elf_file.hpp"
#include "worker/device/backends.hpp"

namespace kerf {
namespace {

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
    listing.backends = backends_where(compiles_kernels);
    listing.can_share_worker = can_share_process(listing.path);
    listing.has_user_code = listing.source != built_in_source;
  }

  Catalogue describe(Listing& listing, const ListRequest& request) const override {
    listing.backends = backends_where(compiles_kernels);
    return describe_in_worker(listing, request);
  }
};

}  // namespace

const SourceKind& plugin_kind = PluginKind();

}  // namespace kerf
