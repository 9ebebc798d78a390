// A series over time: its points, its changes, and the lines that it is drawn as.
#pragma once

#include "base/comparison.hpp"
#include "verdict/statistics/noise_bands.hpp"

namespace kerf {

struct DriverPeriod {
  std::size_t first = 0;  // as in NoiseBand
  std::string version;
};

// Nights that can be held against each other: one clock, and one driver version in each run.
struct PlotLine {
  std::vector<std::size_t> points;  // positions among those of its series
  std::vector<DriverPeriod> drivers;
  std::vector<NoiseBand> bands;
};

struct SeriesPoint {
  RunId run = 0;
  std::string started_at;
  std::optional<std::string> commit;
  Clock clock = Clock::device;
  double time_ns = 0;
  ResultId result = 0;
};

struct SeriesChange {
  RunId run = 0;  // the first after the change
  double ratio = 1;
  std::optional<std::string> commit_before;
  std::optional<std::string> commit_after;
  std::vector<ContextChange> context;
};

struct SeriesDrift {
  RunId first_run = 0;
  RunId last_run = 0;
  double ratio = 1;
};

struct AcceptedChange {
  RunId run = 0;
  std::string reason;
};

struct BrokenNight {
  RunId run = 0;
  Status status = Status::failed;
};

struct SeriesHistory {
  std::string case_name;
  std::string device_name;
  std::string testbed;
  std::vector<SeriesPoint> points;
  std::vector<SeriesChange> changes;
  std::optional<SeriesDrift> drift;
  std::vector<AcceptedChange> accepted;
  std::vector<PlotLine> lines;
  std::vector<BrokenNight> broken;
};

}  // namespace kerf
