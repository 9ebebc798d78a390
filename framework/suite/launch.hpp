// The setup callback of every case of a suite.
#pragma once

#include <kerf/state.hpp>

#include "suite/cases.hpp"
#include "suite/model.hpp"

namespace kerf::suite {

void launch(const State& state, const Benchmark& benchmark, const Scope& scope, Remarks& remarks);

}  // namespace kerf::suite
