#include "results/store/merge.hpp"

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include "base/error.hpp"
#include "results/store/decisions.hpp"
#include "results/store/parts.hpp"
#include "results/store/reader.hpp"
#include "results/store/tunings.hpp"

namespace kerf {
namespace {

// A table of names: an id, then the columns that identify a row, then any others.
struct NameTable {
  const char* table;
  const char* select;
  const char* find;
  std::ptrdiff_t identifying_columns;
  const char* child_table = nullptr;
  const char* select_children = nullptr;
};

constexpr NameTable case_table{"cases",
                               "SELECT * FROM cases WHERE id = ?",
                               "SELECT id FROM cases WHERE name = ?",
                               1,
                               "case_params",
                               "SELECT * FROM case_params WHERE case_id = ?"};
constexpr NameTable device_table{"devices", "SELECT * FROM devices WHERE id = ?",
                                 "SELECT id FROM devices WHERE name = ?", 1};
constexpr NameTable driver_table{
    "drivers", "SELECT * FROM drivers WHERE id = ?",
    "SELECT id FROM drivers WHERE name = ? AND version = ? AND reported_name = ?", 3};
constexpr NameTable context_table{"contexts",
                                  "SELECT * FROM contexts WHERE id = ?",
                                  "SELECT id FROM contexts WHERE digest = ?",
                                  1,
                                  "context_entries",
                                  "SELECT * FROM context_entries WHERE context_id = ?"};
constexpr NameTable metric_table{
    "metrics", "SELECT * FROM metrics WHERE id = ?",
    "SELECT id FROM metrics WHERE name = ? AND unit = ? AND better = ?", 3};

// Copies results from one database to another, where every id is different. Both need an open
// transaction. Ids given are the source's, and ids returned the target's.
class Copier {
 public:
  Copier(Database& source, Database& target) : source_(source), target_(target) {}

  // With its launches, samples, metrics and pairs, into the target's `run`.
  void copy_result(ResultId result, RunId run) {
    Row row = row_of("SELECT * FROM results WHERE id = ?", result);
    row.at(0) = {};
    row.at(1) = run;
    translate_names(row);
    translate(row.back(), context_table);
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
      translate(row.at(2), metric_table);
      target_.insert("launch_metrics", row);
    }
  }

  // The same case, device, driver and side in the target's `run`.
  std::optional<ResultId> counterpart(ResultId result, RunId run) {
    Row row = row_of("SELECT * FROM results WHERE id = ?", result);
    translate_names(row);
    return target_.number(
        "SELECT id FROM results "
        "WHERE run_id = ? AND case_id = ? AND device_id = ? AND driver_id = ? AND side = ?",
        run, Row(row.begin() + 2, row.begin() + 6));
  }

 private:
  Row row_of(const char* select, std::int64_t id) {
    Row row;
    if (!source_.query(select, id).next(row)) {
      throw Error(
          "database {}: it refers to a row that is gone; `PRAGMA foreign_key_check` finds it",
          source_.path());
    }
    return row;
  }

  void translate(Cell& id, const NameTable& names) {
    const auto from = std::get<std::int64_t>(id);
    const auto [known, fresh] = translated_.try_emplace({&names, from});
    if (fresh) {
      Row row = row_of(names.select, from);
      const Row identity(row.begin() + 1, row.begin() + 1 + names.identifying_columns);
      const auto found = target_.number(names.find, identity);
      // As in store_device: an import may have brought the bare name of a measured device.
      if (found && &names == &device_table) {
        target_.execute(
            "UPDATE devices SET backend = ?3, family = ?4, model = ?5, ordinal = ?6, type = ?7 "
            "WHERE name = ?2 AND backend = 'import' AND ?3 != 'import'",
            row);
      }
      row.front() = {};
      known->second = found ? *found : target_.insert(names.table, row);
      if (!found && names.child_table != nullptr)
        copy_rows(names.select_children, names.child_table, from, known->second);
    }
    id = known->second;
  }

