// These need NVRTC, and no GPU. The conformance suite runs the same programs on one.
#include "worker/compile/cuda_compiler.hpp"

#include <gmock/gmock.h>

#include <optional>

#include "base/text.hpp"
#include "portable/sources.hpp"
#include "refusal.hpp"
#include "worker/compile/device_macros.hpp"
#include "worker/compile/toolkit.hpp"

namespace kerf::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

class ForCuda : public testing::Test {
 protected:
  void SetUp() override {
    Environment environment = current_environment();
    environment["KERF_CACHE_DIR"] = folder_.path();
    try {
      compiler_.emplace(environment, 99);
    } catch (const Error& error) {
      GTEST_SKIP() << error.what();
    }
  }

  CudaImage compile(const ProgramSource& source, int architecture = 90) const {
    return compiler_->compile(source, architecture);
  }
  std::string compiling(const ProgramSource& source) const {
    return refusal_of([&] { compile(source); });
  }
  // The body starts on line 2.
  std::string compiling_body(const std::string& body) const {
    return compiling({.text = "kernel void k(global int* out) {\n" + body + "\n}"});
  }
  const Path& folder() const { return folder_.path(); }

 private:
  TemporaryFolder folder_;
  std::optional<CudaCompiler> compiler_;
};

// Label: slow
TEST_F(ForCuda, ThePortableSubsetCompiles) {
  EXPECT_EQ(compiling({.text = std::string(embedded::language_cl),
                       .headers = {{"check.h", std::string(embedded::check_h)}}}),
            "accepted");
  EXPECT_EQ(compiling({.text = std::string(embedded::groups_cl)}), "accepted");
  EXPECT_EQ(compiling({.text = portable::maths_source("float", "2")}), "accepted");
  EXPECT_EQ(compiling({.text = portable::maths_source("double", "")}), "accepted");
}

TEST_F(ForCuda, ExpressionsHaveTheValuesThatOpenClGivesThem) {
  const std::string wrong = "\n#line 9999\nCHECKS(control) EQUAL((int2)(one, 2).y, 3); END";
  constexpr int unknown_architecture = 999;  // for which the image is PTX
  const std::string ptx = compile({.text = std::string(embedded::language_cl) + wrong,
                                   .options = "-DFOLDED",
                                   .headers = {{"check.h", std::string(embedded::check_h)}}},
                                  unknown_architecture)
                              .bytes;
  std::vector<std::string> marks = split(ptx, '\n');
  std::erase_if(marks,
                [](const std::string& line) { return !contains_ignoring_case(line, "// wrong"); });
  EXPECT_THAT(marks, ElementsAre(HasSubstr("9999")));
}

TEST_F(ForCuda, ValidCodeOutsideTheSubsetIsSkippedWithItsLine) {
  for (const portable::Outsider& one : portable::outsiders) {
    EXPECT_THAT(compiling({.text = one.text}), AllOf(StartsWith("skipped"), HasSubstr(one.reason)));
  }
  for (const char* body : {"*out = ({ 1; });", "int a[2] = {[1] = 2};", "local int a, *b;",
                           "*out = shuffle((int2)(1), (uint2)(0)).x;", "*out = *out ?: 1;",
                           "sampler_t s;", "*out = work_group_reduce_add(1);"}) {
    EXPECT_THAT(compiling_body(body), AllOf(StartsWith("skipped"), HasSubstr("source:2: ")))
        << body;
  }
  EXPECT_THAT(compiling({.options = "-cl-single-precision-constant"}),
              AllOf(StartsWith("skipped"), HasSubstr("-cl-single-precision-constant")));
}

