// `kerf compare BASE NEW`: one run against another.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/comparison.hpp"
#include "base/policy.hpp"
#include "base/result.hpp"
#include "base/run.hpp"

namespace kerf {

struct RunResults {
  Run run;
  std::vector<Result> results;
};

// `renames` leads from a case's old name to its new one.
std::vector<Comparison> compare_runs(const RunResults& base, const RunResults& fresh,
                                     const std::map<std::string, std::string>& renames,
                                     const Policy& policy);

}  // namespace kerf
