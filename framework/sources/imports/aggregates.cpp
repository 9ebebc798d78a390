#include "sources/imports/aggregates.hpp"

#include <map>
#include <optional>
#include <set>

#include "base/text.hpp"

namespace kerf {
namespace {

RowRole at_last_underscore(const std::string& name) {
  const std::size_t mark = name.rfind('_');
  if (mark == name.npos || mark == 0) return {name, ""};
  return {name.substr(0, mark), name.substr(mark + 1)};
}

std::optional<RowRole> stated_role(const Fields& row) {
  const std::string name = row.text("name");
  if (const std::string aggregate = row.text("aggregate_name"); !aggregate.empty()) {
    const std::size_t suffix = name.ends_with("_" + aggregate) ? aggregate.size() + 1 : 0;
    return RowRole{name.substr(0, name.size() - suffix), aggregate};
  }
  if (!row.has("run_type")) return std::nullopt;
  return lower_case(trimmed(row.text("run_type"))) == "aggregate" ? at_last_underscore(name)
                                                                  : RowRole{name, ""};
}

class RowsByName {
 public:
  explicit RowsByName(const std::vector<BenchmarkRow>& rows) {
    for (const BenchmarkRow& row : rows) rows_[row.fields.text("name")].push_back(&row.fields);
  }

  std::size_t count(const std::string& name) const {
    const auto found = rows_.find(name);
    return found == rows_.end() ? 0 : found->second.size();
  }

  // The aggregates of one benchmark all state the same iterations, but for the oldest stddev's 0.
  bool is_beside_mean(const std::string& benchmark, const std::string& name) const {
    if (count(benchmark + "_mean") == 0 || count(name) == 0) return false;
    const auto iterations = rows_.at(name).front()->number("iterations");
    return iterations == 0.0 ||
           iterations == rows_.at(benchmark + "_mean").front()->number("iterations");
  }

  bool has_aggregates(const std::string& benchmark) const {
    const std::string last = benchmark.substr(benchmark.rfind('/') + 1);
    const bool ends_in_argument =
        last != benchmark && (last.find_first_not_of("0123456789") == last.npos ||
                              last.find(':') != last.npos || last.ends_with("_time"));
    return count(benchmark) > 1 || ends_in_argument ||
           is_beside_mean(benchmark, benchmark + "_stddev") ||
           is_beside_mean(benchmark, benchmark + "_median");
  }

 private:
  std::map<std::string, std::vector<const Fields*>> rows_;
};

RowRole guessed_role(const std::string& name, const RowRole* previous, const RowsByName& rows) {
  static const std::set<std::string> statistics{"mean", "median", "stddev", "cv"};
  RowRole role = at_last_underscore(name);
  if (rows.count(name + "_mean") > 0 && rows.has_aggregates(name)) return {name, ""};
  if (statistics.contains(role.aggregate) && rows.has_aggregates(role.benchmark)) return role;
  if ((role.aggregate == "BigO" || role.aggregate == "RMS") &&
      rows.count(role.benchmark + "_BigO") > 0) {
    return role;
  }
  // The user's own statistics follow the library's.
  if (previous != nullptr && !previous->aggregate.empty()) {
    const std::string& benchmark = previous->benchmark;
    if (name.size() > benchmark.size() + 1 && name.starts_with(benchmark + "_") &&
        rows.is_beside_mean(benchmark, name)) {
      return {benchmark, name.substr(benchmark.size() + 1)};
    }
  }
  return {name, ""};
}

}  // namespace

std::vector<RowRole> roles_of(const std::vector<BenchmarkRow>& rows) {
  const RowsByName by_name(rows);
  std::vector<RowRole> roles;
  roles.reserve(rows.size());
  for (const BenchmarkRow& row : rows) {
    const auto stated = stated_role(row.fields);
    roles.push_back(stated ? *stated
                           : guessed_role(row.fields.text("name"),
                                          roles.empty() ? nullptr : &roles.back(), by_name));
  }
  return roles;
}

}  // namespace kerf
