#include "base/bound.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/metrics.hpp"
#include "base/text.hpp"

namespace kerf {
namespace {

// A measured peak is a little below the true one, and a clock may run above the stated one.
constexpr double peak_error = 1.1;

// A kernel may keep its data in a nearer cache, or vectorise better, than kerf's probes do.
constexpr double impossible_share = 8;

constexpr std::array<std::pair<const OwnMetric*, double Peaks::*>, 6> stored_peaks{
    {{&own::memory_limit, &Peaks::gb_per_s},
     {&own::arithmetic_limit, &Peaks::gflop_per_s},
     {&own::double_limit, &Peaks::double_gflop_per_s},
     {&own::tensor_limit, &Peaks::tensor_gflop_per_s},
     {&own::cache_limit, &Peaks::cache_gb_per_s},
     {&own::cache_size, &Peaks::cache_bytes}}};

std::optional<double> own_value(const std::vector<Metric>& metrics, const OwnMetric& wanted) {
  const auto found = std::ranges::find(metrics, wanted.name, &Metric::name);
  return found == metrics.end() ? std::nullopt : std::optional(found->value);
}

Peaks peaks_in(const std::vector<Metric>& metrics) {
  Peaks peaks;
  for (const auto& [metric, peak] : stored_peaks)
    peaks.*peak = own_value(metrics, *metric).value_or(0);
  return peaks;
}

using Ceiling = std::pair<Limit, double>;

// Against the first ceiling that the rate keeps to, or else the highest. Those of 0 are unknown.
std::optional<Bound> against(std::optional<double> rate, const std::vector<Ceiling>& ceilings) {
  std::optional<Bound> bound;
  for (const auto& [limit, most] : ceilings) {
    if (!rate || most <= 0) continue;
    if (!bound || (bound->share > peak_error && *rate / most < bound->share))
      bound = {limit, *rate / most};
  }
  return bound;
}

// A result's rates beside its device's peaks. Their shares may be above 1.
class Rates {
 public:
  explicit Rates(const Result& result)
      : result_(result),
        metrics_(median_metrics(result)),
        peaks_(peaks_in(metrics_)),
        time_(is_device_time(result.clock) ? time_on(result.clock, medians_of(result))
                                           : std::nullopt) {}

  std::optional<double> value(const OwnMetric& metric) const { return own_value(metrics_, metric); }
  std::optional<double> time() const { return time_; }

  bool fits_cache() const {
    return !is_cold(result_.definition) && result_.bytes > 0.0 &&
           result_.bytes <= peaks_.cache_bytes;
  }

  std::optional<Bound> of_bytes() const {
    const Ceiling memory{Limit::memory, peaks_.gb_per_s};
    const Ceiling cache{Limit::cache, peaks_.cache_gb_per_s};
    return against(per_nanosecond(result_.bytes, time_),
                   {fits_cache() ? cache : memory, memory, cache});
  }

  std::optional<Bound> of_counted_bytes() const {
    return against(per_nanosecond(value(own::dram_bytes), time_),
                   {{Limit::memory, peaks_.gb_per_s}});
  }

  // A case does not declare its precision, but its name or its kernels' names mostly tell.
  std::optional<Bound> of_flops() const {
    const double tensor = peaks_.tensor_gflop_per_s;
    std::vector<Ceiling> ceilings{{Limit::arithmetic, peaks_.gflop_per_s},
                                  {Limit::tensor, tensor},
                                  {Limit::tensor, 2 * tensor}};
    const auto prefer = [&](const char* words, const Ceiling& ceiling) {
      if (names_one_of(words)) ceilings.insert(ceilings.begin(), ceiling);
    };
    prefer("double float64 f64 fp64 dgemm", {Limit::arithmetic, peaks_.double_gflop_per_s});
    prefer("half float16 f16 fp16 hgemm", {Limit::tensor, tensor});
    prefer("tf32", {Limit::tensor, tensor / 2});
    prefer("fp8 float8 e4m3 e5m2", {Limit::tensor, 2 * tensor});
    return against(per_nanosecond(result_.flops, time_), ceilings);
  }

 private:
  bool names_one_of(const char* words) const {
    std::string names = result_.definition.name;
    for (const Metric& metric : metrics_) {
      if (find_own_metric(metric.name) == &own::share && metric.value >= 50) names += metric.name;
    }
    return std::ranges::any_of(split(words, ' '), [lower = lower_case(names)](const auto& word) {
      return lower.find(word) != std::string::npos;
    });
  }

  const Result& result_;
  std::vector<Metric> metrics_;
  Peaks peaks_;
  std::optional<double> time_;
};

}  // namespace

std::vector<Metric> metrics_of(const Peaks& peaks) {
  std::vector<Metric> metrics;
  for (const auto& [metric, peak] : stored_peaks) {
    if (peaks.*peak > 0) metrics.push_back(metric->of(peaks.*peak));
  }
  return metrics;
}

Peaks peaks_of(const Result& result) { return peaks_in(median_metrics(result)); }

bool sits_in_cache(const Result& result) {
  const auto bound = Rates(result).of_bytes();
  return bound && bound->limit == Limit::cache && bound->share <= impossible_share;
}

std::string why_impossible(const Result& result) {
  const Rates rates(result);
  for (const auto& [what, bound] :
       {std::pair{"flops", rates.of_flops()}, {"bytes", rates.of_bytes()}}) {
    if (bound && bound->share > impossible_share)
      return fmt::format(
          "its `{}` give a rate far above the device's highest: check that count, and that the "
          "compiler has not dropped the work",
          what);
  }
  return {};
}

std::optional<Bound> bound_of(const Result& result) {
  constexpr double near = 0.5;
  const Rates rates(result);
  if (!(rates.time() > 0.0)) return std::nullopt;
  const auto counted = rates.of_counted_bytes();
  std::vector<Bound> bounds;
  for (const auto& each : {counted ? counted : rates.of_bytes(), rates.of_flops(),
                           against(rates.value(own::issue_utilisation), {{Limit::arithmetic, 100}}),
                           against(rates.value(own::tensor_utilisation), {{Limit::tensor, 100}})}) {
    if (each) bounds.push_back(*each);
  }
  const bool knows_work = !bounds.empty();
  bounds.push_back(
      {Limit::launch, std::min(rates.value(own::launch_limit).value_or(0) / *rates.time(), 1.0)});

  const Bound nearest = std::ranges::max(bounds, {}, &Bound::share);
  if (nearest.share > impossible_share) return std::nullopt;
  if (nearest.share >= near) return Bound{nearest.limit, std::min(nearest.share, 1.0)};
  const auto filled = rates.value(own::occupancy_limit);
  if (filled && *filled < 100 * near) return Bound{Limit::occupancy, *filled / 100};
  return knows_work ? std::optional(nearest) : std::nullopt;
}

}  // namespace kerf
