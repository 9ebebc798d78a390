// kerf capture on a C program, through the system's loader. tests/python has the kinds of launch.
#include "support/sandbox.hpp"

namespace kerf::test {
namespace {

class Capture : public Sandbox {
 protected:
  Outcome capture(Words words, const Words& arguments = {}) const {
    words.insert(words.begin(), {"capture", "--concurrent", "--out", "out"});
    words.insert(words.end(), {"--", program_folder() / "executables/opencl_program"});
    words.insert(words.end(), arguments.begin(), arguments.end());
    return kerf(words);
  }
};

TEST_F(Capture, TheProgramRunsAsItWouldAndItsLaunchIsReplayedAndChecked) {
  const Outcome outcome = capture({}, {"7", "--out", "[a,b]", "", "--"});
  EXPECT_EQ(outcome.code, 7);
  EXPECT_EQ(outcome.out, "61|--out|[a,b]||--");
  EXPECT_THAT(outcome.err, testing::ContainsRegex("100.0% +grow +64 +3 .* verified"));
  EXPECT_THAT(outcome.err, HasSubstr("out holds the program's kernels and data"));
  EXPECT_THAT(read("out/suite.yaml"), HasSubstr("{name: by, type: int, value: 1}"));
  std::filesystem::rename(path("out"), path("moved"));
  EXPECT_EQ(run({"moved"}).result("grow")["verified"], true);
  write("moved/kernels/grow.cl", "kernel void grow(global int* x, int by) {}");
  EXPECT_EQ(run({"moved"}).status("grow"), "wrong");
}

TEST_F(Capture, FlagsChooseLaunchesAndKernelsAndLimitTheData) {
  capture({"--launch", "3,2,9", "--no-replay"});
  EXPECT_THAT(kerf_json({"list", "out"}).column("cases", "case"),
              ElementsAre("grow.launch2", "grow.launch3"));
  EXPECT_THAT(read("out/suite.yaml"), HasSubstr("type: int, value: 3}"));
  std::filesystem::remove_all(path("out"));
  EXPECT_THAT(capture({"--kernel", "^row"}).err, HasSubstr("--kernel or --launch leaves it out"));
  std::filesystem::remove_all(path("out"));
  const Outcome limited = capture({"--limit", "0.5KiB"});
  EXPECT_THAT(limited.err, HasSubstr("do not fit into the --limit of 512 B"));
  EXPECT_EQ(limited.out, "61");
  EXPECT_FALSE(exists(path("out/suite.yaml")));
}

TEST_F(Capture, AMistakeIsRefusedBeforeTheProgramRunsAndLosesNothing) {
  EXPECT_TRUE(refused(capture({"--kernel", "("}), "("));
  EXPECT_TRUE(refused(capture({"--limit", "much"}), "no size"));
  EXPECT_TRUE(refused(capture({"--launch", "0"}), "--launch"));
  EXPECT_TRUE(refused(kerf({"capture", "--", "true"}), "--out"));
  EXPECT_TRUE(refused(kerf({"capture", "--out", "out"}), "a program is needed"));
  EXPECT_TRUE(refused(kerf({"capture", "--out", "out", "--", "./absent"}), "cannot start"));
  write("out/notes", "mine");
  EXPECT_TRUE(refused(capture({}), "is there already"));
  EXPECT_EQ(read("out/notes"), "mine");
}

TEST_F(Capture, AProgramThatLoadsNoLayerIsNamed) {
  const Outcome outcome = kerf({"capture", "--out", "out", "--", "sh", "-c", "exit 4"});
  EXPECT_EQ(outcome.code, 4);
  EXPECT_THAT(outcome.err, HasSubstr("its loader takes no layers"));
}

}  // namespace
}  // namespace kerf::test
