// Runs on the one device that KERF_TEST_DEVICE selects; KERF_TEST_ICD may add its driver.
#include "support/sandbox.hpp"

namespace kerf::test {
namespace {

class Conformance : public Sandbox {
 protected:
  Outcome run_on_device(const std::string& filter, Words words = {}) {
    use_installed_drivers();
    const Environment outside = current_environment();
    if (const auto icd = variable(outside, "KERF_TEST_ICD"))
      words.insert(words.end(), {"--icd", *icd});
    words.insert(words.end(), {plugin("conformance"), "--filter", filter, "--device",
                               variable(outside, "KERF_TEST_DEVICE").value_or("pocl")});
    return run(words);
  }

  void expect_promised_statuses(const Words& words) {
    const Outcome outcome = run_on_device("^(ok|wrong|skipped|failed)", words);
    EXPECT_EQ(outcome.code, 3) << outcome;
    ASSERT_EQ(outcome.list("results").size(), 19) << outcome;
    for (const Json& result : outcome.list("results")) {
      const std::string name = result["case"];
      std::string promised = name.substr(0, name.find('/'));
      if (promised == "ok_with_fp64")
        promised = result["message"] == "this device has no fp64" ? "skipped" : "ok";
      EXPECT_EQ(result["status"], promised) << name << ": " << result["message"];
      EXPECT_EQ(result["time_ns"].is_null(), promised != "ok") << name;
    }
    EXPECT_THAT(outcome.message("wrong/no_reset"),
                AllOf(HasSubstr("carry over"), HasSubstr("`reset`")));
    EXPECT_THAT(outcome.message("wrong/unwritten"), HasSubstr("nan"));
    EXPECT_THAT(outcome.message("failed/build"), HasSubstr("no_such_name"));
    EXPECT_THAT(outcome.message("skipped/memory"), HasSubstr("too little device memory"));
    EXPECT_THAT(outcome.message("skipped/group_size"), HasSubstr("above this kernel's limit"));
    EXPECT_THAT(outcome.message("skipped/local_memory"), HasSubstr("of local memory"));
  }
};

TEST_F(Conformance, EachCaseGetsTheStatusInItsName) { expect_promised_statuses({}); }

TEST_F(Conformance, GuardZonesChangeNoStatus) { expect_promised_statuses({"--check"}); }

TEST_F(Conformance, GuardZonesCatchAWriteJustOutsideEitherEnd) {
  const Outcome outcome = run_on_device("^guarded", {"--check"});
  EXPECT_EQ(outcome.status("guarded/stray_write/at:15"), "ok") << outcome;
  EXPECT_EQ(outcome.status("guarded/stray_write/at:16"), "wrong");
  EXPECT_THAT(outcome.message("guarded/stray_write/at:16"), HasSubstr("at byte offset 64"));
  EXPECT_THAT(outcome.message("guarded/stray_write/at:-1"), HasSubstr("at byte offset -1"));
}

TEST_F(Conformance, TheTimeFollowsTheWorkWhicheverClockIsUsed) {
  const Outcome outcome = run_on_device("^timed");
  ASSERT_EQ(outcome.code, 0) << outcome;
  const Json& heavy = outcome.result("timed/spin/work:1000");
  EXPECT_GT(heavy["time_ns"], outcome.result("timed/spin/work:1")["time_ns"]);
  EXPECT_GT(heavy["time_ns"], 10'000) << "no device takes 10,000 dependent steps so quickly";
  if (heavy["clock"] == "wall") {
    EXPECT_EQ(heavy["time_ns"], heavy["wall_ns"]);
    EXPECT_TRUE(heavy["device_ns"].is_null());
    EXPECT_THAT(outcome.err, HasSubstr("timed by the wall clock"));
  } else {
    EXPECT_EQ(heavy["time_ns"], heavy["device_ns"]);
    EXPECT_LE(heavy["time_ns"].get<double>(), 1.03 * heavy["wall_ns"].get<double>());
  }
}

}  // namespace
}  // namespace kerf::test
