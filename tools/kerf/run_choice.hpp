// The runs that `compare` and `report` are about, and the verdicts on them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "command_line.hpp"
#include "core/comparison.hpp"
#include "core/policy.hpp"
#include "gate/matrix_lineup.hpp"
#include "store/database.hpp"
#include "verdicts.hpp"

namespace kerf {

struct JudgedRun {
  Run run;  // with the faults of all its shards
  std::optional<Run> base;
  std::string heading;
  std::vector<Comparison> comparisons;
};

class RunChoice {
 public:
  void declare(CommandLine& line);

  JudgedRun judge(Database& database, const Policy& policy, Flagging flagging) const;

  // The runs that were named, with their shards; or else all that are current.
  MatrixSource matrix_source(Database& database, const Policy& policy) const;

  const std::optional<std::string>& testbed() const { return testbed_; }

 private:
  // An empty RUN is a mistake, and must not pass for the default.
  std::optional<std::string> base_;
  std::optional<std::string> fresh_;
  std::optional<std::string> testbed_;
};

}  // namespace kerf