  // A row of results begins: id, run_id, case_id, device_id, driver_id, side.
  void translate_names(Row& result) {
    translate(result.at(2), case_table);
    translate(result.at(3), device_table);
    translate(result.at(4), driver_table);
  }

  // The first column names the parent.
  void copy_rows(const char* select, const char* table, std::int64_t from, std::int64_t to) {
    Query rows = source_.query(select, from);
    for (Row row; rows.next(row);) {
      row.front() = to;
      target_.insert(table, row);
    }
  }

  Database& source_;
  Database& target_;
  std::map<std::pair<const NameTable*, std::int64_t>, std::int64_t> translated_;
};

// From a source's run and the number of a part of it, to the target's run that holds that part.
using Holders = std::map<std::pair<RunId, int>, RunId>;

// Returns the target's id for each of the source's.
std::map<std::int64_t, std::int64_t> merge_acceptances(Database& source, Database& target,
                                                       const Holders& holders) {
  std::map<std::int64_t, std::int64_t> ids;
  // One of a case that has vanished has no result in its run, and goes with the first part.
  Query rows = source.query(
      "SELECT a.id, a.run_id, coalesce((SELECT part FROM result_view AS r JOIN result_parts USING "
      "(result_id) WHERE r.run_id = a.run_id AND r.case_name = a.case_name AND r.device = "
      "a.device_name), 0), restarts, undone_at, case_name, device_name, reason, accepted_at "
      "FROM acceptances AS a JOIN runs ON runs.id = a.run_id ORDER BY a.id");
  std::int64_t id = 0;
  Holders::key_type part;
  bool restarts = false;
  std::optional<std::string> undone_at;
  for (Row identity; rows.next(id, part.first, part.second, restarts, undone_at, identity);) {
    // A later rename clears `restarts`, and nothing sets it again.
    auto found = target.number(
        "UPDATE acceptances SET restarts = restarts AND ?1, "
        "undone_at = coalesce(max(undone_at, ?2), undone_at, ?2) WHERE case_name = ?3 "
        "AND device_name = ?4 AND reason = ?5 AND accepted_at = ?6 RETURNING id",
        restarts, undone_at, identity);
    if (!found) {
      found = target.number(
          "INSERT INTO acceptances (run_id, restarts, undone_at, case_name, device_name, reason, "
          "accepted_at) VALUES (?, ?, ?, ?, ?, ?, ?) RETURNING id",
          holders.lower_bound(part)->second, restarts, undone_at, identity);
    }
    ids.emplace(id, *found);
  }
  return ids;
}

void upsert_all(Query rows, Database& target, const char* upsert) {
  for (Row row; rows.next(row);) target.execute(upsert, row);
}

void merge_renames(Database& source, Database& target) {
  upsert_all(
      source.query("SELECT * FROM renames"), target,
      "INSERT INTO renames VALUES (?1, ?2, ?3, ?4, ?5) ON CONFLICT DO UPDATE SET new_name = ?2, "
      "reason = ?3, accepted_at = ?4, undone_at = ?5 WHERE (?4, ?2, ?3, coalesce(?5, '')) > "
      "(accepted_at, new_name, reason, coalesce(undone_at, ''))");
  // As in store_rename: a name that was later taken into use again leads nowhere else.
  target.execute(
      "DELETE FROM renames WHERE EXISTS (SELECT * FROM renames AS later "
      "WHERE later.undone_at IS NULL AND later.new_name = renames.old_name AND later.accepted_at > "
      "renames.accepted_at)");
}

// Of two decisions on one run, the later holds.
void merge_withdrawals(Database& source, Database& target) {
  upsert_all(source.query("SELECT * FROM withdrawals"), target,
             "INSERT INTO withdrawals VALUES (?1, ?2, ?3, ?4, ?5, ?6) ON CONFLICT DO UPDATE SET "
             "stands = ?4, reason = ?5, decided_at = ?6 "
             "WHERE (?6, ?4, ?5) > (decided_at, stands, reason)");
}

// Where the two disagree, the outcome is the same whichever of them is the source.
void merge_decisions(Database& source, Database& target, Copier& copier, const Holders& holders) {
  const auto acceptances = merge_acceptances(source, target, holders);
  Query rows = source.query(
      "SELECT result_id, run_id, coalesce(part, 0), coalesce(acceptance_id, 0), metric, ratio "
      "FROM regressions LEFT JOIN result_parts USING (result_id) "
      "JOIN results ON results.id = result_id JOIN runs ON runs.id = run_id");
  ResultId result = 0;
  Holders::key_type part;
  std::int64_t acceptance = 0;
  for (Row flag; rows.next(result, part.first, part.second, acceptance, flag);) {
    const auto copy = copier.counterpart(result, holders.at(part));
    if (!copy) continue;
    std::optional<std::int64_t> lifted_by;
    if (acceptances.contains(acceptance)) lifted_by = acceptances.at(acceptance);
    // The first acceptance that stands is the one that lifted it.
    target.execute(
        "INSERT INTO regressions VALUES (?1, ?2, ?3, ?4) ON CONFLICT DO UPDATE SET "
        "ratio = max(ratio, ?3), acceptance_id = (SELECT id FROM acceptances "
        "WHERE id IN (acceptance_id, ?4) ORDER BY undone_at IS NOT NULL, accepted_at, reason)",
        *copy, flag, lifted_by);
  }
  restore_flags(target);
  merge_renames(source, target);
  merge_withdrawals(source, target);
}

std::string_view joined_files(const Run& run) { return value_in(run.context, joined_files_key); }

// Of two with one key, which a user may have given twice. An import may have gained files since.
bool is_same_part(const Run& left, const Run& right) {
  if (left.kind != right.kind || left.testbed != right.testbed) return false;
  if (left.kind == RunKind::imported) {
    const std::string_view ours = joined_files(left);
    const std::string_view theirs = joined_files(right);
    if (ours.empty() || theirs.empty()) return left.selection.devices == right.selection.devices;
    return ours.starts_with(theirs) || theirs.starts_with(ours);
  }
  return left.started_at == right.started_at && left.selection == right.selection &&
         left.context == right.context;
}

// A run only ever gains results and launches.
auto progress_of(Database& database, const Part& part) {
  std::int64_t rows = 0;
  for (const ResultId result : results_of(database, part))
    rows += 1 + *database.number("SELECT count(*) FROM launches WHERE result_id = ?", result);
  return std::pair(part.run.complete, rows);
}

class Merger {
 public:
  Merger(Database& target, Parts parts)
      : target_(target),
        last_id_(target.number("SELECT seq FROM sqlite_sequence WHERE name = 'runs'").value_or(0)),
        parts_(std::move(parts)) {}

