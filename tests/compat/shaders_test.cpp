// The shaders and plugins that were written against version 3 still run on Vulkan.
#include "support/lavapipe.hpp"

namespace kerf::test {
namespace {

using Version3Shaders = WithLavapipe;

TEST_F(Version3Shaders, PassTheirChecksFromABinaryOfThatTimeAndFromSource) {
  std::filesystem::copy(Path(KERF_SOURCE_DIR) / "tests/compat/v3", path(""));
  const Words in_c{"c/glsl", "c/spirv"};
  for (const auto& [source, cases] : std::map<std::string, Words>{
           {plugin("v3_c_frozen"), in_c},
           {plugin("v3_c_current"), in_c},
           {plugin("v3_cpp_current"), {"add", "compiled", "e4m3", "e5m2"}},
           {"shaders.yaml", {"scale/factor:2", "scale/factor:3", "main"}}}) {
    const Outcome outcome = run({source, "--backend", "vulkan"});
    EXPECT_EQ(outcome.column("results", "case"), cases) << outcome;
    for (const Json& result : outcome.list("results"))
      EXPECT_EQ(result["verified"], true) << result;
  }
}

}  // namespace
}  // namespace kerf::test
