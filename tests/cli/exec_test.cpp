// kerf exec: from a kernel file alone to a stored result.
#include "support/npy.hpp"
#include "support/sandbox.hpp"

namespace kerf::test {
namespace {

class Exec : public Sandbox {
 protected:
  Exec() {
    write("add.cl", R"(kernel void add(global float* a, global float* b, global float* out, int n) {
      const int i = get_global_id(0);
      if (i < n) out[i] = a[i] + b[i];
    })");
  }

  Outcome exec(const Words& words) const {
    return execute(quick("exec", words), {{"KERF_CACHE_DIR", program_folder() / "cache"}});
  }

  static std::string output(const Outcome& outcome, const std::string& name,
                            std::size_t result = 0) {
    return outcome.list("results").at(result)["context"].value("output:" + name, outcome.err);
  }
};

// Label: slow
TEST_F(Exec, AFileAloneGivesRunsThatCompareAndOtherRunsMissNothing) {
  const Outcome first = exec({"add.cl"});
  EXPECT_EQ(first.status("add/global:1048576"), "ok");
  EXPECT_THAT(first.err, HasSubstr("assuming --global 1048576 --arg n=global"));
  write("add.cl", read("add.cl") + "// edited");
  EXPECT_TRUE(exec({"add.cl", "--compare"}).comparison("add/global:1048576")["ratio"].is_number());
  write("other.cl", read("add.cl"));
  for (const Words& words :
       {Words{"add.cl", "--global", "64", "--local", "8,16"}, Words{"add.cl", "--global", "64"},
        Words{"other.cl", "--global", "64"}}) {
    EXPECT_EQ(exec(words).code, 0);
    EXPECT_THAT(kerf_json({"compare"}).column("comparisons", "verdict"), testing::Each("new"));
  }
}

// Label: slow
TEST_F(Exec, ItListsAllThatItCannotInferAndStoresNothing) {
  write("k.cl", R"(
    kernel void first(global void* p, float gain, local int* scratch) { *(global float*)p = gain; }
    kernel void second() {})");
  EXPECT_TRUE(refused(exec({"k.cl"}), "first, second; choose one with --kernel"));
  const Outcome bare = exec({"k.cl", "--kernel", "first"});
  for (const char* flag : {"--type p=TYPE", "--arg gain=VALUE", "--local SIZE"}) {
    EXPECT_TRUE(refused(bare, flag));
  }
  EXPECT_TRUE(refused(exec({"add.cl", "--arg", "ot=1"}), "did you mean 'out'?"));
  EXPECT_TRUE(refused(exec({"add.cl", "--arg", "n=2.5"}), "2.5"));
  EXPECT_TRUE(refused(exec({"add.cl", "--arg", "a=absent.npy"}), "absent.npy"));
  EXPECT_TRUE(refused(exec({"add.cl", "--arg", "n=1000", "--local", "64"}), "--pad"));
  EXPECT_TRUE(refused(kerf({"run", "add.cl"}), "kerf exec add.cl"));
  EXPECT_FALSE(std::filesystem::exists(path("kerf.db")));
  EXPECT_THAT(output(exec({"k.cl", "--kernel", "first", "--type", "p=float2", "--arg", "gain=1.5",
                           "--local", "2", "--global", "2", "--arg", "p=0"}),
                     "p"),
              HasSubstr("(1.5, 0), (0, 0)"));
}

// Label: slow
TEST_F(Exec, OutputsAreShownSavedAndCheckedAgainstFiles) {
  write("raw.bin", std::string("\0\0\x80\x3f\0\0\0\x40\0\0\x40\x40", 12));  // 1, 2, 3
  const Outcome saved = exec(
      {"add.cl", "--arg", "a=raw.bin", "--arg", "b=0.5", "--save", "sum.npy", "--format", "text"});
  EXPECT_THAT(saved.out, HasSubstr("out = 1.5, 2.5, 3.5 (3 of float)")) << saved;
  const Outcome right =
      exec({"add.cl", "--arg", "a=sum.npy", "--arg", "b=0", "--expect", "out=sum.npy"});
  EXPECT_EQ(right.result("add/global:3")["verified"], true);
  Words off{"add.cl", "--arg", "a=sum.npy", "--arg", "b=0.01", "--expect", "sum.npy"};
  const Outcome wrong = exec(off);
  EXPECT_EQ(wrong.code, 3);
  EXPECT_THAT(wrong.message("add/global:3"), HasSubstr("got 1.51, expected 1.5"));
  const std::string debug = wrong.result("add/global:3")["debug_command"];
  EXPECT_EQ(execute({"sh", "-c", Path(kerf_path()).parent_path() / debug}).code, 3);
  off.insert(off.end(), {"--atol", "0.02"});
  EXPECT_EQ(exec(off).code, 0);
  EXPECT_THAT(exec({"add.cl", "--arg", "a=sum.npy", "--save", "sum.npy"}).err,
              HasSubstr("is also read"));
}

TEST_F(Exec, PrintfShowsOnceAndAKernelThatWorksInPlaceIsReset) {
  write("k.cl", R"(kernel void k(global int* x) {
    if (get_global_id(0) == 0) printf("saw %d\n", x[0]);
    x[get_global_id(0)] *= 2;
  })");
  const Outcome outcome =
      exec({"k.cl", "--global", "4", "--arg", "x=21", "--expect", "42", "--launches", "2"});
  EXPECT_EQ(outcome.status("k/global:4"), "ok");
  EXPECT_THAT(outcome.err, HasSubstr("saw 21"));
  EXPECT_EQ(outcome.err.find("saw "), outcome.err.rfind("saw "));
}

