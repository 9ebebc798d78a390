#include "results/store/merge.hpp"

#include <algorithm>
#include <utility>

#include "results/store/merge_decisions.hpp"
#include "results/store/parts.hpp"
#include "results/store/tunings.hpp"

namespace kerf {
namespace {

// Of two with one key. An import's key comes from its content; a user's may have been used twice.
bool is_same_part(const Run& left, const Run& right) {
  if (left.kind != right.kind || left.testbed != right.testbed) return false;
  if (left.kind == RunKind::imported) return left.selection.devices == right.selection.devices;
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
  explicit Merger(Database& target)
      : target_(target),
        last_id_(target.number("SELECT seq FROM sqlite_sequence WHERE name = 'runs'").value_or(0)) {
    for (Part& part : read_parts(target)) parts_[part.run.key].push_back(std::move(part));
  }

  void add(Database& source) {
    Copier copier(source, target_);
    const std::vector<Part> theirs = read_parts(source);
    for (const Part& part : theirs) add(source, copier, part);
    Holders holders;
    for (const Part& part : theirs) holders[{part.run.id, part.number}] = find(part)->run.id;
    merge_decisions(source, target_, copier, holders);
    merge_tunings(source, target_);
  }

  std::set<std::string> finish() {
    for (auto& [key, parts] : parts_) {
      if (join_parts(target_, parts)) changed_.insert(key);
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
    if (ours != nullptr &&
        (ours->run.complete || progress_of(source, theirs) <= progress_of(target_, *ours)))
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
    std::reverse(newest_first.begin(), newest_first.end());
    for (const RunId run : newest_first) {
      for (const RunId id : claims[run])
        target_.execute("UPDATE OR IGNORE runs SET id = ? WHERE id = ?", id, run);
    }
    for (const RunId run : provisional_runs())
      target_.execute("UPDATE runs SET id = ? WHERE id = ?", ++last_id_, run);
    target_.execute("UPDATE sqlite_sequence SET seq = ? WHERE name = 'runs'", last_id_);
  }

  std::vector<RunId> provisional_runs() {
    std::vector<RunId> runs;
    Query rows = target_.query("SELECT id FROM runs WHERE id < 0 ORDER BY started_at, -id");
    for (RunId id = 0; rows.next(id);) runs.push_back(id);
    return runs;
  }

  Database& target_;
  RunId last_id_;
  std::map<std::string, std::vector<Part>> parts_;  // by key
  std::set<std::string> changed_;
};

}  // namespace

std::set<std::string> merge_databases(Database& target, std::span<const std::string> sources,
                                      const OpenSource& open) {
  std::set<std::string> changed;
  target.write([&] {
    Merger merger(target);
    for (const std::string& path : sources) {
      Database source = open(path);
      source.read([&] { merger.add(source); });
    }
    changed = merger.finish();
  });
  return changed;
}

}  // namespace kerf
