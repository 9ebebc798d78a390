#include "verdict/gate/counters.hpp"

#include <vector>

#include "base/launch_values.hpp"
#include "base/order_statistics.hpp"

namespace kerf {

void choose_scale(Comparison& comparison, const Result& base, const Result& fresh,
                  std::optional<Better> by_rule) {
  const Metric* counter = find_metric(fresh, comparison.metric);
  if (counter == nullptr) return;
  const std::vector<double> before = measured_values(base, comparison.metric);
  if (!before.empty()) comparison.base = median(before);
  const double value = comparison.value.value_or(0);
  const bool negated = (value != 0 ? value : comparison.base.value_or(0)) < 0;
  const bool higher = by_rule.value_or(counter->better) == Better::higher;
  comparison.scale = {
      negated, higher != negated,
      !by_rule && !higher && counter->unit != "ns" && find_own_metric(counter->name) == nullptr};
}

void set_base(Comparison& comparison, double scaled) {
  const auto& scale = comparison.scale;
  if (!scale) {
    comparison.base = scaled;
    return;
  }
  const double sign = scale->negated ? -1 : 1;
  const double size = scale->inverted && scaled > 0 ? 1 / scaled : scaled;
  // The statistics never saw a base on the other side of zero, so that stays as it was measured.
  if (size >= 2 * least_count) {
    comparison.base = sign * size;
  } else if (sign * comparison.base.value_or(0) >= 0) {
    comparison.base = 0;
  }
}

void note_direction(Comparison& comparison) {
  if (!comparison.has_changed() || !comparison.scale || !comparison.scale->is_assumed) return;
  comparison.message = "lower is taken to be better; a rule's `better` settles that" +
                       (comparison.message.empty() ? "" : "; " + comparison.message);
}

}  // namespace kerf
