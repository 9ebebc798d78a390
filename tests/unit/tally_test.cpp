// What a program's tracers count, against the same figures taken from all its commands at once.
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <random>

#include "base/order_statistics.hpp"
#include "sources/command/tally/tally.hpp"

namespace kerf::tally {
namespace {

class Tally : public testing::Test {
 protected:
  std::unique_ptr<Writer> open(const char* backend = "opencl") const {
    setenv(path_variable, reader.path().c_str(), 1);
    return std::unique_ptr<Writer>(Writer::open(backend));
  }

  static void add(Writer& writer, const std::string& name, Stamps stamps) {
    const std::array<std::size_t, 3> sizes{8, 1, 1};
    const auto kernel = writer.identify(name, {"global", sizes, "local", {}});
    writer.count(kernel);
    writer.add_time(kernel, stamps);
  }

  Reader reader{{.backend = "opencl"}};
};

TEST_F(Tally, BusyTimeAndTheMedianAreThoseOfAllCommandsFromTwoProcesses) {
  const std::array writers{open(), open()};
  std::mt19937_64 random(1);
  std::vector<Stamps> all;
  std::vector<double> times;
  for (std::uint64_t start = 10'000; all.size() < 50'001; start += random() % 9000) {
    const std::uint64_t early = random() % 5000;
    all.push_back({start - early, start + random() % 3000 + 1});
    times.push_back(static_cast<double>(all.back().end_ns - all.back().start_ns));
    add(*writers.at(random() % 2), "k", all.back());
  }
  const Totals totals = reader.totals();
  EXPECT_EQ(totals.busy_ns, covered_ns(all));
  ASSERT_EQ(totals.kernels.size(), 1);
  EXPECT_EQ(totals.kernels[0].grid, "global:8");
  EXPECT_EQ(totals.kernels[0].calls, all.size());
  EXPECT_NEAR(median(totals.kernels[0].quantiles_ns), median(times), 0.002 * median(times));
}

TEST_F(Tally, LongNamesStayApartAndUntrueStampsGiveNoTime) {
  const auto writer = open();
  add(*writer, std::string(5000, 'a') + "1", {5, 9});
  add(*writer, std::string(5000, 'a') + "2", {9, 5});
  const Totals totals = reader.totals();
  ASSERT_EQ(totals.kernels.size(), 2);
  EXPECT_LE(totals.kernels[0].name.size(), 110);
  EXPECT_TRUE(totals.kernels[1].quantiles_ns.empty());
  EXPECT_EQ(totals.untimed, 1);
}

TEST_F(Tally, AnotherBackEndIsOnlyNoted) {
  EXPECT_EQ(open("cuda"), nullptr);
  EXPECT_EQ(reader.started(), std::set<std::string>{"cuda"});
}

}  // namespace
}  // namespace kerf::tally
