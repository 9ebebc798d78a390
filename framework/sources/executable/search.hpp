// Corrects Google Benchmark's search for a number of iterations, where a benchmark misleads it.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>

#include "base/launch.hpp"
#include "base/quantity.hpp"

namespace kerf {

// What a case's first launch has learnt. It reaches the later ones through the result's context.
struct SearchCorrections {
  bool warms_up = false;
  std::int64_t divisor = 1;  // of the time that a repetition must add up to

  static SearchCorrections in(const Context& context);
  void add_to(Context& context) const;
};

// The search ends at once if the first call pays for an initialisation. The other repetitions then
// have so few iterations that they time little but the library's clock.
bool first_repetition_stands_out(std::span<const Times> samples);

bool uses_manual_time(const std::string& case_name);

struct Trial {
  double iteration_ns = 0;  // as the benchmark reports it
  Nanoseconds taken{};      // by the whole process
};

// Under manual time, the search goes on until the reported times add up to `min_time`, however long
// the rest of each iteration takes. This gives the power of ten by which to divide `min_time`.
// `try_out` runs one repetition, and gives nothing if that does not end soon.
std::int64_t find_divisor(Nanoseconds min_time,
                          const std::function<std::optional<Trial>(Nanoseconds)>& try_out);

}  // namespace kerf
