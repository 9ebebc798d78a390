// GLSL and SPIR-V as people have them, through exec, suites and the tuner.
#include "support/lavapipe.hpp"
#include "support/npy.hpp"

namespace kerf::test {
namespace {

class Shaders : public WithLavapipe {
 protected:
  static constexpr const char* add = R"(
    layout(local_size_x = 4) in;
    layout(binding = 1) readonly buffer B { float b[]; };
    layout(binding = 0) readonly buffer A { float a[]; };
    layout(set = 2, binding = 5) buffer Sum { float sum[]; };
    layout(push_constant) uniform Values { uint n; float gain; float unused; };
    void main() {
      const uint at = gl_GlobalInvocationID.x;
      if (at < n) sum[at] = gain * a[at] + b[at];
    })";

  Outcome exec(const Words& words) const { return execute(quick("exec", words)); }

  static const Json& only(const Outcome& outcome) { return outcome.list("results").at(0); }
  static std::string said(const Outcome& outcome) { return only(outcome)["message"]; }
  static std::string values(const Outcome& outcome, const std::string& name, std::size_t at = 0) {
    const Json& result = outcome.list("results").at(at);
    std::string text =
        result["context"].value("output:" + name, result["message"].get<std::string>());
    text.erase(std::min(text.rfind(" ("), text.size()));  // their number and type
    std::erase_if(text, [](char each) { return each == ',' || each == '(' || each == ')'; });
    return text;
  }
};

// Label: slow
TEST_F(Shaders, ArgumentsAndTheGridComeFromReflectionAndOnlyVulkanRunsIt) {
  write_shader("add.comp", add);
  EXPECT_TRUE(refused(exec({"add.comp"}), "--arg gain=VALUE"));
  const Words words{"add.comp", "--global", "4",     "--arg", "a=index",
                    "--arg",    "b=1",      "--arg", "gain=2"};
  const Outcome outcome = exec(words);
  EXPECT_THAT(outcome.column("results", "device"), ElementsAre("llvmpipe [vulkan/lavapipe]"));
  EXPECT_EQ(values(outcome, "sum"), "1 3 5 7");
  EXPECT_EQ(only(outcome)["clock"], "device");
  Words wrong = words;
  wrong.insert(wrong.end(), {"--expect", "1,3,5,8"});
  EXPECT_EQ(only(exec(wrong))["status"], "wrong");
  Words other_group = words;
  other_group.insert(other_group.end(), {"--local", "2"});
  EXPECT_THAT(said(exec(other_group)), HasSubstr("its local_size is 4x1x1"));
}

TEST_F(Shaders, SpirvRunsWithOrWithoutItsNames) {
  write_spirv("add.spv", add);
  EXPECT_EQ(values(exec({"add.spv", "--global", "4", "--arg", "a=index", "--arg", "b=0", "--arg",
                         "gain=3"}),
                   "sum"),
            "0 3 6 9");
  write_spirv("bare.spv", add, {"-g0"});
  EXPECT_EQ(values(exec({"bare.spv", "--global", "4", "--arg", "binding0=index", "--arg",
                         "binding1=0", "--arg", "push_0=4", "--arg", "push_1=3"}),
                   "set2_binding5"),
            "0 3 6 9");
  write("cut.spv", read("add.spv").substr(0, 200));
  EXPECT_TRUE(refused(exec({"cut.spv"}), "damaged"));
  write("text.spv", "; SPIR-V\nOpCapability Shader\n");
  EXPECT_TRUE(refused(exec({"text.spv"}), "spirv-as"));
}

// Label: slow
TEST_F(Shaders, DefinesHeadersAndConstantsAreSweptAndAnEditedHeaderCounts) {
  std::filesystem::create_directory(path("lib"));
  write("lib/base.glsl", "const int base = 100;\r\n");
  write(
      "k.comp",
      "\xEF\xBB\xBF#version 450\r\n#include \"base.glsl\"\r\n"
      "layout(constant_id = 7) const int GROUP = 2; const int ALIAS = GROUP;\r\n"
      "layout(constant_id = 1) const bool NEGATES = false;\r\n"
      "layout(local_size_x_id = 7) in;\r\n"
      "layout(binding = 0) buffer Out { int got[GROUP]; };\r\n"
      "void main() { got[gl_LocalInvocationID.x] = (NEGATES ? -1 : 1) * (base + MORE + ALIAS); }");
  const Words words{"k.comp", "-I", "lib", "--global", "4", "-D", "MORE=10"};
  const auto with = [&](Words more) {
    more.insert(more.begin(), words.begin(), words.end());
    return exec(more);
  };
  EXPECT_EQ(values(with({}), "got"), "112 112");
  const Outcome swept = with({"--spec", "GROUP=1,4", "--spec", "1=true"});
  EXPECT_EQ(values(swept, "got", 0), "-111");
  EXPECT_EQ(values(swept, "got", 1), "-114 -114 -114 -114");
  write("lib/base.glsl", "const int base = 200;");
  EXPECT_EQ(values(with({}), "got"), "212 212");
  EXPECT_TRUE(refused(with({"--spec", "GRUOP=1"}), "did you mean 'GROUP'?"));
  EXPECT_TRUE(refused(with({"--spec", "GROUP=1.5"}), "cannot hold '1.5'"));
  EXPECT_TRUE(refused(with({"--spec", "GROUP=2147483648"}), "cannot hold"));
  EXPECT_TRUE(refused(exec({"k.comp", "-I", "lib"}), "k.comp:7: 'MORE'"));
}

// Label: slow
TEST_F(Shaders, AUniformBindingIsAsLargeAsTheLargestBlockThatReadsIt) {
  write_shader("k.comp", R"(
    layout(local_size_x = 4) in;
    layout(binding = 0) uniform Head { vec4 head[1]; };
    layout(binding = 0) uniform Whole { vec4 whole[4]; };
    layout(binding = 1) buffer Out { float got[]; };
    void main() { got[gl_LocalInvocationID.x] = head[0].x + whole[gl_LocalInvocationID.x].x; })");
  EXPECT_EQ(
      values(exec({"k.comp", "--global", "4", "--arg", "head=1", "--shape", "head=4"}), "got"),
      "2 2 2 2");
  EXPECT_THAT(said(exec({"k.comp", "--global", "4"})), HasSubstr("its block has 64 bytes"));
}

TEST_F(Shaders, EachMemberOfABlockIsAnArgumentWithItsOwnLayout) {
  write_shader("k.comp", R"(
    struct Point { vec3 place; uint tag; };
    layout(binding = 0) buffer Block { uint count; uint unwritten; Point points[]; };
    layout(binding = 1) uniform Settings { float weights[2]; mat2 turn; };
    layout(binding = 2) buffer Out { vec3 moved[]; };
    void main() {
      const uint at = gl_GlobalInvocationID.x;
      atomicAdd(count, points.length());
      moved[at] = vec3(turn * points[at].place.xy, weights[1] * points[at].tag);
    })");
  const Words words{"k.comp",
                    "--global",
                    "2",
                    "--arg",
                    "points=index",
                    "--arg",
                    "weights=0,10",
                    "--arg",
                    "turn=0,1,1,0",
                    "--expect",
                    "count=4",
                    "--expect",
                    "moved=1,0,30,0,5,4,70,0"};
  const Outcome outcome = exec(words);
  EXPECT_EQ(only(outcome)["status"], "ok") << outcome;
  EXPECT_EQ(only(outcome)["verified"], true);
  EXPECT_THAT(outcome.err, Not(HasSubstr("guard zones")));
  write("k.yaml", R"(
- kernel_file: k.comp
  kernels:
    - name: k
      global_work_size: [2]
      args:
        - {name: count, type: uint*, value: 0, reset: true}
        - {name: unwritten, type: uint*, expect: 0}
        - {name: points, type: auto*, shape: [2], value: index}
        - {name: moved, type: auto*, shape: [2]}
        - {name: weights, type: auto, value: 1}
        - {name: turn, type: auto, value: 1})");
  EXPECT_THAT(run({"k.yaml"}).message("k"), HasSubstr("unwritten"));
}

// Label: slow
TEST_F(Shaders, ImagesTakeTheFormatThatTheShaderDeclares) {
  write_shader("k.comp", R"(
    layout(local_size_x = 2, local_size_y = 1) in;
    layout(binding = 0, r8) uniform readonly image2D picture;
    layout(binding = 1, rg32f) uniform writeonly image2D result;
    void main() {
      const ivec2 at = ivec2(gl_GlobalInvocationID.xy);
      imageStore(result, at, vec4(imageLoad(picture, at).r, at.y, 0, 0));
    })");
  write("in.npy", npy_of<std::uint8_t>("|u1", {0, 255, 255, 0}, 2));
  EXPECT_EQ(values(exec({"k.comp", "--arg", "picture=in.npy"}), "result"), "0 0 1 0 1 1 0 1");
  EXPECT_THAT(said(exec({"k.comp", "--arg", "picture=in.npy", "--type", "result=float4"})),
              HasSubstr("takes a 2D image of rg32f"));
}

// Label: slow
TEST_F(Shaders, StepsSeeEachOthersWritesAndMisorderedArgumentsAreRefused) {
  write_shader("next.comp", R"(
    layout(local_size_x = 64) in;
    layout(binding = 0) buffer From { uint from[]; };
    layout(binding = 1) buffer To { uint to[]; };
    void main() { to[gl_GlobalInvocationID.x] = from[4095 - gl_GlobalInvocationID.x] + 1; })");
  write("k.yaml", R"(
- kernel_file: next.comp
  kernels:
    - name: twice
      global_work_size: [4096]
      args:
        - {name: from, type: uint*, shape: [4096], value: 5, reset: true, expect: 7}
        - {name: to, type: uint*, shape: [4096]}
      steps: [{name: there}, {name: back, args: [to, from]}]
    - name: swapped
      global_work_size: [4096]
      args: [{name: to, type: uint*, shape: [4096]}, {name: from, type: uint*, shape: [4096]}]
    - {name: short, global_work_size: [64], args: [{name: from, type: uint*, shape: [64]}]})");
  const Outcome outcome = run({"k.yaml"});
  EXPECT_EQ(outcome.status("twice"), "ok") << outcome;
  EXPECT_THAT(outcome.message("swapped"), HasSubstr("the shader's order is: from, to"));
  EXPECT_THAT(outcome.message("short"), HasSubstr("uint[] from, uint[] to"));
}

// Label: slow
TEST_F(Shaders, WhatTheDeviceLacksIsSkippedAndWhatKerfCannotMakeIsNamed) {
  const std::string out = "layout(binding = 0) buffer Out { float x[]; };\n";
  write_shader("narrow.comp",
               "#extension GL_EXT_shader_explicit_arithmetic_types : require\n"
               "#extension GL_KHR_shader_subgroup_arithmetic : require\n" +
                   out + "void main() { x[0] = subgroupAdd(float(int8_t(x[1]) + 1s)); }");
  EXPECT_THAT(values(exec({"narrow.comp", "--global", "1", "--shape", "2", "--arg", "x=2"}), "x"),
              "3 2");
  write_shader("vendor.comp", "#extension GL_NV_shader_sm_builtins : require\n" + out +
                                  "void main() { x[0] = gl_SMCountNV; }");
  EXPECT_THAT(said(exec({"vendor.comp", "--global", "1"})),
              HasSubstr("has no VK_NV_shader_sm_builtins"));
  write_shader("atomic.comp",
               "#extension GL_EXT_shader_atomic_float : require\n" + out +
                   "shared double sum;\nvoid main() { x[0] = float(atomicAdd(sum, 1)); }");
  EXPECT_THAT(said(exec({"atomic.comp", "--global", "1"})),
              HasSubstr("shaderSharedFloat64AtomicAdd"));
  write_shader("large.comp",
               "layout(local_size_x_id = 0) in;\n" + out +
                   "shared float all[gl_WorkGroupSize.x * 1024];\n"
                   "void main() { all[gl_LocalInvocationID.x] = x[0]; x[0] = all[1]; }");
  EXPECT_THAT(exec({"large.comp", "--global", "64", "--local", "2,64"}).column("results", "status"),
              ElementsAre("ok", "skipped"));
  write_shader("many.comp", out + "void main() { x[0] = 1; }");
  EXPECT_THAT(said(exec({"many.comp", "--global", "65536"})), HasSubstr("limit of 65535"));
  write_shader(
      "list.comp",
      "layout(binding = 0) buffer Out { float x; } all[2];\nvoid main() { all[1].x = 1; }");
  EXPECT_TRUE(refused(exec({"list.comp"}), "array of descriptors"));
}

// The assembler may not know these instructions, and takes their numbers.
TEST_F(Shaders, CooperativeMatricesAreReadThoughTheLibrariesAreOlder) {
  write("matrix.txt", R"(
    OpCapability Shader
    OpCapability !6022
    OpExtension "SPV_KHR_cooperative_matrix"
    OpMemoryModel Logical GLSL450
    OpEntryPoint GLCompute %main "main" %from %to
    OpExecutionMode %main LocalSize 8 1 1
    OpDecorate %floats ArrayStride 4
    OpDecorate %block Block
    OpMemberDecorate %block 0 Offset 0
    OpDecorate %from DescriptorSet 0
    OpDecorate %from Binding 0
    OpDecorate %to DescriptorSet 0
    OpDecorate %to Binding 1
    %void = OpTypeVoid
    %function = OpTypeFunction %void
    %float = OpTypeFloat 32
    %uint = OpTypeInt 32 0
    %zero = OpConstant %uint 0
    %accumulator = OpConstant %uint 2
    %subgroup = OpConstant %uint 3
    %side = OpConstant %uint 8
    %floats = OpTypeRuntimeArray %float
    !0x71168 %matrix %float %subgroup %side %side %accumulator
    %block = OpTypeStruct %floats
    %block_pointer = OpTypePointer StorageBuffer %block
    %pointer = OpTypePointer StorageBuffer %float
    %from = OpVariable %block_pointer StorageBuffer
    %to = OpVariable %block_pointer StorageBuffer
    %main = OpFunction %void None %function
    %start = OpLabel
    %first = OpAccessChain %pointer %from %zero %zero
    %second = OpAccessChain %pointer %to %zero %zero
    OpNoLine
    !0x61169 %matrix %tile %first %zero %side
    !0x5116A %second %tile %zero %side
    OpReturn
    OpFunctionEnd)");
  ASSERT_EQ(
      execute({"spirv-as", "--target-env", "vulkan1.2", "matrix.txt", "-o", "matrix.spv"}).code, 0);
  const Outcome suite =
      kerf({"exec", "matrix.spv", "--global", "8", "--shape", "64", "--emit-suite", "-"});
  EXPECT_THAT(suite.out,
              AllOf(HasSubstr("binding0, type: float*, shape: [64], value: {method: random}"),
                    HasSubstr("binding1, type: float*, shape: [64], reset: auto")))
      << suite;

  write_shader("newer.comp", "#extension GL_KHR_not_yet_known : require\nvoid main() {}");
  EXPECT_TRUE(refused(exec({"newer.comp"}), "the SPIR-V that a newer compiler makes"));
}

// Label: slow
TEST_F(Shaders, TheTunerNeverChoosesAConstantThatGivesAnotherResult) {
  write_shader("k.comp", R"(
    layout(constant_id = 0) const uint WAY = 0;
    layout(local_size_x = 8) in;
    layout(binding = 0) buffer Out { uint x[]; };
    void main() { x[gl_GlobalInvocationID.x] = WAY == 2 ? 0 : 1; })");
  const Outcome outcome = kerf_json({"tune", "k.comp", "--global", "64", "--spec", "WAY=0,1,2",
                                     "--expect", "1", "--budget", "5s"});
  EXPECT_EQ(outcome.code, 0) << outcome;
  EXPECT_NE(outcome.list("best").at(0)["setting"]["WAY"], "2");
  for (const Json& each : outcome.list("searches").at(0)["evaluations"])
    EXPECT_EQ(each["status"], each["setting"]["WAY"] == "2" ? "wrong" : "ok");
  EXPECT_EQ(outcome.list("searches").at(0)["evaluations"].size(), 3);
}

}  // namespace
}  // namespace kerf::test