  void add(Database& source) {
    Copier copier(source, target_);
    std::vector<Part> theirs;
    for (const auto& [key, parts] : read_parts(source, read_runs(source)))
      theirs.insert(theirs.end(), parts.begin(), parts.end());
    std::ranges::stable_sort(
        theirs, {}, [](const Part& part) { return std::tie(part.run.started_at, part.run.id); });
    for (const Part& part : theirs) add(source, copier, part);
    Holders holders;
    for (const Part& part : theirs) holders[{part.run.id, part.number}] = find(part)->run.id;
    merge_decisions(source, target_, copier, holders);
    merge_tunings(source, target_);
  }

  std::set<std::string> finish() {
    for (auto& [key, parts] : parts_) {
      if (!need_joining(target_, parts)) continue;
      join_parts(target_, parts);
      changed_.insert(key);
    }
    if (!changed_.empty()) give_ids();
    return changed_;
  }

 private:
  Part* find(const Part& theirs) {
    for (Part& ours : parts_[theirs.run.key]) {
      if (is_same_part(ours.run, theirs.run)) return &ours;
    }
    return nullptr;
  }

  void add(Database& source, Copier& copier, const Part& theirs) {
    Part* ours = find(theirs);
    const bool is_final = ours != nullptr && ours->run.complete &&
                          joined_files(ours->run) == joined_files(theirs.run);
    if (is_final || (ours != nullptr && progress_of(source, theirs) <= progress_of(target_, *ours)))
      return;
    Part copy{theirs.run};
    copy.run.id = add_provisional_run(target_, theirs.run);
    for (const ResultId result : results_of(source, theirs))
      copier.copy_result(result, copy.run.id);
    changed_.insert(copy.run.key);
    std::vector<Part>& siblings = parts_[copy.run.key];
    if (ours == nullptr) return siblings.push_back(std::move(copy));
    if (ours->number > 0) take_apart(target_, ours->run.id, siblings);
    replace_run(target_, ours->run.id, copy.run.id);
    copy.earlier_id = ours->earlier_id;
    copy.own_id = ours->own_id;
    *ours = std::move(copy);
  }

