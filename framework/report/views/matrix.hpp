// Cases against devices, or against the driver versions of one device.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/bound.hpp"
#include "base/comparison.hpp"

namespace kerf {

enum class MatrixKind { device, driver };

constexpr auto spellings(MatrixKind /*tag*/) {
  return std::to_array<std::string_view>({"device", "driver"});
}

struct MatrixCell {
  RunId run = 0;
  Status status = Status::ok;
  std::string message;  // why it is not ok
  Clock clock = Clock::device;
  std::optional<double> time_ns;
  std::optional<double> gb_per_s;
  std::optional<double> gflop_per_s;
  std::optional<Bound> bound;
  Peaks peaks;
  bool code_changed = false;  // so its ratio is not the device's or the driver's alone
  // Set if it was paired with an older result of the reference, for the sake of equal code.
  std::optional<RunId> other_base;
  std::optional<Comparison> comparison;  // none for the reference itself, and for a skip
};

struct MatrixRow {
  Case definition;
  std::vector<std::optional<MatrixCell>> cells;  // none where the case was not run
};

struct MatrixColumn {
  std::string device_name;
  std::string driver_version;
  Finding mean;                        // the geometric one of its ratios, over the shared cases
  bool code_changed = false;           // in one of those cases
  std::vector<ContextChange> changes;  // between driver versions: what else differs
};

struct Matrix {
  MatrixKind kind = MatrixKind::device;
  std::vector<MatrixColumn> columns;  // the reference first
  std::vector<MatrixRow> rows;
  std::size_t shared_cases = 0;  // with a ratio in every column that has any
};

}  // namespace kerf
