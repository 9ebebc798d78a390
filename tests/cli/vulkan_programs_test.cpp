// Unchanged Vulkan programs, timed by the layer.
#include "support/lavapipe.hpp"

namespace kerf::test {
namespace {

using testing::UnorderedElementsAre;

class VulkanPrograms : public WithLavapipe, public testing::WithParamInterface<const char*> {
 protected:
  VulkanPrograms() {
    std::filesystem::copy_file(program_folder() / "executables/dispatcher", path("dispatcher"));
    for (const std::string value : {"1", "2"}) {
      write_spirv("put" + value + ".spv",
                  "layout(binding = 0) buffer Out { uint x[]; };\n"
                  "void main() { x[gl_GlobalInvocationID.x] = " +
                      value + "; }");
    }
  }
};

// It ends with no clean-up, so the times can only have been read at its waits.
TEST_P(VulkanPrograms, EveryDispatchIsCountedAndTimedHoweverItIsAwaited) {
  const std::string how = GetParam();
  const Outcome outcome =
      run({"--command", "./dispatcher " + how + " put1.spv 8 70", "--backend", "vulkan"});
  const Json& kernel = outcome.result("dispatcher/main/groups:8");
  EXPECT_EQ(metrics_of(kernel).at("calls"), how == "again" ? 140 : 70);
  EXPECT_GT(kernel["time_ns"], 0);
  EXPECT_EQ(outcome.result("dispatcher")["clock"], "device");
  EXPECT_THAT(outcome.message("dispatcher"), Not(HasSubstr("never ended")));
}

INSTANTIATE_TEST_SUITE_P(Waits, VulkanPrograms,
                         testing::Values("fence", "idle", "timeline", "secondary", "again"),
                         [](const auto& how) { return how.param; });

TEST_F(VulkanPrograms, APipelineHasItsDebugNameOrElseANumberAmongItsNamesakes) {
  const std::string shaders = " put1.spv 8 1 put2.spv 8 1 put1.spv 8 1 put2.spv 4 1";
  const Outcome plain = run({"--command", "./dispatcher fence" + shaders});
  EXPECT_THAT(plain.column("results", "case"),
              UnorderedElementsAre("dispatcher", "dispatcher", "dispatcher/main.1of2/groups:8",
                                   "dispatcher/main.2of2/groups:8", "dispatcher/main/groups:4"));
  EXPECT_THAT(plain.message("dispatcher"), HasSubstr("runs elsewhere, on Vulkan"));
  EXPECT_EQ(metrics_of(plain.result("dispatcher/main.1of2/groups:8")).at("calls"), 2);
  EXPECT_THAT(run({"--command", "./dispatcher named" + shaders, "--backend", "vulkan"})
                  .column("results", "case"),
              UnorderedElementsAre("dispatcher", "dispatcher/put1/groups:8",
                                   "dispatcher/put2/groups:8", "dispatcher/put2/groups:4"));
}

TEST_F(VulkanPrograms, ANewShaderTakesNoOthersHistoryAndAnEditedOneKeepsItsOwn) {
  write_spirv("other.spv",
              "layout(binding = 0) buffer Out { uint x[]; };\nvoid main() { x[0] = 3; }");
  const auto cases = [&](const std::string& shaders) {
    return run({"--command", "./dispatcher fence " + shaders, "--backend", "vulkan"})
        .column("results", "case");
  };
  const auto before = cases("put1.spv 8 1 put2.spv 8 1");
  EXPECT_THAT(cases("put1.spv 8 1 other.spv 8 1"), testing::UnorderedElementsAreArray(before));
  const auto after = cases("other.spv 8 1 put1.spv 8 1 put2.spv 8 1");
  EXPECT_EQ(after.size(), 4);
  EXPECT_THAT(after, testing::Contains(testing::AnyOfArray(before)).Times(1)) << "the whole";
}

TEST_F(VulkanPrograms, AKernelsTimeLiesWithinTheProgramsOwnStamps) {
  write("own.yaml", R"(
- command: [./dispatcher, fence, put1.spv, 4096, 21]
  figures: [{name: own, pattern: ': (\d+) ns$', unit: ns}])");
  const Outcome outcome = run({"own.yaml", "--backend", "vulkan"});
  EXPECT_LE(outcome.result("dispatcher/main/groups:4096")["time_ns"],
            1.002 * metrics_of(outcome.result("dispatcher")).at("own"));
  EXPECT_GT(outcome.result("dispatcher/main/groups:4096")["time_ns"], 4096) << "no CPU is so quick";
}

TEST_F(VulkanPrograms, AnOpenClProgramIsNotRunOnceMoreForVulkansSake) {
  write("k.cl", "kernel void fill(global float* x) { x[0] = 2; }");
  write("job.sh", "echo >> runs; " + (program_folder() / "executables/launcher").string() +
                      " opencl k.cl fill 1 1");
  EXPECT_EQ(run({"--command", "sh job.sh"}).code, 0);
  EXPECT_EQ(read("runs"), "\n");
}

}  // namespace
}  // namespace kerf::test
