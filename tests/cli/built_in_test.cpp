// The built-in cases: right at every size, and wrong when their kernels are.
#include "support/sandbox.hpp"

namespace kerf::test {
namespace {

using testing::Each;

class BuiltIn : public Sandbox {
 protected:
  // One iteration of each case, in guard zones.
  Outcome check(const std::string& filter, const Words& params, const Environment& variables = {},
                const Words& sources = {}) const {
    Words words = sources;
    words.insert(words.end(), {"--filter", filter, "--once", "--check", "--large"});
    for (const std::string& param : params) words.insert(words.end(), {"--param", param});
    return run(words, variables);
  }

  static void expect_ok(const Outcome& outcome, std::size_t count) {
    EXPECT_EQ(outcome.column("results", "status"), Words(count, "ok")) << outcome;
    EXPECT_THAT(outcome.column("results", "verified"), Each("true"));
  }

  static Path library_folder() { return Path(kerf_path()).parent_path() / "../lib/kerf"; }

  // Runs a copy of a plugin in whose kernels `sound` is overwritten, and gives the check's message.
  std::string complaint(const std::string& name, const std::string& sound, std::string broken,
                        const Words& params) const {
    const std::string family = name.substr(0, name.find('/'));
    std::string bytes = read_file(library_folder() / "plugins" / (family + ".so"), 1 << 28);
    EXPECT_LE(broken.size(), sound.size());
    broken.resize(sound.size(), ' ');
    write("broken.so", bytes.replace(bytes.find(sound), sound.size(), broken));
    const Outcome outcome = check("^" + name, params, {}, {"broken.so"});
    EXPECT_THAT(outcome.column("results", "status"), ElementsAre("wrong")) << outcome;
    return outcome.column("results", "message").at(0);
  }
};

class BuiltInFamily : public BuiltIn, public testing::WithParamInterface<const char*> {};

// Label: slow
TEST_P(BuiltInFamily, CasesAreOkAndVerified) {
  const Outcome outcome =
      run({"--filter", std::string("^") + GetParam() + "/", "--check", "--timeout", "5m"});
  EXPECT_EQ(outcome.code, 0) << outcome;
  EXPECT_THAT(outcome.column("results", "status"), AllOf(Not(testing::IsEmpty()), Each("ok")));
  EXPECT_THAT(outcome.column("results", "verified"), Each("true"));
}

INSTANTIATE_TEST_SUITE_P(Families, BuiltInFamily,
                         testing::Values("atomic", "compute", "fft", "launch", "memory", "reduce",
                                         "transform"),
                         [](const auto& family) { return family.param; });

// Label: slow
TEST_F(BuiltIn, CasesTakeOtherSizesOrSayWhyNot) {
  const Outcome odd = check("^(reduce/.*sum/type:int|atomic/hist|fft/radix2)", {"n=1001"});
  EXPECT_THAT(odd.column("results", "status"), ElementsAre("ok", "failed", "ok", "ok", "ok"))
      << odd;
  EXPECT_THAT(odd.message("fft/radix2/n:1001"), HasSubstr("n must be"));
  const Outcome huge = check("^fft/tuned", {"n=65536", "batch=65536"});
  EXPECT_THAT(huge.column("results", "message"), ElementsAre(HasSubstr("at most 2^31")));
}

TEST_F(BuiltIn, TheHeadlineIsTwelveCases) {
  EXPECT_EQ(kerf_json({"list", "--tag", "headline"}).list("cases").size(), 12);
}

class TunedShape : public BuiltIn, public testing::WithParamInterface<const char*> {
 protected:
  Outcome check_tuned(const std::string& filter, const Words& params) const {
    if (GetParam() == std::string("cpu")) return check(filter, params);
    return check(filter, params, {{"KERF_TUNE_FOR", "gpu"}});
  }
};

// Label: slow
TEST_P(TunedShape, CopiesReadsAndSumsAnyLength) {
  expect_ok(check_tuned("^memory/tuned_copy", {"bytes=1,15,65536,65537,200004"}), 5);
  expect_ok(check_tuned("^memory/read", {"bytes=16,65536,65552"}), 3);
  expect_ok(check_tuned("^reduce/tuned_sum", {"n=1,8191,16384,16387,3000017"}), 5);
  expect_ok(check_tuned("^transform/sum_of_squares", {"n=1,8193,3000017"}), 6);
}

// One, two and three stages in a pass, and two passes. The batch fills no group.
// Label: slow
TEST_P(TunedShape, TransformsShortAndLongSignals) {
  expect_ok(check_tuned("^fft/tuned", {"n=2,32,2048,8192", "batch=67"}), 4);
}

INSTANTIATE_TEST_SUITE_P(Shapes, TunedShape, testing::Values("cpu", "gpu"),
                         [](const auto& shape) { return shape.param; });

// Label: slow
TEST_F(BuiltIn, TunedKernelsFitADeviceWithSmallGroups) {
  const Environment small{{"KERF_TUNE_FOR", "gpu"}, {"POCL_MAX_WORK_GROUP_SIZE", "8"}};
  expect_ok(check("^(fft|reduce)/tuned", {"n=8192", "batch=3"}, small), 2);  // in four passes
}

// Label: slow
TEST_F(BuiltIn, OneElementThatACopyDropsIsFound) {
  const std::string sound = "const size_t at = get_global_id(0);\n  out[at] = in[at];";
  const std::string broken = "int i=get_global_id(0);if(i!=1048575)out[i]=in[i];";
  // The host checks the smaller buffer, and the device the larger.
  for (const char* bytes : {"bytes=16777216", "bytes=20000000"}) {
    EXPECT_THAT(complaint("memory/copy/by:kernel", sound, broken, {bytes}),
                HasSubstr("at index 4194300 "));
  }
}

// Label: slow
TEST_F(BuiltIn, AWrongLastByteOfALargeCopyIsFound) {
  EXPECT_THAT(
      complaint("memory/tuned_copy", "((global uchar*)out)[at] = ((global const uchar*)in)[at];",
                "((global uchar*)out)[at] = ~((global uchar*)in)[at];", {"bytes=20000001"}),
      HasSubstr("at index 20000000 "));
}

// Label: slow
TEST_F(BuiltIn, ACheckThatDoesNotRunFails) {
  EXPECT_THAT(
      complaint("memory/tuned_copy", "matches[get_global_id(0)] = count;", "", {"bytes=20000000"}),
      HasSubstr("miscounted"));
  EXPECT_THAT(complaint("fft/radix2", "atomic_add(&tally[0], right);", "", {"n=1024"}),
              HasSubstr("did not check every point"));
}

// Label: slow
TEST_F(BuiltIn, AnElementThatASumDropsOrRepeatsIsFound) {
  const std::string sound = "(4 * TILE) + get_global_id(0); at < n;";
  for (const char* broken :
       {"4*TILE+get_global_id(0); at<n-1;", "4*TILE+get_global_id(0)-1; at<n;"}) {
    EXPECT_THAT(complaint("reduce/tuned_sum", sound, broken, {"n=3000017"}), HasSubstr("expected"));
  }
}

// Label: slow
TEST_F(BuiltIn, SwappedOrRepeatedTransformsAreFound) {
  const std::string sound =
      "for (uint at = lane; at < n; at += lanes) scratch[at] = in[first + at];";
  const auto reading = [&](const std::string& first) {
    return complaint("fft/local", sound,
                     "for(uint i=lane;i<n;i+=lanes)scratch[i]=in[" + first + "+i];",
                     {"n=256", "batch=1024"});
  };
  EXPECT_THAT(reading("(first^n)"), HasSubstr("of transform 0"));
  EXPECT_THAT(reading("first%(1023*n)"), HasSubstr("of transform 1023"));
}

TEST_F(BuiltIn, PeersThatWereBuiltAreOkOrNeedCuda) {
  const Path peers = library_folder() / "peers";
  if (!std::filesystem::exists(peers)) GTEST_SKIP() << "built with KERF_BUILD_PEERS off";
  const Outcome outcome = check("^peers/", {"n=64", "batch=3", "bytes=1001"}, {}, {peers});
  EXPECT_EQ(outcome.status("peers/device_copy/bytes:1001"), "ok") << outcome;
  for (const std::string& name : outcome.column("results", "case")) {
    EXPECT_EQ(outcome.status(name), name.starts_with("peers/cu") ? "skipped" : "ok") << outcome;
  }
}

}  // namespace
}  // namespace kerf::test
