// The times of many results, read in few scans.
#pragma once

#include <deque>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "base/result.hpp"
#include "results/store/database.hpp"
#include "results/store/texts_by_id.hpp"

namespace kerf {

// The times are empty unless the result is ok.
struct Figures {
  ResultId id = 0;
  bool ok = false;
  Clock clock = Clock::device;
  std::string_view driver_version;  // it lives as long as the table
  std::optional<double> time_ns;    // on that clock
  std::optional<double> enqueue_ns;
  // Of each launch, where the table reads those.
  std::vector<double> times;
  std::vector<double> enqueue_times;
};

class FigureTable {
 public:
  enum class Detail { medians, launches };
  FigureTable(Database& database, Detail detail) : database_(database), detail_(detail) {}

  // A run's results lie side by side, so reading many at once is several times quicker.
  void load(std::vector<ResultId> ids);

  // Reads it if need be. The reference stays valid.
  const Figures& at(ResultId id);

 private:
  void load_range(ResultId first, ResultId last);
  void load_launches(const std::vector<Figures*>& alike);  // neighbours with one clock

  Database& database_;
  Detail detail_;
  TextsById versions_{database_, "SELECT version FROM drivers WHERE id = ?"};
  std::deque<Figures> figures_;
  std::unordered_map<ResultId, const Figures*> by_id_;
};

}  // namespace kerf
