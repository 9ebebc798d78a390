#include "runner/search/space.hpp"

#include <algorithm>
#include <utility>

namespace kerf::search {

double count_settings(const std::vector<Axis>& axes) {
  double count = 1;
  for (const Axis& axis : axes) count *= static_cast<double>(axis.values.size());
  return count;
}

Walk::Walk(const Space& space, std::optional<std::uint64_t> seed)
    : space_(space), size_(count_settings(space.axes)) {
  if (seed) random_.emplace(*seed);
}

Setting Walk::step() {
  Setting setting(space_.axes.size());
  std::uint64_t index = steps_++;
  if (random_ && size_ > most_misses) {
    // Repeats are rare here, and the walk has no end.
    for (std::size_t axis = 0; axis < setting.size(); ++axis)
      setting[axis] = below(space_.axes[axis].values.size(), *random_);
    return setting;
  }
  if (random_) {
    const std::uint64_t other = index + below(static_cast<std::size_t>(size_) - index, *random_);
    const std::uint64_t own = swapped_.try_emplace(index, index).first->second;
    const std::uint64_t drawn =
        std::exchange(swapped_.try_emplace(other, other).first->second, own);
    swapped_.erase(std::exchange(index, drawn));
  }
  for (std::size_t axis = setting.size(); axis-- > 0;) {
    setting[axis] = index % space_.axes[axis].values.size();
    index /= space_.axes[axis].values.size();
  }
  return setting;
}

std::vector<Setting> Walk::advance(std::size_t count) {
  std::vector<Setting> settings;
  while (settings.size() < count && !is_over()) settings.push_back(step());
  return settings.empty() ? settings : space_.allowed(std::move(settings));
}

std::vector<Setting> Walk::find_some() {
  const std::uint64_t start = steps_;
  for (std::size_t count = 16; !is_over() && (!random_ || steps_ - start < most_misses);
       count = std::min<std::size_t>(2 * count, 2048)) {
    if (std::vector<Setting> found = advance(count); !found.empty()) return found;
  }
  return {};
}

bool Walk::is_over() const {
  return static_cast<double>(steps_) >= size_ && (!random_ || size_ <= most_misses);
}

std::optional<Setting> first_setting(const Space& space) {
  Walk in_order(space);
  std::vector<Setting> found;
  for (std::size_t count = 1; found.empty() && count <= 8192; count *= 2)
    found = in_order.advance(count);
  if (found.empty()) found = Walk(space, 0).find_some();
  return found.empty() ? std::nullopt : std::optional(found.front());
}

}  // namespace kerf::search
