// The same machine and the same speed read the same, whichever Google Benchmark wrote the file.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include "sources/imports/file.hpp"

namespace kerf::test {
namespace {

ImportedLaunch threaded_launch(const std::string& context, const std::string& name, double time,
                               double rate) {
  return parse_google_benchmark(
             fmt::format(
                 R"({{"context": {{"num_cpus": 8{}}}, "benchmarks": [{{"name": "{}/threads:3", "threads": 3, "real_time": {}, "items_per_second": {}}}]}})",
                 context, name, time, rate))
      .value()
      .launches.at(0);
}

TEST(LibraryVersions, ATimeIsOfOneIterationAndARateOfAllThreads) {
  struct Stated {
    std::string version;
    std::string name;
    double time;
    double rate;
  };
  for (const Stated& each : std::vector<Stated>{{"", "a", 100, 20},
                                                {"v1.8.5", "a", 100, 20},
                                                {"v1.8.5", "a/real_time", 100, 60},
                                                {"v1.9.0-4-gabc", "a", 300, 20},
                                                {"1.9.4", "a/real_time", 300, 20},
                                                {"v1.9.5", "a", 300, 60},
                                                {"v1.10.0", "a", 300, 60}}) {
    const ImportedLaunch launch = threaded_launch(
        each.version.empty() ? "" : fmt::format(R"(, "library_version": "{}")", each.version),
        each.name, each.time, each.rate);
    EXPECT_EQ(launch.samples.at(0).wall_ns, 300) << each.version;
    EXPECT_EQ(launch.outcome.metrics.at(0).value, 60) << each.version;
    EXPECT_TRUE(launch.outcome.warnings.empty()) << each.version;
    EXPECT_EQ(figures_of(launch), fmt::format(" {} items_per_second={}", each.time, each.rate))
        << "a file that an earlier kerf has stored must keep its key";
  }
}

TEST(LibraryVersions, AFileThatDoesNotTellItsVersionKeepsItsTimesWithAWarning) {
  for (const ImportedLaunch& launch :
       {threaded_launch(R"(, "library_version": "v0.0.0")", "a", 100, 1),
        threaded_launch(R"(, "json_schema_version": 1)", "a", 100, 1),
        parse_google_benchmark("name,real_time\na/threads:3,100\n").value().launches.at(0)}) {
    EXPECT_EQ(launch.samples.at(0).wall_ns, 100);
    EXPECT_THAT(launch.outcome.warnings, testing::ElementsAre(testing::HasSubstr("before 1.9")));
  }
}

TEST(LibraryVersions, CachesHaveOneSizeInEveryUnit) {
  for (const long long per_kib : {1024, 1'000'000, 1'024'000}) {
    const auto file = parse_google_benchmark(fmt::format(
        R"({{"context": {{"caches": [{{"level": 1, "size": {}}}, {{"level": 2.0, "size": {}}}, {{"level": 3, "size": {}}}]}}, "benchmarks": []}})",
        32 * per_kib, 256 * per_kib, 128'000 * per_kib));
    EXPECT_EQ(machine_name(file.value().machine), "L2 256 KiB, L3 125 MiB") << per_kib;
  }
}

}  // namespace
}  // namespace kerf::test
