// `kerf exec` and suites take a kernel as its driver compiles it, and its data as they are meant.
#include "support/npy.hpp"
#include "support/sandbox.hpp"

namespace kerf::test {
namespace {

class KernelReading : public Sandbox {
 protected:
  Outcome exec(const std::string& source, Words words, Environment variables = {}) const {
    write("k.cl", source);
    words.insert(words.begin(), "k.cl");
    variables["KERF_CACHE_DIR"] = program_folder() / "cache";
    return execute(quick("exec", words), variables);
  }

  static std::string shown(const Outcome& outcome, std::size_t result = 0) {
    return outcome.list("results").at(result)["context"].value("output:out", outcome.err);
  }
};

// Label: slow
TEST_F(KernelReading, ATypeThatTheDriversMacrosChooseIsTheDriversOwn) {
  const Outcome outcome = exec(R"(
    #define IS_CLANG defined(__clang__)
    #if defined(cl_kerf_absent) || !IS_CLANG
    typedef half real;
    #elif __has_builtin(__builtin_expect) && __OPENCL_C_VERSION__ >= 110
    typedef double real;
    #else
    typedef float real;
    #endif
    kernel void k(global real* out, real x) { out[get_global_id(0)] = 2 * x; })",
                               {"--global", "2", "--arg", "x=1.5", "--expect", "3"});
  EXPECT_EQ(outcome.code, 0) << outcome;
  EXPECT_EQ(shown(outcome), "3, 3 (2 of double)");

  const auto with_type = [&](const std::string& type) {
    write(
        "s.yaml",
        "{kernel_file: k.cl, kernels: [{name: k, global_work_size: [4], args: [{name: out, type: " +
            type + "*, shape: [4]}, {type: auto, value: 1}]}]}");
    return run({"s.yaml"});
  };
  EXPECT_THAT(with_type("float").message("k"), HasSubstr("makes its parameter double"));
  const Outcome right = with_type("double");
  EXPECT_EQ(right.status("k"), "ok");
  EXPECT_THAT(right.err, Not(HasSubstr("holds")));
}

// Label: slow
TEST_F(KernelReading, ASettingThatTheSourceRejectsFailsAloneEvenAsTheFirst) {
  const Outcome outcome = exec(R"(
    #if G == 3 || !defined(__clang__)
    #error no power of two
    #endif
    kernel __attribute__((reqd_work_group_size(G, 1, 1))) void k(global int* out) {
      out[get_global_id(0)] = get_local_size(0);
    })",
                               {"-DG=3,2,4", "--global", "4"});
  EXPECT_THAT(outcome.column("results", "status"), ElementsAre("failed", "ok", "ok"));
  EXPECT_THAT(outcome.message("k/global:4/G:3"), HasSubstr("no power of two"));
  EXPECT_EQ(shown(outcome, 1), "2, 2, 2, 2 (4 of int)");
  EXPECT_EQ(shown(outcome, 2), "4, 4, 4, 4 (4 of int)");
}

// Label: slow
TEST_F(KernelReading, ThreeColumnsFillVectorsOfThreeAndAnyOtherMisfitIsWarnedOf) {
  write("x.npy", npy_of("<f8", std::vector<double>{1, 2, 3, 4, 5, 6}, 3));
  const Outcome outcome = exec(R"(kernel void k(global const float3* in, global float3* out) {
    vstore3(in[get_global_id(0)], 0, (global float*)(out + get_global_id(0)));
  })",
                               {"--arg", "in=x.npy", "--expect", "out=x.npy"});
  EXPECT_EQ(outcome.code, 0) << outcome;
  EXPECT_EQ(shown(outcome), "(1, 2, 3), (4, 5, 6) (2 of float3)");
  write("x.npy", npy_of("<f4", std::vector<float>(12), 3));
  EXPECT_THAT(exec("kernel void k(global float4* in) {}", {"--arg", "in=x.npy"}).err,
              HasSubstr("takes 4 values from its file, whose rows have 3"));
}

TEST_F(KernelReading, AListOfWholeVectorsOfThreeLosesNoValueToTheirGaps) {
  const Outcome outcome = exec(R"(kernel void k(global const float3* in, global float* out) {
    const float3 own = in[get_global_id(0)];
    out[get_global_id(0)] = own.x + own.y + own.z;
  })",
                               {"--global", "6", "--arg", "in=1,2,3,4,5,6"});
  EXPECT_EQ(shown(outcome), "6, 15, 6, 15, 6, 15 (6 of float)");
}