TEST_F(ForCuda, AMistakeFailsAtTheAuthorsOwnLine) {
  EXPECT_THAT(compiling_body("\n*out = no_such_name;"),
              AllOf(StartsWith("failed"), HasSubstr("source:3: error"), HasSubstr("no_such_name")));
  EXPECT_THAT(compiling_body("*out = (1;"), AllOf(StartsWith("failed"), HasSubstr("line 2")));
  EXPECT_THAT(
      compiling({.text = "#include \"own.h\"", .headers = {{"own.h", "\n\nint f() { 1 +; }"}}}),
      AllOf(StartsWith("failed"), HasSubstr("own.h:3: error")));
  EXPECT_THAT(
      compiling(
          {.text = "\n__global__ void k() { f(); }", .language = Language::cuda, .name = "own.cu"}),
      AllOf(StartsWith("failed"), HasSubstr("own.cu(2)")));
}

TEST_F(ForCuda, ATypeErrorThatOpenClHasTooIsAMistake) {
  for (const char* body : {"float x = out;", "*out = 1.5f % 2;", "const int c = 1; c = 2;",
                           "*out = (int4)(1);", "int a = 0; *out = a[0];"}) {
    EXPECT_THAT(compiling_body(body), StartsWith("failed")) << body;
  }
}

TEST_F(ForCuda, AKernelWithImagesNeitherSkipsTheOthersNorHidesTheirMistakes) {
  const std::string images = R"(
      constant sampler_t nearest = CLK_FILTER_NEAREST;
      int dimensions(void) { return get_work_dim(); }
      kernel void reads(read_only image2d_t in, global float4* out) {
        *out = read_imagef(in, nearest, (int2)(0));
      }
      kernel void asks(global int* out) { *out = dimensions(); }
  )";
  for (int turn = 0; turn < 2; ++turn) {  // the second from the cache
    const CudaImage image =
        compile({.text = images + "kernel void k(global int* out) { *out = 1; }"});
    EXPECT_THAT(image.kernels, ElementsAre(testing::Field(&CudaEntry::name, "k")));
    EXPECT_THAT(image.left_out, ElementsAre(testing::Pair("asks", "source:3: get_work_dim"),
                                            testing::Key("reads")));
  }
  EXPECT_THAT(compiling({.text = images + "kernel void k(global int* out) { float x = out; }"}),
              AllOf(StartsWith("failed"), HasSubstr("source:8: error")));
}

