// kerf explain, and its share of the pull-request comment and the report.
#include <fmt/core.h>

#include "support/fake_nvidia.hpp"

namespace kerf::test {
namespace {

class Explain : public FakeNvidia {
 protected:
  Explain() {
    write("k.cl",
          "#include \"turns.h\"\nkernel void spin(global float* x) {\n"
          "  for (int i = 0; i < TURNS * MORE; ++i) x[0] = x[0] * 0.5f + 1;\n}\n");
    set(1000, 1);
  }

  void set(int turns, int more) const {
    write("turns.h", fmt::format("// how long\n#define TURNS {}\n", turns));
    write("s.yaml", fmt::format("- {{kernel_file: k.cl, pad: false, kernels: [{{name: spin, "
                                "definition: -DMORE={}, global_work_size: [1], args: [{{type: "
                                "float*, reset: true}}]}}]}}",
                                more));
  }

  void commit(const std::string& subject) const {
    const std::string command =
        "git init -q -b main && git add k.cl turns.h s.yaml && git -c user.name=test "
        "-c user.email=test@example.com commit -q --allow-empty -m \"$0\"";
    ASSERT_EQ(execute({"sh", "-c", command, subject}).code, 0);
  }

  Json explained(Words words = {"spin"}, const Environment& variables = {}) const {
    words.insert(words.begin(), "explain");
    return kerf_json(words, variables).list("explanations").at(0);
  }
};

// Label: slow
TEST_F(Explain, ThePagesDiffLeavesOutWhatOnlyOtherCasesUse) {
  const auto night = [&](int turns, const char* word) {
    const std::string gap(9, '\n');
    write("k.cl", fmt::format("kernel void other(global float* x) {{ float {0} = 1; *x = {0}; }}{1}"
                              "kernel void spin(global float* x) {{\n"
                              "  for (int i = 0; i < {2}; ++i) x[0] = x[0] * 0.5f + 1;\n}}\n",
                              word, gap, turns));
    const char* rest = "      global_work_size: [1]\n      args: [{type: float*, reset: true}]\n";
    write("s.yaml", fmt::format("- kernel_file: k.cl\n  kernels:\n    - name: other\n"
                                "      definition: -DX{0}\n{1}{2}    - name: spin\n{1}",
                                word, rest, gap));
    run({"s.yaml", "--compare", "--launches", "7", "--filter", "spin", "--threshold", "400%"});
  };
  night(1000, "apple");
  night(400'000, "pear");
  EXPECT_THAT(explained()["source_diff"], AllOf(HasSubstr("float pear"), HasSubstr("-DXpear")));
  ASSERT_EQ(kerf({"report"}).code, 0);
  EXPECT_THAT(read("kerf.html"), AllOf(HasSubstr("400000; ++i"), Not(HasSubstr("float pear")),
                                       Not(HasSubstr("Xpear"))));
}

// Label: slow
TEST_F(Explain, ARedNightShowsTheChangedLineOnAnyMachineThatHasTheBuilds) {
  commit("first");
  run({"s.yaml", "--compare"});
  EXPECT_EQ(explained()["summary"], "There is no earlier result to hold it against.");
  set(400'000, 1);
  commit("Spin <b>longer</b>");
  const Outcome comment = run({"s.yaml", "--compare", "--launches", "7", "--format", "markdown"});
  const std::string cause = "The likeliest cause is a change in the source, in turns.h, line 2.";
  EXPECT_THAT(comment.out, AllOf(HasSubstr(cause), HasSubstr("+#define TURNS 400000")));

  const Environment elsewhere{{"KERF_CACHE_DIR", path("empty")}};
  const Json found = explained({}, elsewhere);
  EXPECT_EQ(found["summary"], cause);
  EXPECT_THAT(found["source_diff"], HasSubstr("\n-#define TURNS 1000\n+#define TURNS 400000\n"));
  EXPECT_THAT(found["commits"], ElementsAre(testing::EndsWith(" Spin <b>longer</b>")));
  const Json& time = found["figures"].at(0);
  EXPECT_EQ(time["kernel"], "spin");
  EXPECT_GT(time["after"].get<double>(), 2 * time["before"].get<double>());
  EXPECT_THAT(kerf({"explain", "spin"}).out, testing::StartsWith(cause + "\nspin on "));
  kerf({"report"});
  EXPECT_THAT(read("kerf.html"), AllOf(HasSubstr(cause), Not(HasSubstr("<b>longer"))));
  kerf({"merge", "--db", "all.db", "kerf.db"});
  EXPECT_EQ(explained({"--db", "all.db"}, elsewhere)["summary"], cause);
}

// Label: slow
TEST_F(Explain, TwoRunsDifferInOptionsInTheDriverOrInNothing) {
  run({"s.yaml"});
  run({"s.yaml"});
  run({"s.yaml"}, {{"POCL_MAX_PTHREAD_COUNT", "1"}});
  set(1000, 400);
  run({"s.yaml"});
  set(2000, 400);
  run({"s.yaml"}, {{"KERF_CACHE_DIR", path("lost")}});
  EXPECT_EQ(explained({"spin", "1", "2"})["summary"], "Nothing that kerf knows of changed.");
  EXPECT_THAT(explained({"spin", "2", "3"})["summary"],
              HasSubstr("the driver's setting POCL_MAX_PTHREAD_COUNT, from (unset) to 1"));
  EXPECT_THAT(explained({"spin", "2", "4"})["summary"],
              HasSubstr("the build options, from -DMORE=1 to -DMORE=400"));
  EXPECT_THAT(explained({"spin", "4", "5", "--assembly"})["notes"],
              ElementsAre(HasSubstr("source is neither"), HasSubstr("no assembly")));
  EXPECT_THAT(kerf({"explain", "spin", "1", "2", "--run", "3"}).err,
              HasSubstr("two runs are given"));
  EXPECT_TRUE(refused(kerf({"explain", "absent"}), "no verdict"));
}

// Label: slow
TEST_F(Explain, OnlyCodeThatTheTimedKernelUsesIsBlamed) {
  const auto run_with = [&](int idle, int turns) {
    write("turns.h", fmt::format("// {0}\n#define IDLE {0}\nkernel void other() {{ int x = IDLE + "
                                 "{0}; }}\nint turns() {{\n return {1}; }}\n#define TURNS turns()",
                                 idle, turns));
    run({"s.yaml"});
  };
  run_with(1, 1000);
  run_with(2, 1000);
  run_with(3, 2000);
  EXPECT_THAT(explained({"spin", "1", "2"})["summary"], HasSubstr("kernels do not use"));
  EXPECT_THAT(explained({"spin", "1", "3"})["summary"], HasSubstr("source, in turns.h, line 5."));
}

// Label: slow
TEST_F(Explain, TheSuiteThatExecWritesIsNoChangedFile) {
  for (const char* define : {"MORE=1", "MORE=2"})
    execute(quick("exec", {"k.cl", "-D", define, "--global", "1", "--compare"}));
  const Json found = explained({"spin", "1", "2"});
  EXPECT_THAT(found["summary"], HasSubstr("the build options, from -DMORE=1 to -DMORE=2"));
  EXPECT_EQ(found["changed_files"], Json::array());
}

// Label: slow
TEST_F(Explain, TheCommentOfAbHasTheDiffOfItsSides) {
  for (const char* side : {"a", "b"}) {
    std::filesystem::create_directory(path(side));
    for (const char* file : {"turns.h", "s.yaml"})
      std::filesystem::rename(path(file), path(side) / file);
    std::filesystem::copy(path("k.cl"), path(side));
    set(400'000, 1);
  }
  for (const char* file : {"turns.h", "k.cl"}) std::filesystem::remove(path(file));
  const Outcome outcome =
      execute(quick("ab", {"a", "b", "--launches", "6", "--format", "markdown"}));
  EXPECT_THAT(outcome.out,
              AllOf(HasSubstr("side b against side a"), HasSubstr("+#define TURNS 400000")));
}

TEST_F(Explain, OnCudaItShowsThePtxAndTheRegisters) {
  if (!has_nvrtc()) GTEST_SKIP() << "this machine has no NVRTC";
  for (const int turns : {1, 2}) {
    set(turns, 1);
    run({"s.yaml", "--backend", "cuda"}, with_library("fake_cuda"));
  }
  const Json found = explained({"spin", "1", "2", "--assembly"});
  EXPECT_THAT(found["assembly_diff"], testing::ContainsRegex("\n\\+\tfma"));
  EXPECT_THAT(found["figures"].dump(), HasSubstr("\"registers\""));
}

}  // namespace
}  // namespace kerf::test