TEST_F(KernelReading, ThreeValuesFillOnlyAVectorOfThree) {
  const auto given_three = [&](const std::string& type) {
    return exec("typedef struct { int x, y, z, w; } Four; kernel void k(global int* out, " + type +
                    " v) { *out = v.z; }",
                {"--global", "1", "--arg", "v=1,2,3"});
  };
  EXPECT_EQ(shown(given_three("int3")), "3 (1 of int)");
  for (const char* type : {"int4", "Four"})
    EXPECT_TRUE(refused(given_three(type), "3 values does not repeat evenly over 4"));
}

TEST_F(KernelReading, AFieldKeepsTheAlignmentOfItsTypedef) {
  const Outcome outcome = exec(R"(
    typedef int wide __attribute__((aligned(16)));
    typedef struct { char c; wide a; } Pair;
    kernel void k(global const Pair* in, global int* out, wide more) {
      out[get_global_id(0)] = in[get_global_id(0)].a + more;
    })",
                               {"--global", "2", "--arg", "in=index", "--arg", "more=10"});
  EXPECT_EQ(shown(outcome), "11, 13 (2 of int)");
}

TEST_F(KernelReading, AVectorThatAnAttributeMakesIsNotTakenForOneNumber) {
  const std::string source = R"(
    typedef float four __attribute__((ext_vector_type(4)));
    kernel void k(global const four* in, global float* out) {
      out[get_global_id(0)] = in[get_global_id(0)].w;
    })";
  EXPECT_TRUE(refused(exec(source, {"--global", "2"}), "--type in=TYPE"));
  EXPECT_EQ(shown(exec(source, {"--global", "2", "--type", "in=float4", "--arg", "in=index"})),
            "3, 7 (2 of float)");
}

// Label: slow
TEST_F(KernelReading, AFlatFileOfStructsIsConvertedAndCountedInStructs) {
  for (const std::string& file : {npy_of("<f4", std::vector<float>{1, 2, 3, 4, 5, 6}),
                                  npy_of("<f8", std::vector<double>{1, 2, 3, 4, 5, 6})}) {
    write("x.npy", file);
    const Outcome outcome = exec(R"(
      typedef struct { float x, y, z; } Point;
      kernel void k(global const Point* in, global float* out) {
        out[get_global_id(0)] = in[get_global_id(0)].y;
      })",
                                 {"--arg", "in=x.npy"});
    EXPECT_EQ(shown(outcome), "2, 5 (2 of float)");
  }
}

TEST_F(KernelReading, AHeaderIsOneFileByWhicheverWayItIsIncluded) {
  create_directory(path("util"));
  write("util/a.h", "#pragma once\n#include \"util/b.h\"\nint one() { return 1; }");
  write("util/b.h", "#pragma once\n#include \"util/a.h\"");
  const Outcome outcome = exec(R"(#include "util/b.h"
    #include "a.h"
    kernel void k(global int* out) { *out = one(); })",
                               {"--global", "1", "-I", "util"});
  EXPECT_EQ(shown(outcome), "1 (1 of int)") << outcome;
}

TEST_F(KernelReading, AGuessedSizeIsShownAndNamedWhereItIsTooSmall) {
  const auto said = [&](const std::string& body) {
    return exec("kernel void k(global int* a, local int* t) { int i = get_global_id(0);" + body +
                    "}",
                {"--global", "64", "--local", "8", "--emit-suite", "-"})
        .err;
  };
  EXPECT_THAT(said("t[get_local_id(0) + 2] = a[i + 1];"),
              AllOf(HasSubstr("--shape t=8 "), HasSubstr("t=8+2"), HasSubstr("a=global+1")));
  EXPECT_THAT(said("if (i < 63) t[0] = a[i + 1];"), Not(HasSubstr("past the end")));
  EXPECT_THAT(said("i /= 2; t[0] = a[i + 1];"), Not(HasSubstr("past the end")));
  EXPECT_THAT(exec("kernel void k(global int* a) { a[1L << 44] = 1; }", {"--global", "64"}).err,
              HasSubstr("kerf guessed the sizes a=global"));
}

TEST_F(KernelReading, AConstantArgumentGoesWithoutItsGuardZoneAndTheOthersKeepTheirs) {
  const Outcome outcome = exec(
      "kernel void k(constant int* in, global int* out) { out[2 * get_global_id(0)] = in[0]; }",
      on_fake({"--global", "64"}), {{"FAKE_CONSTANT", "65536"}});
  EXPECT_THAT(outcome.message("k/global:64"), HasSubstr("a write outside")) << outcome;
}

TEST_F(KernelReading, GroupedDigitsInAFlagAreRefused) {
  for (const char* flag : {"--axis", "-D", "--param", "--shape"})
    EXPECT_TRUE(
        refused(exec("kernel void k(global int* n) {}", {flag, "n=4,096"}), "4,096 is a list"));
}

}  // namespace
}  // namespace kerf::test
