#include "verdict/statistics/baseline.hpp"

#include <algorithm>
#include <cmath>

#include "base/order_statistics.hpp"
#include "verdict/statistics/estimate.hpp"

namespace kerf {
namespace {

constexpr std::size_t base_nights = 2 * nights_to_last - 1;
constexpr std::size_t noise_nights = 70;
constexpr std::size_t rejudged_nights = 60;
constexpr std::size_t nights_to_return = 8;
constexpr int nights_to_clear = 3;
constexpr std::size_t fewest_launches = 3;

// A streak of one, two or three nights must rise by the threshold and so many times its noise.
constexpr std::array streak_factors{20.0, 4.0, 1.2};
constexpr double room = streak_factors.back();

// The median of the last nine. It runs for every night of every series, so it allocates nothing.
template <class Level>
double recent_median(std::size_t end, const Level& level_at) {
  std::array<double, base_nights> recent{};
  const std::size_t count = std::min(end, base_nights);
  for (std::size_t at = 0; at < count; ++at) {
    std::size_t place = at;
    const double level = level_at(end - 1 - at);
    for (; place > 0 && recent.at(place - 1) > level; --place)
      recent.at(place) = recent.at(place - 1);
    recent.at(place) = level;
  }
  return (recent.at((count - 1) / 2) + recent.at(count / 2)) / 2;
}

}  // namespace

Baseline::Baseline(const MetricSeries& series, double tail)
    : series_(series), threshold_(std::log1p(series.threshold)), tail_(tail) {
  nights_.reserve(series.nights.size());
  levels_.reserve(series.nights.size());
  rises_.reserve(series.nights.size());
  for (const Night& night : series.nights) levels_.push_back(std::log(night.value));
  for (std::size_t night = 0; night < levels_.size(); ++night) {
    if (night > 0 && series.nights[night - 1].superseded && !series.nights[night].superseded) {
      nights_.clear();
      red_above_.reset();
    }
    if (night + 1 < levels_.size()) add(night);
  }
}

void Baseline::add(std::size_t night) {
  const double rise = nights_.empty() ? 0 : levels_[night] - level();
  if (!nights_.empty() && is_regression(night)) return flag(night);
  // A regression ends after as many fast nights as it has lasted, or three. So one fast night does
  // not let the slow ones after it in.
  if (red_above_) {
    nights_back_ = levels_[night] > *red_above_ ? 0 : nights_back_ + 1;
    if (nights_back_ == 0) {
      ++nights_red_;
      return;
    }
    if (nights_back_ >= std::min(nights_red_, nights_to_clear)) red_above_.reset();
  }
  if (!nights_.empty()) rises_.push_back({night, rise});
  nights_.push_back(night);
  level_ = level_without(0);
}

bool Baseline::is_regression(std::size_t night) {
  const Night& own = series_.nights[night];
  if (own.is_settled || (!own.flagged && levels_[night] - level() <= threshold_)) return false;
  // A flag that was raised under another threshold or baseline may mean nothing now.
  const double rise = levels_[night] - level_before_streak();
  if (rise <= threshold_) return false;
  if (own.flagged) return true;
  if (red_above_) return false;
  if (rise <= std::log(gross_slowdown) && !has_lasted(night)) return false;
  bool is_slow = streak_at(night).has_value();
  // A long history has no launches, and its references may have cleared the night. So there it
  // counts only once it is about to become the base.
  const bool has_launches = is_short() && own.launches.size() >= fewest_launches;
  if (!is_slow &&
      (is_short() ? has_launches : !is_lone() && levels_.size() - night > nights_to_last)) {
    const Spread spread = is_short() ? spread_by_launches(night) : spread_of_rises();
    const double fastest = has_launches ? std::log(std::ranges::min(own.launches)) : levels_[night];
    is_slow = spread.degrees >= 2 &&
              fastest - level() >
                  std::max({t_critical(spread.degrees, tail_) * std::sqrt(spread.variance),
                            threshold_, least_margin()});
  }
  if (is_slow && !own.superseded) unjudged_.push_back(night);
  return is_slow;
}

// An older night may lack the nights before it, which a judgement of it would need.
bool Baseline::has_lasted(std::size_t night) const {
  const bool can_be_judged = series_.nights[night].superseded || levels_.size() <= history_nights ||
                             levels_.size() - night <= rejudged_nights;
  const double fastest = std::ranges::min(std::span(levels_).subspan(night));
  return can_be_judged && fastest > level() + threshold_ && fastest > still_slow(night);
}

// Halfway back to the base, or less, so that a slowdown which is mended only in part stays red.
double Baseline::still_slow(std::size_t night) const {
  const double base = level_before_streak();
  const double bar = threshold_ + streak_factors[1] * noise_before(night).by_length[1];
  return base + std::min((levels_[night] - base) / 2, bar);
}

// The slow nights that led up to it leave the baseline too.
void Baseline::flag(std::size_t night) {
  const double halfway = (levels_[night] + level_before_streak()) / 2;
  Streak streak;
  while (streak.nights < std::min(streak_factors.size(), nights_.size())) {
    const std::size_t before = nights_[nights_.size() - streak.nights];
    if (levels_[before] <= halfway || series_.nights[before].is_settled) break;
    ++streak.nights;
  }
  if (!red_above_) {
    red_above_ = still_slow(night);
    nights_red_ = 0;
  }
  exclude(streak);
  ++nights_red_;
  nights_back_ = 0;
}

void Baseline::exclude(const Streak& streak) {
  nights_.resize(nights_.size() + 1 - streak.nights);
  level_ = level_without(0);
  while (!rises_.empty() && rises_.back().night > nights_.back()) rises_.pop_back();
}

double Baseline::level_without(std::size_t newest) const {
  return recent_median(nights_.size() - std::min(newest, nights_.size() - 1),
                       [&](std::size_t at) { return levels_[nights_[at]]; });
}

// The newest two nights may be the start of a streak, and have raised the median.
double Baseline::level_before_streak() const { return std::min(level(), level_without(2)); }

bool Baseline::stays_slow() const {
  return red_above_ && tonight() > std::max(*red_above_, level() + threshold_);
}

// Flagged nights count too: a series that was slow and came back has shown that it can.
Baseline::Noise Baseline::noise_before(std::size_t night) const {
  const std::size_t first = night - std::min(night - 1, noise_nights);
  std::vector<double> moves;
  for (std::size_t at = first; at < night; ++at)
    moves.push_back(std::abs(levels_[at] - levels_[at - 1]));
  // A few moves understate their own quartile.
  const double factor = 2 * std::max(1.0, std::sqrt(long_history / static_cast<double>(night)));
  const double least = moves.empty() ? 0 : factor * quantile(std::move(moves), 0.75);
  Noise noise{{least, least, least}, 0};
  double highest = 0;
  for (std::size_t start = first; start < night; ++start) {
    const double usual = recent_median(start, [&](std::size_t at) { return levels_[at]; });
    const auto until = std::span(levels_).first(std::min(start + 1 + nights_to_return, night));
    double rise = levels_[start] - usual;
    for (std::size_t length = 0; length < streak_factors.size() && start + length < night;
         ++length) {
      rise = std::min(rise, levels_[start + length] - usual);
      if (rise <= 0 || series_.nights[start + length].confirmed) break;
      const auto is_back = [&](double level) { return level <= usual + rise / 2; };
      if (std::ranges::none_of(until.subspan(start + length + 1), is_back)) continue;
      noise.by_length.at(length) = std::max(noise.by_length.at(length), rise);
      if (length > 0) continue;
      noise.second_highest = std::max(noise.second_highest, std::min(rise, highest));
      highest = std::max(highest, rise);
    }
  }
  return noise;
}

std::optional<Streak> Baseline::streak_at(std::size_t night) const {
  if (levels_[night] - level_before_streak() <= threshold_ || has_launch_at_base(night))
    return std::nullopt;
  const Noise noise = noise_before(night);
  const double least = least_margin();
  std::optional<Streak> longest;
  double fastest = levels_[night];
  for (std::size_t earlier = 0; earlier < std::min(streak_factors.size(), nights_.size());
       ++earlier) {
    if (earlier > 0 && nights_[nights_.size() - earlier] != night - earlier) break;
    fastest = std::min(fastest, levels_[night - earlier]);
    const double rise = fastest - level_without(earlier);
    const double own = noise.by_length.at(earlier);
    // Three nights are the fewest that tell any noise, and a night's launches tell more than a few.
    const bool knows_noise =
        night >= earlier + 3 && (is_lone() || earlier < (is_short() ? 1U : 2U));
    double bar = knows_noise ? threshold_ + streak_factors.at(earlier) * own : HUGE_VAL;
    if (earlier + 1 == streak_factors.size()) bar = std::min(bar, std::log(gross_slowdown));
    bar = std::max({bar, least, threshold_});
    if (rise > bar) longest = Streak{earlier + 1, rise, std::min(own, rise / room), bar};
  }
  return longest;
}

bool Baseline::is_lone() const {
  return series_.nights.back().launches.size() < fewest_launches && series_.nights.size() > 3;
}

// One that lies as far on the other side of the base is odd itself.
bool Baseline::has_launch_at_base(std::size_t night) const {
  const double rise = levels_[night] - level();
  const double size = std::abs(rise);
  return size < std::log(gross_slowdown) &&
         std::ranges::any_of(series_.nights[night].launches, [&](double launch) {
           const double own = std::copysign(1, rise) * (std::log(launch) - level());
           return own > -size && own < std::min(threshold_, size / 2);
         });
}

double Baseline::lasting_bar() const {
  return std::max(threshold_ + room * noise_before(levels_.size() - 1).by_length.back(),
                  least_margin());
}

bool Baseline::is_suspect() const {
  const double rise = tonight() - level();
  return rise > std::max(3 * threshold_, least_margin()) &&
         rise > threshold_ + noise_before(levels_.size() - 1).second_highest;
}

std::size_t Baseline::slow_nights(double least_rise) const {
  const double bar = level() + least_rise;
  const auto fast = std::find_if(levels_.rbegin() + 1, levels_.rend(),
                                 [&](double level) { return level <= bar; });
  return fast - levels_.rbegin();
}

std::span<const Baseline::Rise> Baseline::rises() const {
  return std::span(rises_).last(std::min(rises_.size(), noise_nights));
}

double Baseline::outlier_limit() const {
  std::vector<double> sizes;
  for (const Rise& each : rises()) sizes.push_back(std::abs(each.rise));
  if (!sizes.empty() && quantile(sizes, 0.75) > 0) return 2.2 * quantile(std::move(sizes), 0.75);
  // On a coarse timer most rises are zero, and the others are its noise.
  std::erase(sizes, 0);
  return sizes.empty() ? 0 : median(std::move(sizes));
}

Spread Baseline::spread_of_rises() const {
  const double limit = outlier_limit();
  Spread spread{0, static_cast<double>(rises().size())};
  for (const Rise& each : rises())
    spread.variance += std::min(each.rise * each.rise, limit * limit) / spread.degrees;
  return spread;
}

Spread Baseline::spread_by_launches(std::size_t night) const {
  if (!is_short()) return {};
  Spread launches;
  const auto take = [&](std::size_t at) {
    const std::vector<double>& values = series_.nights[at].launches;
    auto own = summarise_launches(values);
    if (!own) return;
    // The error of a difference between two such means.
    if (series_.has_drawn_placements && values.size() > 2)
      own->spread.variance = 2 * std::pow(standard_deviation(values) / median(values), 2) /
                             static_cast<double>(values.size());
    launches = pool(launches, own->spread);
  };
  std::ranges::for_each(nights_, take);
  take(night);
  const Spread history = spread_of_rises();
  // Launches that agree say little about other nights, so they never narrow what those have shown.
  const Spread both = pool(history, launches);
  return {std::max(both.variance, history.variance), both.degrees};
}

double Baseline::least_margin() const {
  double margin = is_short() ? std::log1p(series_.unseen_noise) : 0;
  const auto is_noise = [&](const Rise& each) {
    return series_.nights[each.night].is_noise && !series_.nights[each.night].superseded;
  };
  const std::span<const Rise> recent = rises();
  for (auto each = std::find_if(recent.rbegin(), recent.rend(), is_noise);
       each != recent.rend() && is_noise(*each); ++each)
    margin = std::max(margin, room * each->rise);
  return margin;
}

}  // namespace kerf
