// A file's families for `kerf tune`: from a worker, or else worked out from the list of its cases.
#include <algorithm>
#include <map>
#include <utility>

#include "sources/kind.hpp"

namespace kerf {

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

Catalogue SourceKind::describe_in_worker(Listing& listing, const ListRequest& request) {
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

}  // namespace kerf
