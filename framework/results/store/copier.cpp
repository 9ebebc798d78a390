#include "results/store/copier.hpp"

#include "base/error.hpp"

namespace kerf {

// A table of names: an id, then the columns that identify a row, then any others.
struct Copier::Catalogue {
  const char* table;
  const char* select;
  const char* find;
  std::ptrdiff_t identifying_columns;
  const char* child_table = nullptr;
  const char* select_children = nullptr;
};

const Copier::Catalogue Copier::cases{"cases",
                                      "SELECT * FROM cases WHERE id = ?",
                                      "SELECT id FROM cases WHERE name = ?",
                                      1,
                                      "case_params",
                                      "SELECT * FROM case_params WHERE case_id = ?"};
const Copier::Catalogue Copier::devices{"devices", "SELECT * FROM devices WHERE id = ?",
                                        "SELECT id FROM devices WHERE name = ?", 1};
const Copier::Catalogue Copier::drivers{
    "drivers", "SELECT * FROM drivers WHERE id = ?",
    "SELECT id FROM drivers WHERE name = ? AND version = ? AND reported_name = ?", 3};
const Copier::Catalogue Copier::contexts{"contexts",
                                         "SELECT * FROM contexts WHERE id = ?",
                                         "SELECT id FROM contexts WHERE digest = ?",
                                         1,
                                         "context_entries",
                                         "SELECT * FROM context_entries WHERE context_id = ?"};
const Copier::Catalogue Copier::metrics{
    "metrics", "SELECT * FROM metrics WHERE id = ?",
    "SELECT id FROM metrics WHERE name = ? AND unit = ? AND better = ?", 3};

Row Copier::row_of(const char* select, std::int64_t id) {
  Row row;
  if (!source_.query(select, id).next(row)) {
    throw Error("database {}: it refers to a row that is gone; `PRAGMA foreign_key_check` finds it",
                source_.path());
  }
  return row;
}

void Copier::translate(Cell& id, const Catalogue& catalogue) {
  const auto from = std::get<std::int64_t>(id);
  const auto [known, fresh] = translated_.try_emplace({&catalogue, from});
  if (fresh) {
    Row row = row_of(catalogue.select, from);
    const Row identity(row.begin() + 1, row.begin() + 1 + catalogue.identifying_columns);
    const auto found = target_.number(catalogue.find, identity);
    // As in store_device: an import may have brought the bare name of a measured device.
    if (found && &catalogue == &devices) {
      target_.execute(
          "UPDATE devices SET backend = ?3, family = ?4, model = ?5, ordinal = ?6, type = ?7 "
          "WHERE name = ?2 AND backend = 'import' AND ?3 != 'import'",
          row);
    }
    row.front() = {};
    known->second = found ? *found : target_.insert(catalogue.table, row);
    if (!found && catalogue.child_table != nullptr)
      copy_rows(catalogue.select_children, catalogue.child_table, from, known->second);
  }
  id = known->second;
}

// The first column names the parent.
void Copier::copy_rows(const char* select, const char* table, std::int64_t from, std::int64_t to) {
  Query rows = source_.query(select, from);
  for (Row row; rows.next(row);) {
    row.front() = to;
    target_.insert(table, row);
  }
}

// A row of results begins: id, run_id, case_id, device_id, driver_id, side.
void Copier::translate_names(Row& result) {
  translate(result.at(2), cases);
  translate(result.at(3), devices);
  translate(result.at(4), drivers);
}

void Copier::copy_result(ResultId result, RunId run) {
  Row row = row_of("SELECT * FROM results WHERE id = ?", result);
  row.at(0) = {};
  row.at(1) = run;
  translate_names(row);
  translate(row.back(), contexts);
  const ResultId copy = target_.insert("results", row);
  copy_rows("SELECT * FROM result_tags WHERE result_id = ?", "result_tags", result, copy);
  copy_rows("SELECT * FROM launches WHERE result_id = ?", "launches", result, copy);
  copy_rows("SELECT * FROM samples WHERE result_id = ?", "samples", result, copy);
  copy_rows("SELECT * FROM result_builds WHERE result_id = ?", "result_builds", result, copy);
  copy_rows("SELECT * FROM pairings WHERE result_id = ?", "pairings", result, copy);
  copy_rows("SELECT * FROM pairs WHERE result_id = ?", "pairs", result, copy);
  Query values = source_.query("SELECT * FROM launch_metrics WHERE result_id = ?", result);
  while (values.next(row)) {
    row.at(0) = copy;
    translate(row.at(2), metrics);
    target_.insert("launch_metrics", row);
  }
}

std::optional<ResultId> Copier::counterpart(ResultId result, RunId run) {
  Row row = row_of("SELECT * FROM results WHERE id = ?", result);
  translate_names(row);
  return target_.number(
      "SELECT id FROM results "
      "WHERE run_id = ? AND case_id = ? AND device_id = ? AND driver_id = ? AND side = ?",
      run, Row(row.begin() + 2, row.begin() + 6));
}

}  // namespace kerf