// Label: slow
TEST_F(Exec, AWriteBeyondAGuessedSizeIsWrongAndNoTime) {
  write("k.cl", "kernel void k(global int* x) { x[2 * get_global_id(0)] = 1; }");
  const Outcome outcome = exec({"k.cl", "--global", "64"});
  EXPECT_EQ(outcome.status("k/global:64"), "wrong");
  EXPECT_THAT(outcome.err, HasSubstr("--shape NAME=SIZE"));
  EXPECT_EQ(exec({"k.cl", "--global", "64", "--shape", "x=2*global"}).code, 0);
}

TEST_F(Exec, ImagesHalvesAndHeaderFoldersWork) {
  std::filesystem::create_directory(path("my headers"));
  write("my headers/gain.h", "#define GAIN 10");
  write("k.cl", R"(#include <gain.h>
    kernel void k(read_only image2d_t in, sampler_t s, global half* out, write_only image2d_t copy, int width) {
      const int2 at = (int2)(get_global_id(0), get_global_id(1));
      vstore_half(GAIN * read_imagef(in, s, at).x, at.y * width + at.x, out);
      write_imagef(copy, at, (float4)(at.x, at.y, 0, 1));
    })");
  const Outcome outcome = exec({"k.cl", "-I", "my headers", "--global", "3x2", "--type",
                                "in=uchar4", "--arg", "in=51", "--expect", "out=2", "--show", "4"});
  EXPECT_EQ(outcome.status("k/global:3x2"), "ok") << outcome;
  EXPECT_EQ(output(outcome, "out"), "2, 2, 2, 2, ... (6 of half)");
  EXPECT_THAT(output(outcome, "copy"), HasSubstr("(2, 0, 0, 1), (0, 1, 0, 1)"));
}

// Label: slow
TEST_F(Exec, ASweptTypeFollowsItsDefineAndTheEmittedSuiteGivesTheSameCases) {
  write("k.cl",
        "kernel void k(global const T* in, global T* out) { out[get_global_id(0)] = in[0] / 2; }");
  Words words{"k.cl", "-DT=int,double", "--global",      "64",     "--local",
              "8,16", "--arg",          "in=random:5:9", "--seed", "3"};
  const Outcome direct = exec(words);
  EXPECT_THAT(direct.column("best", "problem"),
              ElementsAre("k/global:64/T:int", "k/global:64/T:double"));
  EXPECT_THAT(output(direct, "out", 3), HasSubstr("(64 of double)"));
  std::filesystem::create_directory(path("suites"));
  words.insert(words.end(), {"--emit-suite", "suites/k.yaml"});
  EXPECT_EQ(exec(words).code, 0);
  const Outcome emitted = run({"suites/k.yaml"});
  EXPECT_EQ(emitted.column("results", "case"), direct.column("results", "case"));
  EXPECT_EQ(output(emitted, "out", 3), output(direct, "out", 3));
}

TEST_F(Exec, AMistakeInAnyFlagOrCaseIsRefusedAndStoresNothing) {
  write("bytes.cl", "kernel void k(global uchar* x) { x[get_global_id(0)] += 1; }");
  write("half.npy", npy_of("<f4", std::vector(64, 0.5F)));
  for (auto [words, cause] : std::vector<std::pair<Words, std::string>>{
           {{"--show", "-1"}, "show: -1 is no whole number"},
           {{"--bytes", "-4"}, "bytes: -4 is no"},
           {{"--flops", "1/0"}, "flops: inf is no"},
           {{"--expect", "1", "--atol", "-1"}, "--atol: -1 is no"},
           {{"--arg", "x=1,2,3"}, "does not repeat evenly"},
           {{"--arg", "x=1,256"}, "256 is no value"},
           {{"--arg", "x=random:0:258"}, "257 is no value"},
           {{"--arg", "x=index", "--shape", "300"}, "299 is no value"},
           {{"--arg", "x=half.npy"}, "half.npy: 0.5 is no value"},
           {{"--axis", "v=1,256", "--arg", "x=v"}, "256 is no value"},
           {{"--axis", "size=4", "--arg", "x=szie"}, "did you mean 'size'"},
           {{"--axis", "global=4"}, "the name 'global' is taken"},
           {{"--save", "nodir/y.npy"}, "there is no folder nodir"}}) {
    words.insert(words.begin(), {"bytes.cl", "--global", "64"});
    EXPECT_TRUE(refused(exec(words), cause));
  }
  EXPECT_FALSE(std::filesystem::exists(path("kerf.db")));
}

