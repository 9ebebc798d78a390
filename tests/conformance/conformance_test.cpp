// Runs on the one device that KERF_TEST_DEVICE selects; KERF_TEST_ICD may add its driver.
#include "base/quantity.hpp"
#include "support/sandbox.hpp"

namespace kerf::test {
namespace {

class Conformance : public Sandbox {
 protected:
  Conformance() { use_installed_drivers(); }

  static Words on_device(Words words) {
    const Environment outside = current_environment();
    if (const auto icd = variable(outside, "KERF_TEST_ICD"))
      words.insert(words.end(), {"--icd", *icd});
    words.insert(words.end(), {"--device", variable(outside, "KERF_TEST_DEVICE").value_or("pocl")});
    return words;
  }

  Outcome run_on_device(const std::string& filter, Words words = {},
                        const char* source = "conformance") {
    words.insert(words.end(), {plugin(source), "--filter", filter, "--timeout", "5m"});
    return run(on_device(words));
  }

  static bool is_cuda(const Json& result) {
    return result["device"].get<std::string>().find("[cuda/") != std::string::npos;
  }

  static bool is_vulkan(const Json& result) {
    return result["device"].get<std::string>().find("[vulkan/") != std::string::npos;
  }

  // Vulkan has neither OpenCL C nor native handles.
  static bool is_all_skipped_on_vulkan(const Outcome& outcome) {
    if (!is_vulkan(outcome.list("results").at(0))) return false;
    EXPECT_THAT(outcome.column("results", "status"), testing::Each("skipped")) << outcome;
    return true;
  }

  static std::string promised_status(const Json& result) {
    const std::string name = result["case"];
    const std::string message = result["message"];
    std::string promise = name.substr(0, name.find('/'));
    if (promise == "opencl_only") return is_cuda(result) ? "skipped" : "ok";
    if (promise == "cuda_only") return is_cuda(result) ? "ok" : "skipped";
    if (promise == "fails_on_cuda") return is_cuda(result) ? "failed" : "skipped";
    if (promise == "ok_with_images" && is_cuda(result)) return "skipped";
    if (!promise.starts_with("ok_with_")) return promise;
    return message.starts_with("this device has no ") && !is_cuda(result) ? "skipped" : "ok";
  }

  static void expect_promises_kept(const Outcome& outcome, std::size_t fewest) {
    EXPECT_GE(outcome.list("results").size(), fewest) << outcome;
    for (const Json& result : outcome.list("results")) {
      const std::string promised = promised_status(result);
      EXPECT_EQ(result["status"], promised) << result["case"] << ": " << result["message"];
      EXPECT_EQ(result["time_ns"].is_null(), promised != "ok") << result["case"];
    }
  }

