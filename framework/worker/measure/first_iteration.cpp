#include "worker/measure/first_iteration.hpp"

#include <algorithm>
#include <vector>

#include "base/order_statistics.hpp"
#include "base/result.hpp"

namespace kerf {

bool does_more_at_first(IterationTimer& timer, Clock clock, const Times& first,
                        const Times& typical, const std::function<void()>& rewind,
                        const std::function<std::function<void()>()>& keep_buffers) {
  // A busy machine may stall one iteration, but hardly every second one of so many.
  constexpr std::size_t turns = 5;
  const auto time_of = [&](const Times& times) { return time_on(clock, times).value_or(0); };
  const double bar = idle_factor * time_of(typical);
  double quickest = time_of(first);
  if (quickest <= bar) return false;
  std::function<void()> put_back;
  timer.call_untimed([&] { put_back = keep_buffers(); });
  if (!put_back) return false;
  timer.set_batch(1);
  const auto time_after = [&](const std::function<void()>& restore) {
    timer.call_untimed(restore);
    return time_of(timer.iterate());
  };
  std::vector<double> later;
  while (later.size() < turns) {
    quickest = std::min(quickest, time_after(rewind));
    if (quickest <= bar) break;
    later.push_back(time_after(put_back));
    // Both are slow, so it is the restoring that costs the time.
    if (later.size() > 1 && quickest <= idle_factor * std::ranges::min(later)) break;
  }
  timer.call_untimed(put_back);
  return later.size() == turns && quickest > std::max(bar, idle_factor * median(later));
}

}  // namespace kerf
