#include "verdict/statistics/mixed_steps.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "base/order_statistics.hpp"

namespace kerf {
namespace {

using Nights = std::span<const double>;

constexpr std::size_t fewest_on_side = 6;

// The logarithm of how many times better a step must explain the nights than no step.
constexpr double least_evidence = 5;

// How far nights at one speed lie apart. The least allows for a coarse timer.
double width_of(Nights levels) {
  constexpr double quartile_per_deviation = 0.45;  // of the moves of normal noise
  std::vector<double> moves;
  for (std::size_t at = 1; at < levels.size(); ++at)
    moves.push_back(std::abs(levels[at] - levels[at - 1]));
  return std::max(moves.empty() ? 0 : quantile(moves, 0.25) / quartile_per_deviation, 0.005);
}

// From 1 for equal levels to 0 for those at different speeds.
double likeness(double distance, double width) {
  const double rest = std::max(1 - distance * distance / (9 * width * width), 0.0);
  return rest * rest * rest;
}

// The logarithm of how usual a level is, from its likeness to each of `nights` others. The floor
// keeps an odd night from deciding.
double usualness(double likenesses, std::size_t nights) {
  return std::log(0.02 + likenesses / static_cast<double>(nights));
}

// How usual the `nights`, once shifted, are among the `others`.
double fit_of(Nights nights, double shift, Nights others, double width) {
  double fit = 0;
  for (const double night : nights) {
    double likenesses = 0;
    for (const double other : others) likenesses += likeness(night + shift - other, width);
    fit += usualness(likenesses, others.size());
  }
  return fit;
}

struct Sides {
  Sides(Nights levels, std::size_t cut)
      : before(levels.first(cut).last(std::min(cut, mixed_window))),
        after(levels.subspan(cut, std::min(levels.size() - cut, mixed_window))) {}
  Nights before;
  Nights after;
};

// For each cut, how much more usual the nights around it are on their own side than on both.
std::vector<double> contrasts_of(Nights levels, double width) {
  std::vector<double> contrasts(levels.size());
  std::vector<double> sums;  // of one night's likeness to those before a position, from `first` on
  for (std::size_t night = 0; night < levels.size(); ++night) {
    const std::size_t first = night - std::min(night, 2 * mixed_window);
    sums.assign(1, 0);
    for (std::size_t at = first; at < std::min(night + 2 * mixed_window, levels.size()); ++at)
      sums.push_back(sums.back() + (at == night ? 0 : likeness(levels[at] - levels[night], width)));
    const auto among = [&](std::size_t begin, std::size_t end) {
      return usualness(sums[end - first] - sums[begin - first], end - begin - 1);
    };
    for (std::size_t cut = std::max(fewest_on_side, night + 1 - std::min(night + 1, mixed_window));
         cut <= night + mixed_window && cut + fewest_on_side <= levels.size(); ++cut) {
      const std::size_t begin = cut - std::min(cut, mixed_window);
      const std::size_t end = std::min(cut + mixed_window, levels.size());
      contrasts[cut] += (night < cut ? among(begin, cut) : among(cut, end)) - among(begin, end);
    }
  }
  return contrasts;
}

// What a shift adds to the fit of the side that it helps less. A spell at one of the known speeds
// fits the other side as it is, and gains little.
double gain_of(const Sides& sides, double shift, double width) {
  const auto gain = [&](Nights nights, double by, Nights others) {
    return fit_of(nights, by, others, width) - fit_of(nights, 0, others, width);
  };
  return std::min(gain(sides.before, shift, sides.after), gain(sides.after, -shift, sides.before));
}

double best_shift(const Sides& sides, double width) {
  double best = 0;
  std::optional<double> best_fit;
  for (const double from : sides.before) {
    for (const double to : sides.after) {
      const double fit = fit_of(sides.before, to - from, sides.after, width) +
                         fit_of(sides.after, from - to, sides.before, width);
      if (best_fit && fit <= *best_fit) continue;
      best = to - from;
      best_fit = fit;
    }
  }
  return best;
}

}  // namespace

bool switches_speeds(Nights levels) {
  const double least = 5 * width_of(levels);
  std::size_t switches = 0;
  for (std::size_t at = 1; at < levels.size(); ++at)
    switches += std::abs(levels[at] - levels[at - 1]) > least ? 1 : 0;
  return switches >= std::max<std::size_t>(6, levels.size() / 12);
}

bool is_switch(Nights levels, const Step& step) {
  return gain_of({levels, step.index}, std::log(step.ratio), width_of(levels)) < least_evidence;
}

std::vector<Step> find_shifts(Nights levels) {
  const double width = width_of(levels);
  const std::vector<double> contrasts = contrasts_of(levels, width);
  std::vector<Step> steps;
  for (std::size_t cut = fewest_on_side; cut + fewest_on_side <= levels.size(); ++cut) {
    if (contrasts[cut] < least_evidence) continue;
    const std::size_t first = cut - std::min(cut, mixed_window / 2);
    const Nights near =
        Nights(contrasts).subspan(first, std::min(cut + mixed_window / 2, levels.size()) - first);
    if (&*std::ranges::max_element(near) != &contrasts[cut]) continue;
    const Sides sides(levels, cut);
    const double shift = best_shift(sides, width);
    if (gain_of(sides, shift, width) >= least_evidence) steps.push_back({cut, std::exp(shift)});
  }
  return steps;
}

}  // namespace kerf
