#include "results/store/tunings.hpp"

#include <algorithm>
#include <tuple>

namespace kerf {
namespace {

void mark_as_latest(Database& database, std::int64_t id) {
  database.execute("UPDATE searches SET turn = (SELECT max(turn) + 1 FROM searches) WHERE id = ?",
                   id);
}

}  // namespace

void store_evaluations(Database& database, Tuning& tuning, std::size_t first) {
  std::int64_t id = tuning.id;
  database.write([&] {
    if (id == 0) {
      id = *database.number(
          "INSERT INTO searches VALUES (NULL, 0, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING id",
          tuning.problem, tuning.device, tuning.driver_version, tuning.started_at, tuning.strategy,
          tuning.seed, tuning.fingerprint, tuning.settings);
    }
    for (std::size_t at = first; at < tuning.evaluations.size(); ++at) {
      const Evaluation& each = tuning.evaluations[at];
      // Numbered here, as two processes may be adding to one search.
      const std::int64_t number = *database.number(
          "INSERT INTO evaluations VALUES (?1, (SELECT count(*) + 1 FROM evaluations WHERE "
          "search_id = ?1), ?, ?, ?, ?, ?) ON CONFLICT (search_id, case_name) DO UPDATE SET "
          "status = excluded.status, message = excluded.message, time_ns = excluded.time_ns "
          "RETURNING number",
          id, each.case_name, each.status, each.message, each.time_ns, each.dropped);
      int position = 0;
      for (const Param& param : each.setting) {
        database.execute("INSERT OR IGNORE INTO evaluation_params VALUES (?, ?, ?, ?, ?)", id,
                         number, ++position, param.name, param.value);
      }
    }
    mark_as_latest(database, id);
  });
  tuning.id = id;
}

void store_winner(Database& database, const Tuning& tuning) {
  database.write([&] {
    mark_as_latest(database, tuning.id);
    database.execute("DELETE FROM winners WHERE search_id = ?", tuning.id);
    if (!tuning.winner) return;
    const Winner& winner = *tuning.winner;
    database.execute("INSERT INTO winners VALUES (?, ?, ?, ?, ?, ?, ?)", tuning.id,
                     tuning.evaluations[winner.evaluation].case_name, winner.time_ns,
                     winner.time_low_ns, winner.time_high_ns, winner.verified,
                     winner.build_options);
    for (const Finalist& each : winner.others) {
      database.execute("INSERT INTO finalists VALUES (?, ?, ?, ?, ?, ?, ?)", tuning.id,
                       tuning.evaluations[each.evaluation].case_name, each.ratio, each.ratio_low,
                       each.ratio_high, each.pairs, each.is_level);
    }
  });
}

std::vector<Tuning> read_tunings(Database& database) {
  const char* sql =
      "SELECT id, problem, device, driver_version, started_at, strategy, seed, fingerprint, "
      "settings FROM searches ORDER BY turn DESC";
  return database.query(sql).all(&Tuning::id, &Tuning::problem, &Tuning::device,
                                 &Tuning::driver_version, &Tuning::started_at, &Tuning::strategy,
                                 &Tuning::seed, &Tuning::fingerprint, &Tuning::settings);
}

void read_evaluations(Database& database, Tuning& tuning) {
  database.read([&] {
    std::vector<Evaluation>& all = tuning.evaluations;
    Query rows = database.query(
        "SELECT case_name, status, message, time_ns, dropped FROM evaluations WHERE search_id = ? "
        "ORDER BY number",
        tuning.id);
    for (Evaluation each;
         rows.next(each.case_name, each.status, each.message, each.time_ns, each.dropped);)
      all.push_back(each);
    Query params = database.query(
        "SELECT number - 1, name, value FROM evaluation_params WHERE search_id = ? "
        "ORDER BY number, position",
        tuning.id);
    std::size_t at = 0;
    for (Param param; params.next(at, param.name, param.value);)
      all.at(at).setting.push_back(param);

    Winner winner;
    Query won = database.query(
        "SELECT number - 1, winners.time_ns, time_low_ns, time_high_ns, verified, build_options "
        "FROM winners JOIN evaluations USING (search_id, case_name) WHERE search_id = ?",
        tuning.id);
    if (!won.next(winner.evaluation, winner.time_ns, winner.time_low_ns, winner.time_high_ns,
                  winner.verified, winner.build_options))
      return;
    Query others = database.query(
        "SELECT number - 1, ratio, ratio_low, ratio_high, pairs, is_level FROM finalists "
        "JOIN evaluations USING (search_id, case_name) WHERE search_id = ? ORDER BY ratio",
        tuning.id);
    for (Finalist each; others.next(each.evaluation, each.ratio, each.ratio_low, each.ratio_high,
                                    each.pairs, each.is_level);)
      winner.others.push_back(each);
    tuning.winner = std::move(winner);
  });
}

void merge_tunings(Database& source, Database& target) {
  const auto key = [](const Tuning& each) {
    return std::tie(each.problem, each.device, each.driver_version, each.started_at,
                    each.fingerprint, each.strategy, each.seed);
  };
  const std::vector<Tuning> known = read_tunings(target);
  std::vector<Tuning> theirs = read_tunings(source);
  std::ranges::reverse(theirs);
  for (Tuning& copy : theirs) {
    read_evaluations(source, copy);
    const auto same = std::ranges::find(known, key(copy), key);
    Tuning ours = same == known.end() ? Tuning() : *same;
    read_evaluations(target, ours);
    if (std::pair(copy.evaluations.size(), !!copy.winner) <=
        std::pair(ours.evaluations.size(), !!ours.winner))
      continue;
    copy.id = ours.id;
    store_evaluations(target, copy, 0);
    store_winner(target, copy);
  }
}

}  // namespace kerf
