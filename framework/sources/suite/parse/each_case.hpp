// Pairs a suite's listed cases with its benchmarks.
#pragma once

#include <map>
#include <span>
#include <stdexcept>

#include "base/case.hpp"
#include "sources/suite/parse/model.hpp"

namespace kerf::suite {

// Calls `work(benchmark, scope)`. A case with a mistake is passed over, as its launch reports that.
template <class Work>
void for_each_case(const SuiteFile& file, std::span<const Case> cases, const Work& work) {
  // Two benchmarks may share a name if their axes differ.
  std::map<std::vector<std::string>, const Benchmark*> by_names;
  for (const Benchmark& benchmark : file.benchmarks) {
    std::vector<std::string> names{benchmark.name};
    for (const Sweep& sweep : benchmark.axes)
      names.insert(names.end(), sweep.names.begin(), sweep.names.end());
    by_names[names] = &benchmark;
  }
  for (const Case& each : cases) {
    std::vector<std::string> names{each.family};
    for (const Param& param : each.params) {
      if (param.name != cache_param) names.push_back(param.name);
    }
    const auto found = by_names.find(names);
    if (found == by_names.end()) continue;
    try {
      work(*found->second, Scope(each.params));
    } catch (const std::runtime_error&) {
      continue;
    }
  }
}

}  // namespace kerf::suite
