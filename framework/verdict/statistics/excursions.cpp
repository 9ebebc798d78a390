#include "verdict/statistics/excursions.hpp"

#include <algorithm>
#include <functional>

namespace kerf {

std::vector<Excursion> excursions_in(std::span<const PastLevel> past) {
  std::vector<Excursion> excursions;
  for (std::size_t first = 1; first < past.size(); ++first) {
    const double usual = past[first].usual;
    double rise = past[first].level - usual;
    const auto is_back = [&](const PastLevel& night) { return night.level - usual < rise / 2; };
    for (std::size_t end = first + 1; end < past.size() && end - first <= longest_streak; ++end) {
      rise = std::min(rise, past[end - 1].level - usual);
      const auto after = past.subspan(end, std::min(longest_streak, past.size() - end));
      if (rise > 0 && is_back(past[first - 1]) && std::ranges::any_of(after, is_back))
        excursions.push_back({past[first].run, end - first, rise});
    }
  }
  return excursions;
}

void Precedents::add(std::span<const Excursion> excursions, double unit) {
  for (const Excursion& each : excursions) {
    double& score = scores_.at(each.nights - 1)[each.run];
    score = std::max(score, each.rise / unit);
  }
}

double Precedents::bar(std::size_t nights, std::size_t passed) const {
  std::vector<double> scores;
  for (const auto& entry : scores_.at(nights - 1)) scores.push_back(entry.second);
  std::ranges::sort(scores, std::greater());
  return passed < scores.size() ? scores[passed] : 0;
}

}  // namespace kerf
