// Reads the earlier nights that one run is held against, and no more of the history than that
// takes.
#pragma once

#include <cstddef>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/comparison.hpp"
#include "results/history/series.hpp"
#include "results/store/figure_table.hpp"

namespace kerf {

struct Past {
  RunId run;
  const Figures* figures;
};

class PastNights {
 public:
  using Rivals = std::vector<const Result*>;  // tonight's results of one series

  PastNights(Database& database, const HistoryIndex& index, const Run& run)
      : database_(database),
        index_(index),
        run_(run),
        figures_(database, FigureTable::Enqueue::wanted) {}

  // Reads at once what most series need. It must come before nights_before.
  void load(const std::map<SeriesKey, Rivals>& tonight);

  // The ok results of earlier nights, newest first, until each metric has a full baseline. Nights
  // since the newest flag do not count towards it: they may be as slow, and only muted or unjudged.
  std::vector<Past> nights_before(const Result& result, const SeriesKey& key, const Rivals& rivals,
                                  const std::vector<std::string>& metrics);

  // The baseline's first few entries, oldest first, however far back they lie.
  std::vector<Entry> first_entries(const SeriesKey& key);

  // Its first few ok results, and all of them. Both are oldest first.
  std::vector<Past> first_nights(const Result& result, const SeriesKey& key, const Rivals& rivals);
  std::vector<Past> all_nights(const Result& result, const SeriesKey& key, const Rivals& rivals);

  // As launch_values.
  std::vector<double> values(const Figures& figures, const Comparison& comparison);

  // Valid until the next call of nights_before.
  const Result& whole(const Figures& figures);

  // The series' newest result in the history that was not skipped.
  std::optional<Entry> last_seen(const SeriesKey& key);

  // The last acceptance that restarted the baseline, with this run or an earlier one.
  const Acceptance* acceptance_of(const SeriesKey& key) const;

  bool is_flagged(ResultId result, const std::string& metric) const {
    return index_.decisions().flags.contains({result, metric});
  }

 private:
  // Newest first. With `count`, from HistoryIndex::recent_entries.
  std::vector<Entry> baseline_entries(const SeriesKey& key, std::optional<std::size_t> count) const;

  std::vector<Past> ok_nights(const std::vector<Entry>& entries, const Result& result,
                              const Rivals& rivals);

  // And whether they make a full baseline.
  std::pair<std::vector<Past>, bool> nights_among(const std::vector<Entry>& entries,
                                                  const Result& result, const Rivals& rivals,
                                                  const std::vector<std::string>& metrics);

  Database& database_;
  const HistoryIndex& index_;
  const Run& run_;
  FigureTable figures_;
  std::map<SeriesKey, std::vector<Entry>> recent_;
  std::map<const Figures*, Result> wholes_;
};

}  // namespace kerf
