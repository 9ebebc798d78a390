#include "sources/kind.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <utility>

#include "base/error.hpp"
#include "base/program_cases.hpp"
#include "base/selection.hpp"

namespace kerf {
namespace {

// The first that claims a file has it, and a plugin is whatever is left.
auto source_kinds() {
  return std::array{&python_kind, &gbench_kind, &kernel_file_kind, &suite_kind, &plugin_kind};
}

std::vector<Path> source_files_in(const Path& folder) {
  std::vector<Path> files;
  for (const SourceKind* kind : source_kinds()) {
    const std::vector<Path> own = kind->files_in_folder(folder);
    files.insert(files.begin(), own.begin(), own.end());
  }
  return files;
}

std::unique_ptr<Worker> start_lister(const Listing& listing, const ListRequest& request) {
  return (listing.start_worker ? *listing.start_worker : worker_processes(request.caller))(
      {.environment = request.environment, .folder = request.folder});
}

}  // namespace

void list_in_worker(Listing& listing, const ListRequest& request) {
  const ListCases order{listing.path, request.overrides, request.kept, request.only};
  Allowance allowance{request.timeout};
  listing.cases = start_lister(listing, request)->ask_for<CaseList>(order, allowance).cases;
  listing.start = start_in_worker(order);
}

Catalogue SourceKind::describe(Listing& listing, const ListRequest& request) const {
  list(listing, request);
  Catalogue catalogue;
  std::map<std::vector<std::string>, std::size_t> positions;
  std::map<std::string, Case> cases;
  for (const Case& each : std::exchange(listing.cases, {})) {
    std::vector<std::string> names{each.family};
    for (const Param& param : each.params) names.push_back(param.name);
    const auto [position, fresh] = positions.try_emplace(names, catalogue.families.size());
    if (fresh) catalogue.families.push_back({each.family});
    std::vector<Axis>& axes = catalogue.families[position->second].axes;
    for (std::size_t at = 0; at < each.params.size(); ++at) {
      if (fresh) axes.push_back({{each.params[at].name}});
      const std::vector row{each.params[at].value};
      if (std::ranges::count(axes[at].rows, row) == 0) axes[at].rows.push_back(row);
    }
    cases.emplace(case_name(each.family, each.params), each);
  }
  catalogue.find = [cases = std::move(cases)](const std::vector<std::string>& names) {
    std::vector<Case> found;
    for (const std::string& name : names) {
      if (const auto known = cases.find(name); known != cases.end()) found.push_back(known->second);
    }
    return found;
  };
  return catalogue;
}

Catalogue describe_in_worker(Listing& listing, const ListRequest& request) {
  const ListCases source{listing.path, request.overrides};
  const std::shared_ptr<Worker> worker = start_lister(listing, request);
  listing.start = start_in_worker(source);
  Allowance at_first{request.timeout};
  return {worker->ask_for<FamilyList>(ListFamilies{source}, at_first).families,
          [=, timeout = request.timeout](const std::vector<std::string>& names) {
            Allowance allowance{timeout};
            ListCases order = source;
            order.only = names;
            return worker->ask_for<CaseList>(order, allowance).cases;
          }};
}

const SourceKind& kind_of(const Path& file) {
  const auto kinds = source_kinds();
  return **std::ranges::find_if(kinds, [&](const SourceKind* kind) { return kind->claims(file); });
}

const SourceKind& kind_of(const Listing& listing) {
  return is_command_source(listing.source) ? command_kind : kind_of(listing.path);
}

std::vector<Listing> find_source_files(const Caller& caller,
                                       const std::vector<std::string>& sources) {
  std::vector<Listing> listings;
  std::set<Path> seen;
  for (const std::string& source : sources) {
    if (is_command_source(source)) {
      if (seen.insert(source).second) listings.push_back({source});
      continue;
    }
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
