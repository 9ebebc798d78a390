// What some flags of exec, tune and ab change.
#include "support/fake_nvidia.hpp"

namespace kerf::test {
namespace {

class RareFlags : public FakeNvidia {};

// Label: slow
TEST_F(RareFlags, APrefixMakesTwoFilesOneSeries) {
  for (const char* file : {"old.cl", "new.cl"}) {
    write(file, "kernel void fill(global int* out) { out[get_global_id(0)] = 1; }");
    const Outcome outcome = execute(quick("exec", {file, "--global", "64", "--prefix", "blur"}));
    EXPECT_THAT(outcome.column("results", "case"), ElementsAre("blur.fill/global:64"));
  }
  const Outcome compared = kerf_json({"compare", "latest~1", "latest"});
  EXPECT_THAT(compared.column("comparisons", "ratio"),
              AllOf(Not(testing::IsEmpty()), testing::Each(Not("null"))));
}

// Label: slow
TEST_F(RareFlags, UncheckedLetsASettingsOutputDifferFromTheDefaults) {
  write("fill.cl", "kernel void fill(global int* out) { out[get_global_id(0)] = VALUE; }");
  const auto statuses = [&](Words words) {
    words.insert(words.begin(), {"tune", "fill.cl", "--global", "64", "-D", "VALUE=1,2",
                                 "--sample-time", "2ms", "--warm-up", "100us"});
    const Outcome outcome = kerf_json(words);
    Words found;
    for (const Json& each : outcome.list("searches").at(0)["evaluations"])
      found.push_back(each["status"]);
    return found;
  };
  EXPECT_THAT(statuses({}), ElementsAre("ok", "wrong"));
  EXPECT_THAT(statuses({"--unchecked"}), ElementsAre("ok", "ok"));
}

TEST_F(RareFlags, EachSideOfAbRunsOnItsOwnBackEnd) {
  if (!has_nvrtc()) GTEST_SKIP() << "this machine has no NVRTC";
  const Outcome outcome = execute(quick("ab", {plugin("tunable"), "--filter", "sizes_only/n:1",
                                               "--backend-a", "cuda", "--backend-b", "opencl"}),
                                  with_library("fake_cuda"));
  EXPECT_THAT(sql("SELECT side, backend, status FROM results JOIN devices ON devices.id = "
                  "device_id ORDER BY 1"),
              ElementsAre("a|cuda|ok", "b|opencl|ok"))
      << outcome;
}

}  // namespace
}  // namespace kerf::test
