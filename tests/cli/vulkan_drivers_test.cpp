// Vulkan's drivers: how they are found, what their faults cost, and the built-in cases on them.
#include "support/lavapipe.hpp"
#include "worker/device/vulkan/ticks.hpp"

namespace kerf::test {
namespace {

using testing::Each;

class VulkanDrivers : public WithLavapipe {
 protected:
  VulkanDrivers() {
    write_shader("k.comp",
                 "layout(binding = 0) buffer Out { uint x[]; };\n"
                 "void main() { x[gl_GlobalInvocationID.x] = 1; }");
  }

  Outcome on_fake(const Words& words, Environment variables = {}) const {
    write_manifest("vendors/lavapipe.json", plugin("fake_vulkan"));
    variables.insert({{"FAKE_REAL", "libvulkan_lvp.so"}, {"VK_INSTANCE_LAYERS", ""}});
    return execute(quick("exec", words), variables);
  }
};

TEST_F(VulkanDrivers, ADriverThatIsAbsentOrBrokenIsSilentUntilDoctorIsAsked) {
  write_manifest("vendors/gone.json", "./libgone.so");
  write("vendors/other.json", "[1, 2");
  const Outcome devices = kerf_json({"devices"});
  EXPECT_EQ(devices.list("devices").size(), 2) << devices;
  EXPECT_EQ(devices.err, "");
  std::filesystem::remove(path("vendors/lavapipe.json"));
  EXPECT_THAT(kerf({"doctor"}).out,
              AllOf(HasSubstr("gone.json"), HasSubstr("library is not there")));
  EXPECT_TRUE(refused(kerf({"exec", "k.comp"}), "no device has Vulkan"));
  EXPECT_TRUE(refused(kerf({"devices", "--icd", "vendors/other.json"}), "no manifest"));
}

TEST_F(VulkanDrivers, ALostDeviceCostsOneCaseAndTheDriversStatisticsAreStored) {
  const Outcome outcome = on_fake({"k.comp", "--axis", "n=12,13,14", "--global", "n"});
  EXPECT_THAT(outcome.column("results", "status"), ElementsAre("ok", "failed", "ok")) << outcome;
  EXPECT_THAT(outcome.message("k/n:13"), HasSubstr("VK_ERROR_DEVICE_LOST"));
  const auto metrics = metrics_of(outcome.result("k/n:14"));
  EXPECT_EQ(metrics.at("registers:k"), 24);
  EXPECT_EQ(metrics.at("private_bytes:k"), 16);
}

// Label: slow
TEST_F(VulkanDrivers, AMisstatedPeriodIsFoundOutAndTheWallClockIsUsed) {
  const Outcome outcome = on_fake({"k.comp", "--global", "1"}, {{"FAKE_PERIOD", "52.08"}});
  EXPECT_EQ(outcome.result("k/global:1")["clock"], "wall") << outcome;
}

TEST(VulkanTicks, ACounterOfFewBitsMayWrapAndItsOtherBitsAreIgnored) {
  constexpr std::uint64_t wrap = std::uint64_t{1} << 36;
  vulkan::Ticks ticks(36, 2.5F);
  const std::uint64_t start = ticks.to_ns(wrap - 4);
  EXPECT_EQ(ticks.to_ns(8 * wrap + 6) - start, 25);
  EXPECT_EQ(start - ticks.to_ns(wrap - 6), 5) << "another queue's stamp may be an earlier one";
  EXPECT_GT(vulkan::Ticks(64, 1).to_ns(0), 0);
}

// Label: slow
TEST_F(VulkanDrivers, TheBuiltInCasesAreRightUnderTheirUsualNames) {
  const Words once{"--once", "--check", "--large", "--backend", "vulkan"};
  const auto statuses = [&](const std::string& filter, const Words& params) {
    Words words = once;
    words.insert(words.end(), {"--filter", filter});
    for (const std::string& each : params) words.insert(words.end(), {"--param", each});
    const Outcome outcome = run(words);
    EXPECT_THAT(outcome.column("results", "verified"), Each("true")) << outcome;
    return outcome.column("results", "status");
  };
  EXPECT_EQ(statuses("^(reduce/|atomic/hist)", {"n=70001"}), Words(20, "ok"));
  EXPECT_EQ(statuses("^(atomic/[cl]|compute|launch)", {"threads=4096"}), Words(15, "ok"));
  EXPECT_EQ(statuses("^fft/(pass|radix2|local)", {"n=256", "batch=3"}), Words(3, "ok"));
  EXPECT_EQ(statuses("^memory/", {"bytes=20971520"}), Words(6, "ok"));
  EXPECT_EQ(statuses("^memory/tuned_copy", {"bytes=4103,20000001"}), Words(2, "ok"));
}

// Label: slow
TEST_F(VulkanDrivers, ASuiteOfOpenClKernelsHasNoRowsOnVulkanUnlessThatIsAskedFor) {
  write("k.cl", "kernel void k(global int* x) { *x = 1; }");
  EXPECT_THAT(execute(quick("exec", {"k.cl", "--global", "1"})).column("results", "status"),
              ElementsAre("ok"));
  EXPECT_THAT(execute(quick("exec", {"k.cl", "--global", "1", "--backend", "vulkan"}))
                  .message("k/global:1"),
              HasSubstr("for OpenCL and CUDA alone"));
}

// Label: slow
TEST_F(VulkanDrivers, APluginWithoutShadersLeavesThemAloneAndTheyAreNoRequiredDeviceForIt) {
  const Words words{plugin("conformance"), "--filter", "^ok/reset", "--once"};
  EXPECT_THAT(run(words).column("results", "device"), ElementsAre(HasSubstr("pocl")));
  for (Words more : {Words(), Words{"--device", "l"}}) {
    more.insert(more.end(), words.begin(), words.end());
    more.insert(more.end(), {"--require-device", "lavapipe"});
    EXPECT_TRUE(refused(run(more), "matches no device"));
  }
  EXPECT_EQ(run({"--filter", "^launch/empty", "--once"}).list("results").size(), 2);
}

// Label: slow
TEST_F(VulkanDrivers, AChangeThatBringsItsFirstShaderMustMakeItWork) {
  write("k.cl", "kernel void k(global int* x) { *x = 1; }");
  const std::string rest =
      ", global_work_size: [1], args: [{name: x, type: int*, shape: [1], expect: ";
  for (const std::string side : {"a", "b"}) {
    std::filesystem::create_directory(path(side));
    write(side + "/k.yaml", "{kernel_file: ../k.cl, kernels: [{name: k" + rest + "1}]}]}");
  }
  write("b/s.yaml", "{kernel_file: ../k.comp, kernels: [{name: s" + rest + "2}]}]}");
  const Outcome outcome = execute(quick("ab", {"a", "b"}));
  EXPECT_EQ(outcome.code, 3) << outcome;
  EXPECT_EQ(outcome.status("s"), "wrong");
}

// Label: slow
TEST_F(VulkanDrivers, TheGatePairsAnEditedShaderWithItsOldBuild) {
  const auto night = [&](int turns) {
    write("turns.glsl", "#define TURNS " + std::to_string(turns));
    return kerf_json({"exec", "spin.comp", "--global", "256", "--compare"},
                     {{"VK_INSTANCE_LAYERS", ""}});
  };
  write_shader("spin.comp", R"(#include "turns.glsl"
    layout(local_size_x = 64) in;
    layout(binding = 0) buffer Out { uint x[]; };
    void main() {
      uint state = gl_GlobalInvocationID.x;
      for (int turn = 0; turn < TURNS; ++turn) state = (state ^ (state >> 3)) * 5 + 1;
      x[gl_GlobalInvocationID.x] = state;
    })");
  EXPECT_EQ(night(500).code, 0);
  const Outcome slower = night(20000);
  EXPECT_EQ(slower.verdict("spin/global:256"), "regression") << slower;
  EXPECT_EQ(slower.comparison("spin/global:256")["cause"], "code");
  EXPECT_THAT(kerf({"explain", "spin/global:256", "--assembly"}).out,
              AllOf(HasSubstr("+#define TURNS 20000"), HasSubstr("OpConstant")));
}

}  // namespace
}  // namespace kerf::test