TEST_F(ForCuda, AKernelTellsTheShapeThatItRequiresAndItsStack) {
  const CudaImage image = compile({.text = R"(
      enum { side = 1 << 4 };
      __attribute__((reqd_work_group_size(side, side / 2, 1))) kernel void k(global int* out) {
        int table[256];
        for (int at = 0; at < 256; ++at) table[at] = out[at];
        *out = table[*out];
      })"});
  ASSERT_EQ(image.kernels.size(), 1);
  EXPECT_THAT(image.kernels[0].required_group, ElementsAre(16, 8, 1));
  EXPECT_GE(image.kernels[0].resources.private_bytes.value_or(0), 1024);
}

TEST_F(ForCuda, TheQuestionAboutMacrosCompilesToItsAnswer) {
  const compile::DeviceMacros macros(
      {.text = "#if cl_khr_fp16 || cl_absent || __has_builtin(x)\n#endif"});
  EXPECT_EQ(compiling({.text = macros.probe()}), "accepted");
  EXPECT_THAT(compile({.text = macros.probe()}).bytes,
              AllOf(HasSubstr("cl_khr_fp16=1\n"), testing::Not(HasSubstr("cl_absent"))));
}

TEST_F(ForCuda, AKernelTellsItsParametersAndItsRegisters) {
  const CudaImage image = compile({.text = R"(
      typedef float real;
      typedef struct { int a; float4 b; } Pair;
      kernel void k(global real* out, local int* near, real scale, uchar this, Pair pair) {
        *near = this; barrier(CLK_LOCAL_MEM_FENCE); *out = scale * near[pair.a];
      })"});
  ASSERT_EQ(image.kernels.size(), 1);
  std::vector<std::string> names;
  std::vector<ArgumentKind> kinds;
  const std::vector<Parameter>& parameters = image.kernels[0].parameters;
  for (const Parameter& parameter : parameters) {
    names.push_back(parameter.name);
    kinds.push_back(parameter.kind);
  }
  using Kind = ArgumentKind;
  EXPECT_THAT(names, ElementsAre("out", "near", "scale", "this", "pair"));
  ASSERT_THAT(kinds, ElementsAre(Kind::buffer, Kind::local, Kind::value, Kind::value, Kind::value));
  EXPECT_EQ(parameters[2].number, NumberKind::real);
  EXPECT_EQ(parameters[3].bytes, 1);
  EXPECT_EQ(parameters[4].bytes, 32);
  EXPECT_GT(image.kernels[0].resources.registers.value_or(0), 0);
  EXPECT_EQ(image.kernels[0].resources.spill_bytes, 0);
}

TEST_F(ForCuda, CudaCppTakesTheHeaderBesideItsIncluder) {
  EXPECT_NO_THROW(compile({.text = "#include \"./util/b.h\"\nstatic_assert(near + far == 3);",
                           .language = Language::cuda,
                           .headers = {{"a.h", "constexpr int far = 1;"},
                                       {"util/a.h", "constexpr int near = 2;"},
                                       {"util/b.h", "#include \"a.h\"\n#include \"../a.h\""}}}));
}

TEST_F(ForCuda, TheCacheIsKeyedByHeadersOptionsAndArchitecture) {
  for (const Language language : {Language::opencl, Language::cuda}) {
    write_file(folder() / "value.h", "#define VALUE 1");
    ProgramSource source{
        .text = std::string("#include \"value.h\"\n") +
                (language == Language::cuda ? "__global__ void k(" : "kernel void k(global ") +
                "int* out) { *out = VALUE + MORE; }",
        .options = "-DMORE=1 -I" + folder().string(),
        .language = language};
    const CudaImage first = compile(source);
    EXPECT_GT(first.compile_ns, 0);
    EXPECT_EQ(compile(source).compile_ns, first.compile_ns);
    EXPECT_EQ(compile(source).bytes, first.bytes);
    EXPECT_NE(compile(source, 80).bytes, first.bytes);
    write_file(folder() / "value.h", "#define VALUE 2");
    const CudaImage edited = compile(source);
    EXPECT_NE(edited.bytes, first.bytes);
    source.options += " -UMORE -DMORE=5";
    EXPECT_NE(compile(source).bytes, edited.bytes);
  }
}

TEST_F(ForCuda, TheTargetIsTheCardsOwnUnlessTheOptionsNameOne) {
  ProgramSource source{.text = "__global__ void k() {}", .language = Language::cuda};
  EXPECT_THAT(compile(source).ptx, HasSubstr(".target sm_90a\n"));
  EXPECT_THAT(compile(source, 89).ptx, HasSubstr(".target sm_89\n"));
  source.options = "-arch=sm_80 --gpu-architecture sm_90";
  EXPECT_THAT(compile(source).ptx, HasSubstr(".target sm_90\n"));
  source.options = "-arch=compute_80";
  EXPECT_THAT(compile(source).bytes, HasSubstr(".target sm_80\n"));
}

TEST(Toolkit, TheWheelThatIsAdvisedFitsTheDriver) {
  const auto advice = [](int major) {
    return [=] {
      load_from_toolkit({"X", "x", "KERF_X", "12"}, {}, major,
                        [](const std::string&) { throw Error("absent"); });
    };
  };
  EXPECT_THAT(advice(12), testing::ThrowsMessage<Error>(HasSubstr("wheel nvidia-cuda-x-cu12,")));
  EXPECT_THAT(advice(13), testing::ThrowsMessage<Error>(HasSubstr("wheel nvidia-cuda-x,")));
}

}  // namespace
}  // namespace kerf::test
