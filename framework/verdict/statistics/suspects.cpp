#include "verdict/statistics/suspects.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <vector>

#include "base/order_statistics.hpp"
#include "verdict/statistics/distributions.hpp"
#include "verdict/statistics/estimate.hpp"
#include "verdict/statistics/excursions.hpp"
#include "verdict/statistics/gains.hpp"
#include "verdict/statistics/levels.hpp"
#include "verdict/statistics/margins.hpp"

// Levels, rises and margins are on the log scale.
namespace kerf {
namespace {

// So many launches outvote an odd one.
constexpr std::size_t many_launches = 3;
constexpr std::size_t fewest_earlier_nights = 3;

// The share of a device's ordinary nights that may have a suspect.
constexpr double suspect_nights = 0.125;

// What the past could explain reaches so many times as far as what it has shown.
constexpr double one_night_reach = 2.5;
constexpr double streak_reach = 1.2;

// A series that is wild on most nights can be grossly slow by chance, but not by so many of its
// deviations.
constexpr double gross_deviations = 15;

// A level to hold tonight against, and the rise that noise may add to it.
struct Footing {
  double usual;
  double margin;
};

std::vector<double> levels_of(std::span<const PastLevel> past) {
  std::vector<double> levels;
  levels.reserve(past.size());
  for (const PastLevel& night : past) levels.push_back(night.level);
  return levels;
}

// Their noise shows a restless spell long before the whole history's does.
std::span<const PastLevel> recent(std::span<const PastLevel> past) {
  return past.last(std::min(past.size(), long_history));
}

// The rise that normal noise passes with the chance `tail`.
double normal_rise(std::span<const PastLevel> past, double tail) {
  const auto nights = static_cast<double>(past.size());
  const double in_usual = std::min<double>(nights, 2 * nights_to_last - 1);
  return deviation_from_moves(levels_of(past)) * t_critical(nights - 1, tail) *
         std::sqrt(1 + 1.5 / in_usual);
}

// A shorter spell of flags may have been a false alarm, from which there is something to learn.
bool is_in_lasting_regression(std::span<const PastLevel> past, std::size_t at) {
  std::size_t first = at;
  std::size_t end = at;
  while (end < past.size() && past[end].flagged) ++end;
  while (first > 0 && past[first - 1].flagged) --first;
  return end > at && end - first >= longest_streak;
}

// The rise above `usual` that one night in ten has had. A night counts as far as the
// series was that much faster just before it, so a second speed counts, and a level that it has
// left does not.
double frequent_rise(std::span<const PastLevel> past, double usual) {
  std::vector<double> rises;
  rises.reserve(past.size());
  for (std::size_t at = 0; at < past.size(); ++at) {
    if (is_in_lasting_regression(past, at)) continue;
    double lately = past[at].usual;
    for (const PastLevel& night : past.first(at).last(std::min(at, nights_to_last - 1)))
      lately = std::min(lately, night.level);
    rises.push_back(past[at].level - std::clamp(usual, lately, past[at].usual));
  }
  return rises.empty() ? 0 : quantile(std::move(rises), 0.9);
}

// Hears one series.
class Hearing {
 public:
  Hearing(const MetricSeries& series, const Finding& alone, std::size_t all_series)
      : series_(series),
        alone_(alone),
        past_(std::span(series.past).last(std::min(series.past.size(), history_nights))),
        chance_(false_alarms / static_cast<double>(all_series)),
        tonight_(std::log(alone.base * alone.ratio)),
        least_(std::log1p(series.threshold)),
        deviation_(deviation_from_moves(levels_of(past_))),
        excursions_(excursions_in(past_)) {
    std::erase_if(excursions_, [&](const Excursion& each) { return each.rise <= least_; });
  }

  void add_to(Precedents& device) const { device.add(excursions_, unit()); }

  Finding finding(const Precedents& device) const {
    const bool is_slow_alone = alone_.verdict == Verdict::regression;
    if (is_slow_alone && is_gross()) return alone_;
    if (const auto footing = standing()) return against(*footing);
    for (std::size_t nights = 1; nights <= longest_streak; ++nights) {
      if (const auto footing = confirmed(nights, device)) return against(*footing);
    }
    if (const auto footing = off_its_speeds(longest_streak)) return against(*footing);

    const auto suspicion = suspected(device);
    if (suspicion && series_.fail_on_suspects) return against(*suspicion);
    if (!suspicion && !is_slow_alone) return alone_;
    const double usual = suspicion ? suspicion->usual : series_.usual;
    Finding finding = against({usual, std::max(red_margin(1, device), tonight_ - usual)});
    finding.suspect = suspicion.has_value();
    return finding;
  }

 private:
  // With the threshold in it, so that the quietest series do not set the bar for the others.
  double unit() const { return std::max(deviation_ + least_, 1e-4); }

  std::span<const PastLevel> before(std::size_t nights) const {
    return past_.first(past_.size() + 1 - nights);
  }

  double usual_before(std::size_t nights) const {
    return nights == 1 ? series_.usual : past_[before(nights).size()].usual;
  }

  // Oldest first, tonight included.
  std::vector<double> streak(std::size_t nights) const {
    std::vector<double> levels = levels_of(past_.last(nights - 1));
    levels.push_back(tonight_);
    return levels;
  }

