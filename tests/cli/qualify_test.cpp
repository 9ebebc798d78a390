// `kerf ab` on several drivers, which are copies of the fake one that each add a define to every
// build. A slow one has 500 times the work, and only a tenfold change counts.
#include <fmt/core.h>

#include "base/text.hpp"
#include "support/sandbox.hpp"

namespace kerf::test {
namespace {

class Qualify : public Sandbox {
 protected:
  Qualify() {
    write("spin.cl", R"(
#ifndef WORK
#define WORK 3000
#endif
#ifndef STEP
#define STEP 1
#endif
kernel void spin(global float* out) {
  float x = 0;
  for (int i = 0; i < WORK; ++i) x = x * 0.5f + STEP;
  out[0] = x;
}
kernel void add(global const int* in, global int* out, local int* room, char more) {
  room[0] = in[0] + more;
  out[0] = room[0];
})");
    write("spin.yaml", R"(
- suite_name: s
  kernel_file: spin.cl
  kernels:
    - name: spin
      global_work_size: [1]
      args: [{name: out, type: float*, shape: [1], expect: 2}]
    - name: add
      global_work_size: [1]
      args:
        - {name: in, type: int*, shape: [1], value: 8}
        - {name: out, type: int*, shape: [1], expect: 42}
        - {name: room, type: local int*, shape: [1]}
        - {name: more, type: char, value: 34}
)");
    write(
        "kerf.yaml",
        "threshold: 900%\nrules: [{metric: enqueue, mute: true}, {case: add, threshold: 100000%}]");
  }

  std::string driver(const std::string& version, const std::string& options = "") {
    const std::string file = fmt::format("driver{}.so", ++drivers_);
    std::filesystem::copy(plugin("fake_driver"), path(file));
    write(file + ".version", version);
    write(file + ".options", options);
    return path(file);
  }

  Outcome ab(Words words, const Words& drivers) const {
    words.insert(words.begin(), {"--launches", "7", "--max-samples", "4"});
    for (const std::string& each : drivers) words.insert(words.end(), {"--icd", each});
    return execute(quick("ab", words));
  }

  // What the folder's program prints under a driver.
  Outcome reproduce(const std::string& folder, const std::string& library) const {
    return execute(
        {"sh", "-ec", "cd \"$0\"; cc -Wall -Werror reproduce.c -o reproduce -lOpenCL; ./reproduce",
         folder},
        {{"OCL_ICD_VENDORS", library}});
  }

  static constexpr const char* slow = "-DWORK=1500000";

