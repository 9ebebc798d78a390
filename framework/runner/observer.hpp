// What the runner tells as it goes. It neither prints nor stores anything itself.
#pragma once

#include <cstddef>
#include <functional>
#include <span>

#include "core/result.hpp"

namespace kerf {

struct Observer {
  // Before a launch. `left` counts it, and is an estimate in `ab`.
  std::function<void(const Result& next, std::size_t left)> starting;
  // After one. If there are samples, they are those of the result's last launch.
  std::function<void(const Result& result, std::span<const Times> samples)> changed;
};

}  // namespace kerf