  // A run that was rebuilt gets its id back. Where one was split, the newest piece does.
  void give_ids() {
    std::map<RunId, std::set<RunId>> claims;
    for (const std::string& key : changed_) {
      for (const Part& part : parts_[key]) {
        if (part.run.id < 0 && part.earlier_id > 0) claims[part.run.id].insert(part.earlier_id);
      }
    }
    std::vector<RunId> newest_first = provisional_runs();
    std::ranges::reverse(newest_first);
    for (const RunId run : newest_first) {
      for (const RunId id : claims[run])
        target_.execute("UPDATE OR IGNORE runs SET id = ? WHERE id = ?", id, run);
    }
    for (const RunId run : provisional_runs())
      target_.execute("UPDATE runs SET id = ? WHERE id = ?", ++last_id_, run);
    target_.execute("UPDATE sqlite_sequence SET seq = ? WHERE name = 'runs'", last_id_);
  }

  std::vector<RunId> provisional_runs() {
    return target_.query("SELECT id FROM runs WHERE id < 0 ORDER BY started_at, -id")
        .values<RunId>();
  }

  Database& target_;
  RunId last_id_;
  Parts parts_;
  std::set<std::string> changed_;
};

// Of the keys under which some shard is a run of its own.
Parts parts_with_loose_shards(Database& database) {
  std::set<std::string> keys;
  Query rows =
      database.query("SELECT key FROM runs JOIN run_options ON run_id = id WHERE name = 'shard'");
  for (std::string key; rows.next(key);) keys.insert(key);
  if (keys.empty()) return {};
  std::vector<Run> runs = read_runs(database);
  std::erase_if(runs, [&](const Run& run) { return !keys.contains(run.key); });
  return read_parts(database, runs);
}

}  // namespace

std::set<std::string> merge_databases(Database& target, std::span<const std::string> sources,
                                      const OpenSource& open) {
  std::set<std::string> changed;
  target.write([&] {
    Merger merger(target, read_parts(target, read_runs(target)));
    for (const std::string& path : sources) {
      Database source = open(path);
      source.read([&] { merger.add(source); });
    }
    changed = merger.finish();
  });
  return changed;
}

bool has_shards_to_join(Database& database) {
  bool found = false;
  database.read([&] {
    for (auto& [key, parts] : parts_with_loose_shards(database))
      found = found || need_joining(database, parts);
  });
  return found;
}

void join_shards(Database& database) {
  if (!has_shards_to_join(database)) return;
  database.outside_transaction("PRAGMA foreign_keys = ON");  // a reader's copy has them off
  database.write([&] { Merger(database, parts_with_loose_shards(database)).finish(); });
}

}  // namespace kerf
