#include "worker/suite/cases.hpp"

#include <kerf/plugin.hpp>

#include "sources/suite/parse/instance.hpp"
#include "sources/suite/parse/suite_file.hpp"
#include "worker/suite/launch.hpp"

namespace kerf::suite {
namespace {

Scope scope_of(const Benchmark& benchmark, const Params& given) {
  std::vector<Param> params;
  for (const Sweep& sweep : benchmark.axes) {
    for (const std::string& name : sweep.names) {
      params.push_back({name, given.param<std::string>(name.c_str())});
    }
  }
  return Scope(params);
}

}  // namespace

struct LoadedSuite::Parts {
  SuiteFile file;
  sdk::detail::Callbacks callbacks;
};

LoadedSuite::LoadedSuite(const std::string& path, const kerf_host* host, kerf_registry* registry)
    : parts_(std::make_unique<Parts>(Parts{read_suite_file(path)})) {
  const Cases cases(host, registry, parts_->callbacks);
  for (const Benchmark& benchmark : parts_->file.benchmarks) {
    const sdk::Family family = cases.add(benchmark.name, [this, &benchmark](State& state) {
      launch(state, benchmark, scope_of(benchmark, state), remarks);
    });
    for (const Sweep& sweep : benchmark.axes) {
      std::vector<Values> rows;
      rows.reserve(sweep.rows.size());
      for (const auto& row : sweep.rows) rows.emplace_back(row.begin(), row.end());
      family.rows({sweep.names.begin(), sweep.names.end()}, rows);
    }
    family.where([&benchmark](const Params& params) {
      return is_wanted(benchmark, scope_of(benchmark, params));
    });
    for (const std::string& tag : benchmark.tags) family.tag(tag);
  }
}

LoadedSuite::~LoadedSuite() = default;

const std::vector<std::string>& LoadedSuite::warnings() const { return parts_->file.warnings; }

}  // namespace kerf::suite