// Label: slow
TEST_F(Exec, RtolIsAShareOfEachExpectedValue) {
  write("k.cl", "kernel void k(global float* out) { out[0] = 1.01f, out[1] = 1010; }");
  const auto status = [&](const std::string& expected, Words words) {
    words.insert(words.begin(), {"k.cl", "--global", "1", "--shape", "2", "--expect", expected});
    return exec(words).status("k/global:1");
  };
  EXPECT_EQ(status("1, 1000", {}), "wrong");
  EXPECT_EQ(status("1, 1000", {"--rtol", "0.02"}), "ok");
  EXPECT_EQ(status("1, 1000", {"--rtol", "0.005"}), "wrong");
  EXPECT_EQ(status("0.9, 1000", {"--rtol", "0.02"}), "wrong");
  EXPECT_EQ(status("0.9, 1000", {"--rtol", "0.02", "--atol", "0.1"}), "ok");
  EXPECT_TRUE(refused(exec({"k.cl", "--rtol", "0.02"}), "need --expect"));
}

TEST_F(Exec, AFileSmallerThanTheGridGetsAWarningUnlessTheKernelStaysInside) {
  write("x.bin", std::string(256, '\0'));
  const Words words{"add.cl", "--global", "128", "--arg", "a=x.bin"};
  const Outcome outcome = exec(words);
  EXPECT_THAT(outcome.err, HasSubstr("the file of 'a' has 64 elements, and the grid has 128"));
  EXPECT_THAT(outcome.err, Not(HasSubstr(".yaml")));
  EXPECT_THAT(exec({"add.cl", "--global", "128", "--arg", "a=x.bin", "--arg", "n=64"}).err,
              Not(HasSubstr("the file of")));
}

TEST_F(Exec, CommasMakeAGridOnlyOfDimensionsThatTheKernelTellsApart) {
  const auto grid = [&](const char* file, const char* global) {
    return exec({file, "--global", global, "--shape", "64", "--emit-suite", "-"});
  };
  write("one.cl", "kernel void k(global int* x) { x[get_global_id(0)] = 1; }");
  write("two.cl",
        "int row() { return get_global_id(1); }\nkernel void k(global int* x) { x[row()] = 1; }");
  EXPECT_TRUE(refused(grid("one.cl", "16,32"), "--axis n=16,32 --global n"));
  EXPECT_TRUE(refused(grid("two.cl", "2,4,8"), "--axis"));
  EXPECT_THAT(grid("one.cl", "16,1").out, HasSubstr("16x1"));
  EXPECT_THAT(grid("one.cl", "16x32").out, HasSubstr("16x32"));
  EXPECT_THAT(grid("two.cl", "16,32").out, HasSubstr("16x32"));
}

TEST_F(Exec, ATypeWithTwoMeaningsFollowsTheSignatureOrIsRefused) {
  write("k.cl", "kernel void k(global T* x) {}");
  const auto with = [&](const std::string& declared, const std::string& given) {
    return exec({"k.cl", "-DT=" + declared, "--type", "x=" + given, "--emit-suite", "-"});
  };
  EXPECT_THAT(with("uint8", "uint8").out, HasSubstr("uint[8]*"));
  EXPECT_THAT(with("uchar", "uint8").out, HasSubstr("uchar*"));
  EXPECT_THAT(with("void", "float[16]").out, HasSubstr("float[16]*"));
  EXPECT_TRUE(refused(with("void", "float16"), "write 'half' or 'float[16]'"));
}

TEST_F(Exec, AFileThatIsNoKernelIsNamedForWhatItIs) {
  for (const auto& [text, cause] : std::vector<std::pair<std::string, std::string>>{
           {"\x1b[32mkernel\x1b[0m void k() {}", "colour codes"},
           {"<!DOCTYPE html>", "web page"},
           {"__global__ void k() {}", "CUDA"},
           {"a,b\n1,2\n", "does not look like OpenCL C"},
           {"\n", "empty"}}) {
    write("k.cl", text);
    EXPECT_TRUE(refused(exec({"k.cl"}), cause));
  }
}

}  // namespace
}  // namespace kerf::test
