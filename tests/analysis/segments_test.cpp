// A long series is cut without trying every cut, and still about as well.
#include "verdict/statistics/segments.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <random>

namespace kerf::test {
namespace {

double cost_of_cut(const std::vector<double>& values, const std::vector<Segment>& cut,
                   double penalty) {
  double cost = 0;
  for (const Segment& part : cut) {
    cost += part.slope != 0 ? 2 * penalty : penalty;
    for (std::size_t at = part.begin; at < part.end; ++at)
      cost += std::pow(values[at] - part.at(at), 2);
  }
  return cost;
}

TEST(Segments, ALongSeriesIsCutAtLeastAsWellAsAtItsTrueSteps) {
  constexpr double penalty = 25;
  std::mt19937 random(1);
  std::normal_distribution<double> noise;
  for (int trial = 0; trial < 20; ++trial) {
    std::vector<double> values;
    std::vector<Segment> truth;
    for (const double level : {0.0, 1.0, 7.0, 0.0, 2.0}) {
      const std::size_t begin = values.size();
      truth.push_back({begin, begin + (level > 5 ? 4 : 200 + random() % 400), level, 0});
      while (values.size() < truth.back().end) values.push_back(level + noise(random));
    }
    const std::vector<Segment> cut = segment(values, penalty);
    EXPECT_LE(cost_of_cut(values, cut, penalty), cost_of_cut(values, truth, penalty)) << trial;
    ASSERT_EQ(cut.size(), truth.size()) << trial;
    EXPECT_EQ(cut[2].begin, truth[2].begin) << trial;
  }
}

}  // namespace
}  // namespace kerf::test
