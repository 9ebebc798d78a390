// The setup callback of every case of a suite.
#pragma once

#include <kerf/state.hpp>

#include "sources/suite/parse/model.hpp"
#include "worker/suite/cases.hpp"

namespace kerf::suite {

void launch(const State& state, const Benchmark& benchmark, const Scope& scope, Remarks& remarks);

}  // namespace kerf::suite