 private:
  int drivers_ = 0;
};

// Label: slow
TEST_F(Qualify, NamesTheVersionAtWhichACaseChangedAndShowsItToTheVendor) {
  const Words drivers{driver("1.0"), driver("1.1"), driver("2.0", slow), driver("2.1", slow)};
  const Outcome outcome = ab({"spin.yaml"}, drivers);
  EXPECT_EQ(outcome.code, 1) << outcome;
  const Json& found = outcome.list("drivers");
  EXPECT_NE(found[1]["advice"], "hold");
  EXPECT_THAT(found[3]["summary"], HasSubstr("Hold 2.1. It is slower than 1.0 in 1 of 2 cases"));
  ASSERT_EQ(found[2]["steps"].size(), 1) << outcome;
  const Json& step = found[2]["steps"][0];
  EXPECT_EQ(step["case"], "spin");
  EXPECT_EQ(step["base_side"], "b");

  const std::string folder = step["reproducer"];
  EXPECT_THAT(read(folder + "/README.txt"),
              AllOf(HasSubstr("Under driver 2.0"), HasSubstr("under 1.1")));
  EXPECT_THAT(reproduce(folder, drivers[2]).out,
              AllOf(HasSubstr("driver 2.0\n  spin: "), HasSubstr("argument 0 is as recorded"),
                    Not(HasSubstr("add"))));

  const Outcome matrix = kerf_json({"compare", "--by", "driver", "--filter", "spin"});
  EXPECT_THAT(matrix.column("comparisons", "basis"), ElementsAre("pairs", "pairs", "pairs"));
  EXPECT_DOUBLE_EQ(matrix.list("comparisons")[2]["ratio"], found[3]["comparisons"][0]["ratio"]);
  ASSERT_EQ(kerf({"report"}).code, 0);
  EXPECT_THAT(read("kerf.html"), HasSubstr("Hold 2.1."));
}

// Label: slow
TEST_F(Qualify, WrongResultsAndFailedBuildsComeFirstAndCostNoOtherDriver) {
  const Words drivers{driver("1"), driver("2", "-DSTEP=2"), driver("3", "-DSTEP=oops")};
  const Outcome outcome = ab({"spin.yaml", "--launches", "2", "--format", "text"}, drivers);
  EXPECT_EQ(outcome.code, 3) << outcome;
  EXPECT_THAT(outcome.out, AllOf(HasSubstr("Hold 2. It gives wrong results in spin."),
                                 HasSubstr("Hold 3. It cannot build spin and add.")));
  EXPECT_THAT(reproduce("kerf-reproducers/run-1/spin", drivers[1]).out,
              HasSubstr("differs in 1 values, most at 0: 4, and not 2"));
  EXPECT_THAT(reproduce("kerf-reproducers/run-1/add", drivers[1]).out,
              HasSubstr("argument 1 is as recorded"));
  const Outcome unbuilt = reproduce("kerf-reproducers/run-1/add", drivers[2]);
  EXPECT_THAT(unbuilt.err, HasSubstr("oops"));

  const Outcome mended =
      ab({"spin.yaml", "--launches", "2"}, {drivers[1], drivers[0], driver("4")});
  EXPECT_EQ(mended.code, 0) << mended;
  const Json& last = mended.list("drivers")[2];
  EXPECT_THAT(last["summary"], HasSubstr("It mends spin."));
  EXPECT_EQ(last["comparisons"][0]["base_side"], "b");
  EXPECT_GE(last["comparisons"][0]["evidence"], 2);
}

// Label: slow
TEST_F(Qualify, AProgramRunsUnderEachDriverAndItsKernelGetsTheFolder) {
  const Words drivers{driver("1"), driver("1", slow)};
  const std::string launcher = program_folder() / "executables/launcher";
  const Outcome outcome =
      ab({"--command", shell_word(launcher) + " opencl spin.cl spin 1 9"}, drivers);
  EXPECT_EQ(outcome.code, 1) << outcome;
  EXPECT_THAT(outcome.list("drivers")[1]["summary"], HasSubstr("Hold 1 (b)."));
  const auto folders = files_in(path("kerf-reproducers/run-1"), "");
  ASSERT_EQ(folders.size(), 1) << outcome;
  EXPECT_THAT(reproduce(folders[0], drivers[0]).out, HasSubstr("  spin: "));
  const Outcome matrix = kerf_json({"compare", "--by", "driver", "--filter", "spin"});
  EXPECT_GT(matrix.list("comparisons").at(0)["ratio"], 10)
      << "builds of one version are two columns";
}

// Label: slow
TEST_F(Qualify, TheMatrixOfTwoBuildsUnderTwoDriversHasTheDriversRatio) {
  ab({"spin.yaml", "--filter", "spin", "--env-b", "A=1", "--device", "Card"},
     {driver("1"), driver("2", slow)});
  EXPECT_GT(kerf_json({"compare", "--by", "driver"}).list("comparisons").at(0)["ratio"], 10);
}

// Label: slow
TEST_F(Qualify, TheDriversOfAPlainRunTakeTurnsAndGoOnWithoutOneThatBreaks) {
  const Outcome outcome =
      run({"spin.yaml", "--filter", "spin", "--launches", "3", "--device", "Card", "--icd",
           driver("1", "-DSTEP=2"), "--icd", driver("2"), "--icd", driver("3")});
  EXPECT_THAT(outcome.column("results", "status"), ElementsAre("wrong", "ok", "ok"));
  EXPECT_THAT(sql("SELECT count(*), count(device_ratio) > 0 FROM launches"), ElementsAre("6|1"));
  const Outcome matrix = kerf_json({"compare", "--by", "driver", "--reference", "2"});
  EXPECT_EQ(matrix.list("comparisons").back()["basis"], "pairs") << matrix;
}

// Label: slow
TEST_F(Qualify, ADriverThatIsReplacedUnderOneVersionIsTheCause) {
  const std::string file = driver("1");
  const Words night{"spin.yaml", "--filter", "spin", "--compare", "--launches",
                    "7",         "--icd",    file,   "--device",  "Card"};
  for (int count = 0; count < 2; ++count) ASSERT_EQ(run(night).code, 0);
  write(file, read(file) + "another build");
  write(file + ".options", slow);
  const Outcome red = run(night);
  EXPECT_EQ(red.code, 1) << red;
  EXPECT_EQ(red.comparison("spin")["cause"], "driver");
}

TEST_F(Qualify, TooFewTooManyAndAbsentDriversAreRefused) {
  const std::string one = driver("1");
  EXPECT_TRUE(refused(ab({"spin.yaml"}, {one}), "two or more --icd"));
  EXPECT_TRUE(refused(ab({"spin.yaml"}, Words(27, one)), "limit of 26"));
  EXPECT_TRUE(refused(ab({"spin.yaml"}, {one, "no.icd"}), "under the driver no.icd"));
}

}  // namespace
}  // namespace kerf::test
