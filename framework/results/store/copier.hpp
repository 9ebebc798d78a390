// Copies results from one database to another, where every id is different.
#pragma once

#include <cstdint>
#include <map>
#include <utility>

#include "base/result.hpp"
#include "base/run.hpp"
#include "results/store/database.hpp"

namespace kerf {

// Both databases need an open transaction. Ids given are the source's, and ids returned the
// target's.
class Copier {
 public:
  Copier(Database& source, Database& target) : source_(source), target_(target) {}

  // With its launches, samples, metrics and pairs, into the target's `run`.
  void copy_result(ResultId result, RunId run);

  // The same case, device, driver and side in the target's `run`.
  std::optional<ResultId> counterpart(ResultId result, RunId run);

 private:
  struct Catalogue;

  Row row_of(const char* select, std::int64_t id);
  void translate(Cell& id, const Catalogue& catalogue);
  void translate_names(Row& result);
  void copy_rows(const char* select, const char* table, std::int64_t from, std::int64_t to);

  static const Catalogue cases, devices, drivers, contexts, metrics;

  Database& source_;
  Database& target_;
  std::map<std::pair<const Catalogue*, std::int64_t>, std::int64_t> translated_;
};

}  // namespace kerf
