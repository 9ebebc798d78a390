// Reads the earlier nights that one run is held against, and no more of the history than that
// takes.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "results/history/series.hpp"
#include "results/store/figure_table.hpp"

namespace kerf {

// A night on which the series was ok.
struct Past {
  RunId run;
  const Figures* figures;
  bool superseded;  // it lies before the last accepted change
};

class PastNights {
 public:
  using Rivals = std::vector<const Result*>;  // tonight's results of one series

  PastNights(Database& database, const HistoryIndex& index, const Run& run);

  // Reads at once what most series need. It must come before nights_before.
  void load(const std::map<SeriesKey, Rivals>& tonight);

  struct Nights {
    std::vector<Past> recent;    // oldest first; they reach back to before any regression
    std::optional<Past> origin;  // the baseline's first, however far back it lies
  };
  Nights nights_before(const Result& result, const SeriesKey& key, const Rivals& rivals);

  // As measured_values, and with `unit` as in read_metric_values.
  std::vector<double> launches(const Figures& figures, const std::string& metric,
                               const std::optional<std::string>& unit = {});

  // The baseline's first few entries, oldest first.
  std::vector<Entry> first_entries(const SeriesKey& key) const;

  // The baseline's newest result that was not skipped.
  std::optional<Entry> last_seen(const SeriesKey& key) const;

  // The last acceptance that restarted the baseline, with this run or an earlier one.
  const Acceptance* acceptance_of(const SeriesKey& key) const;

 private:
  struct Loaded {
    std::vector<Entry> recent;
    std::vector<Entry> first;
  };

  // Those of the run's history, oldest first. With `count`, from HistoryIndex::recent_entries.
  std::vector<Entry> entries(const SeriesKey& key, std::optional<std::size_t> count) const;
  std::size_t baseline_start(const SeriesKey& key) const;  // as a position
  bool is_history(const Entry& entry) const { return is_history_[index_.position(entry.run)]; }

  Database& database_;
  const HistoryIndex& index_;
  const Run& run_;
  std::vector<bool> is_history_;  // by position
  FigureTable medians_;
  FigureTable launches_;
  std::map<SeriesKey, Loaded> loaded_;
};

}  // namespace kerf