  Finding against(const Footing& footing) const {
    const double rise = tonight_ - footing.usual;
    return decide({rise, rise, footing.margin, deviation_}, series_.threshold,
                  std::exp(footing.usual), alone_.basis);
  }

  // Only the baseline counts here, so a gross regression that was mended does not excuse the next.
  bool is_gross() const {
    std::vector<double> levels;
    for (const Night& night : series_.history) {
      if (const double level = median(night.launches); level > 0) levels.push_back(std::log(level));
    }
    return !levels.empty() && tonight_ > std::ranges::max(levels) + std::log(gross_slowdown) &&
           tonight_ > series_.usual + gross_deviations * deviation_;
  }

  // A flagged regression goes on while last night and tonight are nearer to it than to the base.
  // As two nights confirm it, two in a row at the base end it.
  std::optional<Footing> standing() const {
    if (!series_.standing) return std::nullopt;
    const double margin = std::max(std::log(*series_.standing) / 2, least_ + deviation_);
    if (std::ranges::min(streak(2)) <= series_.usual + margin) return std::nullopt;
    const auto flag = std::ranges::find_if(past_.rbegin(), past_.rend(), &PastLevel::flagged);
    const auto are_back = [&](const PastLevel& one, const PastLevel& next) {
      return std::max(one.level, next.level) <= series_.usual + margin;
    };
    if (std::adjacent_find(past_.rbegin(), flag, are_back) != flag) return std::nullopt;
    return Footing{series_.usual, margin};
  }

  double red_margin(std::size_t nights, const Precedents& device) const {
    const double tail = std::pow(chance_, 1 / static_cast<double>(nights));
    const double noise =
        std::max(normal_rise(before(nights), tail), normal_rise(recent(before(nights)), tail));
    // Precedents of the longest streak may be regressions that were mended. They must not blind the
    // gate, so the series' own do not count, and the device's only a little.
    const bool is_longest = nights == longest_streak;
    double shown = nights == 1 ? 0 : frequent_rise(before(nights), usual_before(nights));
    for (const Excursion& each : excursions_) {
      if (each.nights == nights && !is_longest) shown = std::max(shown, each.rise);
    }
    for (const PastLevel& night : past_) {
      if (night.is_noise) shown = std::max(shown, night.level - night.usual);
    }
    const double others =
        unit() * (is_longest ? std::min(device.bar(nights, 1), 2.0) : device.bar(nights, 0));
    return std::max(least_ + noise,
                    (nights == 1 ? one_night_reach : streak_reach) * std::max(shown, others));
  }

  std::optional<Footing> confirmed(std::size_t nights, const Precedents& device) const {
    if (before(nights).size() < fewest_earlier_nights || nights > 1 + series_.open_nights)
      return std::nullopt;
    const double usual = usual_before(nights);
    const double rise = std::ranges::min(streak(nights)) - usual;
    if (rise <= least_) return std::nullopt;
    const double margin = red_margin(nights, device);
    return rise > margin ? std::optional(Footing{usual, margin}) : std::nullopt;
  }

  // Where a series switches between speeds, a slowdown can be smaller than their distance. It shows
  // as nights that lie above one speed, and at none.
  std::optional<Footing> off_its_speeds(std::size_t nights) const {
    const std::vector<Speed> speeds = speeds_in(levels_of(before(nights)));
    std::optional<Footing> footing;
    for (const double level : streak(nights)) {
      const auto above = std::ranges::find_if(
          speeds, [&](const Speed& speed) { return level <= speed.slowest + 2 * least_; });
      if (above == speeds.begin() || (above != speeds.end() && level >= above->fastest - least_))
        return std::nullopt;
      const Speed& below = *std::prev(above);
      footing = {below.middle, below.slowest + least_ - below.middle};
    }
    return footing;
  }

  std::optional<Footing> suspected(const Precedents& device) const {
    const auto odd = static_cast<std::size_t>(suspect_nights * static_cast<double>(past_.size()));
    const double margin = std::max(
        {2 * least_, normal_rise(recent(past_), false_alarms), unit() * device.bar(1, odd)});
    if (tonight_ - series_.usual > margin) return Footing{series_.usual, margin};
    return off_its_speeds(1);
  }

  const MetricSeries& series_;
  Finding alone_;
  std::span<const PastLevel> past_;
  double chance_;  // of a false alarm under normal noise
  double tonight_;
  double least_;  // the rise that the threshold allows
  double deviation_;
  std::vector<Excursion> excursions_;
};

}  // namespace

void weigh_lone_launches(std::span<const MetricSeries> all_series, std::span<Finding> findings) {
  std::map<std::size_t, Hearing> hearings;
  std::map<int, Precedents> devices;
  for (std::size_t at = 0; at < all_series.size(); ++at) {
    const MetricSeries& series = all_series[at];
    if (series.tonight.size() + series.confirmation.size() >= many_launches ||
        series.past.size() < fewest_earlier_nights || !(findings[at].base > 0))
      continue;
    hearings.try_emplace(at, series, findings[at], all_series.size())
        .first->second.add_to(devices[series.group]);
  }
  for (const auto& [at, hearing] : hearings)
    findings[at] = hearing.finding(devices.at(all_series[at].group));
}

}  // namespace kerf
