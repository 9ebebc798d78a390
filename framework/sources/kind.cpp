#include "sources/kind.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "base/error.hpp"
#include "base/selection.hpp"

namespace kerf {
namespace {

// The first that claims a file has it, and a plugin is whatever is left.
auto source_kinds() {
  return std::array{&python_kind(), &gbench_kind(), &kernel_file_kind(), &suite_kind(),
                    &plugin_kind()};
}

std::vector<Path> source_files_in(const Path& folder) {
  std::vector<Path> files;
  for (const SourceKind* kind : source_kinds()) {
    const std::vector<Path> own = kind->files_in_folder(folder);
    files.insert(files.begin(), own.begin(), own.end());
  }
  return files;
}

}  // namespace

std::unique_ptr<Worker> SourceKind::start_lister(const Listing& listing,
                                                 const ListRequest& request) {
  return (listing.start_worker ? *listing.start_worker : worker_processes(request.caller))(
      {.environment = request.environment, .folder = request.folder});
}

void SourceKind::list_in_worker(Listing& listing, const ListRequest& request) {
  const ListCases order{listing.path, request.overrides, request.kept, request.only};
  Allowance allowance{request.timeout};
  listing.cases = start_lister(listing, request)->ask_for<CaseList>(order, allowance).cases;
  listing.start = start_in_worker(order);
}

const SourceKind& kind_of(const Path& file) {
  const auto kinds = source_kinds();
  return **std::ranges::find_if(kinds, [&](const SourceKind* kind) { return kind->claims(file); });
}

std::vector<Listing> find_source_files(const Caller& caller,
                                       const std::vector<std::string>& sources) {
  std::vector<Listing> listings;
  std::set<Path> seen;
  for (const std::string& source : sources) {
    const std::string given =
        source == built_in_source ? caller.prefix + "/lib/kerf/plugins" : source;
    std::error_code failure;
    const Path path = std::filesystem::canonical(given, failure);
    if (failure) throw Error("cannot find {}: {}", given, failure.message());
    const std::vector<Path> files =
        is_directory(path, failure) ? source_files_in(path) : std::vector{path};
    if (files.empty())
      throw Error("the folder {} holds no plugin (*.so) and no suite (*.yaml)", given);
    for (const Path& file : files) {
      if (seen.insert(weakly_canonical(file, failure)).second)
        listings.push_back({source, file, file_version(file)});
    }
  }
  return listings;
}

}  // namespace kerf
