// Plugins of every origin: in C, from the guide, built by hand, and not sound.
#include <regex>

#include "support/sandbox.hpp"

namespace kerf::test {
namespace {

class Plugins : public Sandbox {
 protected:
  static std::string source_file(const std::string& name) {
    return read_file(Path(KERF_SOURCE_DIR) / name, 1 << 20);
  }

  // With the one command that docs/plugins.md gives.
  void build(const std::string& name, const std::string& source) const {
    write(name + ".cpp", source);
    const Outcome built = execute({KERF_COMPILER, "-std=c++20", "-shared", "-fPIC", "-I",
                                   std::string(KERF_SOURCE_DIR) + "/framework/sdk/include",
                                   name + ".cpp", "-o", name + ".so"});
    ASSERT_EQ(built.code, 0) << built;
  }
};

TEST_F(Plugins, OneInPlainCRunsAndAShorterStructReadsAsZeros) {
  const Outcome outcome = run({plugin("in_c")});
  EXPECT_THAT(outcome.column("results", "status"), ElementsAre("ok", "ok", "ok")) << outcome;
  EXPECT_THAT(outcome.column("results", "verified"), ElementsAre("true", "true", "false"));
}

TEST_F(Plugins, AFlagThatTheAbiDoesNotNameIsRefused) {
  EXPECT_THAT(
      run({plugin("in_c"), "--filter", "flag"}, {{"UNKNOWN_FLAG", "1"}}).message("c/unknown_flag"),
      HasSubstr("the flags 0x8 are unknown"));
}

// Label: slow
TEST_F(Plugins, TheFirstExampleBuildsWithOneCommandAndIsWrongWithoutItsReset) {
  const std::string source = source_file("examples/counter.cpp");
  build("counter", source);
  const Outcome sound = run({"counter.so"});
  EXPECT_THAT(sound.column("results", "case"),
              ElementsAre("atomic/counter/threads:4096", "atomic/counter/threads:1048576"));
  EXPECT_EQ(sound.code, 0) << sound;

  build("counter", std::regex_replace(source, std::regex(R"(.*\.reset = .*)"), ""));
  const Outcome unsound = run({"counter.so", "--filter", "4096"});
  EXPECT_EQ(unsound.code, 3);
  EXPECT_EQ(unsound.status("atomic/counter/threads:4096"), "wrong");
  EXPECT_THAT(unsound.message("atomic/counter/threads:4096"), HasSubstr("`reset`"));
  EXPECT_EQ(kerf_json({"compare", "1", "2"}).verdict("atomic/counter/threads:4096"), "broken");
}

// Label: slow
TEST_F(Plugins, TwoPluginsNeverShareTheStaticsOfAnInlineFunction) {
  const std::string source = R"(
      #include <kerf/plugin.hpp>
      inline int& loads() { static int count = 0; return count; }
      KERF_PLUGIN(cases) {
        ++loads();
        cases.add(__FILE__, [](kerf::State& state) { state.skip(std::to_string(loads())); });
      })";
  build("first", source);
  build("second", source);
  EXPECT_THAT(run({"."}).column("results", "message"), ElementsAre("1", "1"));
}

// Label: slow
TEST_F(Plugins, TwoAxesOverTypesGiveEachCombinationAndRefuseAnotherType) {
  build("typed", R"(#include <kerf/plugin.hpp>
    KERF_PLUGIN(cases) {
      cases.add("sizes", kerf::Types<kerf::Half, double>{"From"},
                kerf::Types<std::int8_t, unsigned>{"To"}, []<class From, class To>(kerf::State& state) {
        state.skip(std::to_string(sizeof(From) * 10 + sizeof(To)));
      });
    })");
  const Outcome outcome = run({"."});
  EXPECT_THAT(outcome.column("results", "message"), ElementsAre("21", "24", "81", "84"));
  EXPECT_EQ(outcome.message("sizes/From:half/To:uint"), "24");
  EXPECT_THAT(run({".", "--param", "From=float"}).message("sizes/From:float/To:char"),
              HasSubstr("not built for the type From=float"));
}

// Label: slow
TEST_F(Plugins, EveryExampleRunsAndTheDocsQuoteOnlyExamples) {
  std::string examples;
  for (const auto& file :
       std::filesystem::recursive_directory_iterator(Path(KERF_SOURCE_DIR) / "examples")) {
    if (file.is_regular_file()) examples += source_file(file.path());
  }
  const Outcome outcome = run({program_folder() / "examples", "--timeout", "5m"});
  EXPECT_GE(outcome.list("results").size(), 10);
  for (const Json& result : outcome.list("results")) {
    EXPECT_EQ(result["status"], result["case"] == "nvcc/scale" ? "skipped" : "ok") << result;
  }
  EXPECT_THAT(outcome.column("results", "case"),
              testing::IsSupersetOf({"twice/T:uchar", "twice/T:int", "twice/T:float"}));
  std::vector<Path> pages = files_in(Path(KERF_SOURCE_DIR) / "docs", ".md");
  pages.emplace_back("README.md");
  std::size_t blocks = 0;
  for (const Path& page : pages) {
    const std::string text = source_file(page);
    for (std::size_t at = text.find("```cpp\n"); at != std::string::npos;
         at = text.find("```cpp\n", at + 1), ++blocks) {
      const std::string block = text.substr(at + 7, text.find("```", at + 7) - at - 7);
      EXPECT_NE(examples.find(block), std::string::npos)
          << page << " has code that no example has:\n"
          << block;
    }
  }
  EXPECT_GE(blocks, 4);
}

TEST_F(Plugins, AFileThatCannotServeGetsAClearError) {
  write("notes.so",
        "This is only text, though it has the name and the length of a shared library.\n");
  EXPECT_TRUE(refused(run({"notes.so"}), "notes.so: it cannot be loaded as a plugin"));
  EXPECT_TRUE(refused(run({plugin("fake_driver")}), "it is not a kerf plugin"));
  EXPECT_TRUE(refused(run({plugin("newer_abi")}), "built for a newer plugin ABI"));
  std::filesystem::copy(plugin("in_c"), path("copy.so"));
  EXPECT_TRUE(
      refused(run({plugin("in_c"), "copy.so"}), "c/counter/threads:64 is registered twice"));
}

TEST_F(Plugins, ABadRegistrationIsRefusedWithItsCause) {
  for (const auto& [mode, cause] : {std::pair{"throw", "no licence file"},
                                    {"twice", "registers the case listed twice"},
                                    {"long_name", "limit of 512 bytes"},
                                    {"empty_axis", "axis n has no values"},
                                    {"ragged_rows", "a row has 1 values for 2 names"},
                                    {"huge_product", "limit of 1000000 points"},
                                    {"many_cases", "limit of 100000 in one plugin"}}) {
    EXPECT_TRUE(refused(kerf({"list", plugin("registration")}, {{"LOADING", mode}}), cause));
  }
}

// Label: slow
TEST_F(Plugins, OneThatCrashesOrHangsWhileLoadingCostsOnlyItself) {
  for (const auto& [mode, status] : {std::pair{"crash", "crashed"}, {"hang", "timeout"}}) {
    const Outcome outcome =
        run({plugin("registration"), plugin("adjustable"), "--timeout", "5s"}, {{"LOADING", mode}});
    EXPECT_EQ(outcome.code, 3) << outcome;
    EXPECT_EQ(outcome.status("one"), "ok");
    EXPECT_EQ(outcome.json["run"]["faults"][0]["status"], status);
    EXPECT_THAT(outcome.err,
                AllOf(HasSubstr("registration.so"), HasSubstr("the plugin's loading")));
    EXPECT_EQ(kerf({"compare"}).code, 3);
  }
}

TEST_F(Plugins, OneRebuiltDuringARunIsNotMixedWithItsOldBuild) {
  std::filesystem::copy(plugin("adjustable"), path("mine.so"));
  std::filesystem::copy(plugin("adjustable"), path("rebuilt.so"));
  const auto running = start(quick("run", {"mine.so", "--launches", "1000"}), {{"TRACE", "trace"}});
  ASSERT_TRUE(eventually([&] { return std::filesystem::exists(path("trace")); }));
  std::filesystem::rename(path("rebuilt.so"), path("mine.so"));
  const Outcome outcome = running->finish();
  EXPECT_EQ(outcome.status("one"), "failed");
  EXPECT_THAT(outcome.message("one"), HasSubstr("rebuilt or removed during the run"));
}

// Label: slow
TEST_F(Plugins, AnEditedHeaderChangesTheKernelAndItsHash) {
  std::filesystem::create_directory(path("headers"));
  write("headers/outer.h", "#include \"inner.h\"\n");
  Words hashes;
  for (const std::string value : {"1", "2"}) {
    write("headers/inner.h", "#define VALUE " + value + "\n");
    const Outcome outcome = run({plugin("faulty"), "--filter", "^header/"},
                                {{"HEADERS", path("headers")}, {"VALUE", value}});
    EXPECT_EQ(outcome.code, 0) << outcome;
    hashes.push_back(outcome.result("header/included")["context"]["source_hash"]);
  }
  EXPECT_NE(hashes[0], hashes[1]);
}

}  // namespace
}  // namespace kerf::test
