#include "analysis/two_runs.hpp"

#include <gtest/gtest.h>

namespace kerf {
namespace {

Finding compare(const std::vector<double>& base, const std::vector<double>& fresh) {
  const std::vector<LaunchSets> sets{{base, fresh, 0.05}};
  return compare_launches(sets).at(0);
}

TEST(TwoRuns, AnOddLaunchDoesNotHideASlowdown) {
  const Finding finding = compare({100, 104, 97, 260, 101}, {250, 262, 98, 244, 255});
  EXPECT_EQ(finding.verdict, Verdict::regression);
  EXPECT_NEAR(finding.ratio, 250.0 / 101, 1e-9);
  EXPECT_NEAR(finding.base, 101, 1e-9);
}

TEST(TwoRuns, OneLaunchASideGivesNoInterval) {
  const Finding finding = compare({100}, {300});
  EXPECT_EQ(finding.verdict, Verdict::inconclusive);
  EXPECT_FALSE(finding.interval);
}

}  // namespace
}  // namespace kerf