  void expect_promised_statuses(const Words& words) {
    const Outcome outcome = run_on_device("^(ok|wrong|skipped|failed)", words);
    EXPECT_EQ(outcome.code, 3) << outcome;
    expect_promises_kept(outcome, 19);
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

TEST_F(Conformance, ArgumentsAndSourcesOfEveryKindWorkAndAStickyErrorCostsOneCase) {
  const Outcome outcome = run_on_device("", {}, "arguments");
  expect_promises_kept(outcome, 14);
  for (const char* name : {"ok/half_storage", "ok/many_commands", "ok/waits_in_run"}) {
    EXPECT_THAT(outcome.message(name),
                AllOf(Not(HasSubstr("spoilt")), Not(HasSubstr("held back"))));
  }
}

TEST_F(Conformance, ThePortableSubsetMeansTheSameEverywhere) {
  // A fault of that driver, in 22.3: it drops the store of convert_int_sat(NAN).
  const bool rusticl = variable(current_environment(), "KERF_TEST_DEVICE") == "rusticl";
  const Outcome outcome = run_on_device(rusticl ? "^(?!ok/saturated_nan)" : "", {}, "portable");
  if (!is_all_skipped_on_vulkan(outcome)) expect_promises_kept(outcome, 17);
}

TEST_F(Conformance, NativeWorkIsTimedOrItsMisuseIsNamed) {
  const Outcome outcome = run_on_device("", {"--sample-time", "300ms"}, "native");
  if (is_all_skipped_on_vulkan(outcome)) return;
  const auto of = [&](const std::string& how) { return outcome.result("native/how:" + how); };
  const auto said = [&](const std::string& how) { return outcome.message("native/how:" + how); };
  EXPECT_GE(of("before")["wall_ns"], of("before")["enqueue_ns"]) << "it waits inside `run`";
  if (of("by_kerf")["clock"] == "cupti") {  // which sees the fill, wherever and however it is made
    for (const Json& result : outcome.list("results")) {
      if (result == of("mixed")) continue;
      EXPECT_EQ(result["clock"], "cupti") << result["case"] << result["message"];
      EXPECT_NEAR(result["time_ns"].get<double>() / of("by_kerf")["time_ns"].get<double>(), 1, 0.2)
          << result["case"];
    }
    return;
  }
  EXPECT_THAT(outcome.column("results", "status"),
              ElementsAre("ok", "ok", "ok", "ok", "ok", "ok", "ok", "ok", "failed", "failed"))
      << outcome;
  EXPECT_THAT(said("bare"), HasSubstr("put native calls in a `bracket`"));
  EXPECT_THAT(said("mixed"), HasSubstr("put them outside"));
  if (!is_cuda(of("bracket"))) {
    EXPECT_THAT(said("events_elsewhere"), HasSubstr("ran on another queue"));
  }
  if (of("by_kerf")["clock"] == "wall") return;  // the rest needs a timer
  for (const char* how : {"bracket", "events"}) {
    EXPECT_EQ(of(how)["clock"], "device") << said(how);
    EXPECT_THAT(said(how), Not(HasSubstr("seems to have run")));
    EXPECT_GT(of(how)["time_ns"], 100e3) << "no device fills so much so quickly";
  }
  EXPECT_THAT(said("waiting"), HasSubstr("its queue is not held back"));
  EXPECT_THAT(said("elsewhere"), HasSubstr("another queue or stream"));
  EXPECT_EQ(of("elsewhere")["clock"], "wall");
  EXPECT_THAT(said("beside"), HasSubstr("outside a bracket"));
  EXPECT_THAT(said("before"), HasSubstr("outside a bracket"));
}

TEST_F(Conformance, ColdModeFlushesTwiceTheCacheAndKeepsResultsRight) {
  const Outcome outcome = run_on_device("^ok/reset", {"--cache", "both"});
  EXPECT_THAT(outcome.column("results", "case"), ElementsAre("ok/reset", "ok/reset/cache:cold"));
  expect_promises_kept(outcome, 2);
  double cache = kerf_json(on_device({"devices"})).list("devices")[0]["cache_bytes"];
  constexpr double largest_on_lavapipe = 128 << 20;
  if (outcome.result("ok/reset")["device"].get<std::string>().ends_with("/lavapipe]"))
    cache = std::min(cache, largest_on_lavapipe / 2);
  EXPECT_EQ(outcome.result("ok/reset/cache:cold")["context"]["cache_flush"],
            format_bytes(2 * cache));
  EXPECT_FALSE(outcome.result("ok/reset")["context"].contains("cache_flush"));
}

TEST_F(Conformance, GuardZonesCatchAWriteJustOutsideEitherEnd) {
  const Outcome outcome = run_on_device("^guarded", {"--check"});
  EXPECT_EQ(outcome.status("guarded/stray_write/at:15"), "ok") << outcome;
  EXPECT_EQ(outcome.status("guarded/stray_write/at:16"), "wrong");
  EXPECT_THAT(outcome.message("guarded/stray_write/at:16"), HasSubstr("at byte offset 64"));
  if (is_vulkan(outcome.result("guarded/stray_write/at:-1"))) return;  // an index has no sign there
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
